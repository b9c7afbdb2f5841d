"""Agents seated in a batch of games."""

from .seating.agents import ForfeitError, Opponent
from .seating.lineup import Failure, Lineup
from .seating.lineup import _Player as _Player  # the last release's pickles name it here

__all__ = ["Failure", "ForfeitError", "Lineup", "Opponent"]
