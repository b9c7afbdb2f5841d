"""The scripted players: how they rate hands and moves, and what they choose."""
