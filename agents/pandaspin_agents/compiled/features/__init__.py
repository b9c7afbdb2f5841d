"""Inputs for networks: rows for moves and for seats, with ratings and card counting."""
