"""Playing on from a position: in redeals for a search, and in the true deal for a trainer."""
