"""The game as a tree, with chance card by card, for exact methods.

`pandaspin_experiments.exact` is the way to use it.
"""
