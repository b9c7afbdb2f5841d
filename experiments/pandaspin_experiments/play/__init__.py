"""A person at the table: in the terminal, in a browser, or going over a recorded game."""

from pathlib import Path

PAGES = Path(__file__).with_name("pages")
