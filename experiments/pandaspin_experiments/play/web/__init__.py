"""`pandaspin serve`: games in a browser."""
