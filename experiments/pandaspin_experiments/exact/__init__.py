"""Exact answers for small games: the value, an equilibrium, and any agent's exploitability."""

from .building import TooLargeError
from .games import Equilibrium, Exploitability, Size, SmallGame
from .measuring import exploit_exactly, solve
from .pockets import POCKETS
from .reports import ExactExploits, Solution

__all__ = [
    "POCKETS",
    "Equilibrium",
    "ExactExploits",
    "Exploitability",
    "Size",
    "SmallGame",
    "Solution",
    "TooLargeError",
    "exploit_exactly",
    "solve",
]
