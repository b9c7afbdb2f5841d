"""Training, tournaments, studies and play. Importing this package loads nothing heavy."""
