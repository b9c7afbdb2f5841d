"""`pandaspin engine`: the game for other programs."""
