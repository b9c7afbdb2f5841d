"""The environments. Each module is one library's interface."""
