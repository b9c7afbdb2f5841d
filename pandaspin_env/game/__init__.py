"""One game in a person's terms, with its settings and its record."""

from .game import Game

__all__ = ["Game"]
