"""`pandaspin replay`: going over a recorded game, and reviewing its moves."""
