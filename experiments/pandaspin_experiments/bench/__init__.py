"""Measuring speed, beside other libraries' card games in the same run."""
