"""The arithmetic of networks."""
