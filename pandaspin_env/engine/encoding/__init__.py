"""A position as the arrays that agents read, and back again."""
