"""The trainers. Each is one file with a function `train(run)`."""
