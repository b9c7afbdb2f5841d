"""The trainers. Each is one file with a function `train(run)`, written as a user's would be."""
