"""Seating agents at games: who has which seat, their memory, and the loop that plays them."""
