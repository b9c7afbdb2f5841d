"""The agents that play a trained network, with numpy alone."""
