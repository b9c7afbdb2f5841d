"""The rules. Read in this order: `cards`, `bets`, `state`, `turns`."""
