"""The trainers' networks, distributions and optimisers."""
