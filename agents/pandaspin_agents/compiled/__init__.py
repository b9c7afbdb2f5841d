"""The agents' kernels. They ask the engine what is legal, and only choose."""
