"""The agents that try their best moves on redeals of the hidden cards."""
