"""The render modes that the environments share."""

from typing import Any

import gymnasium

from .game import Game
from .settings import choice
from .text import table_text

RENDER_MODES = ("human", "ansi")
RENDER_FPS = 2


class Renderer:
    def __init__(self, mode: str | None) -> None:
        self.mode = (
            None if mode is None else RENDER_MODES[choice("render_mode", mode, RENDER_MODES)]
        )

    def render(self, game: Game, seat: int | None, ending: str) -> Any:
        """Show the seat's view, or all hands, and how the episode ended if it has."""
        if self.mode is None:
            gymnasium.logger.warn("render() does nothing without a render_mode")
            return None
        text = f"{table_text(game.view(seat))}\n{ending}".rstrip()
        if self.mode == "ansi":
            return text
        print(text, end="\n\n")
        return None

    def close(self) -> None:
        pass
