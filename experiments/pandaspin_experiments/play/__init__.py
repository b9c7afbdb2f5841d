"""A person at the table: in the terminal, in a browser, or going over a recorded game."""

from pathlib import Path

SHARED_PAGES = Path(__file__).with_name("pages")
"""The script and the style that the table and a replay share."""
