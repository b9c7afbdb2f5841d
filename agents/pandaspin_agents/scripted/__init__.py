"""The agents that follow rules of thumb."""
