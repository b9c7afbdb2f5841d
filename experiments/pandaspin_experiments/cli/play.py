"""`pandaspin play`: a game against agents, in the terminal."""

import io
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from itertools import count
from pathlib import Path

import pandaspin_agents
from pandaspin_env import SettingError, load_records

from ..options import parse
from ..play.recorded import seat_names
from ..play.session import PERSON, SittingOptions
from ..play.terminal import Terminal


@dataclass(frozen=True, kw_only=True)
class PlayOptions(SittingOptions):
    """Play Panda Spin against agents, in the terminal."""

    save: Path | None = None
    """The file to save to. By default, the saved game resumed, or a new pandaspin-game-N.json."""


def main(argv: Sequence[str]) -> None:
    options = parse(PlayOptions, "play", argv)
    sitting = options.sit()
    adviser = pandaspin_agents.make(options.adviser, options.seed, sitting.game.edition)
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")  # a stray byte is a mistyped move, no more
    if sys.stdin.isatty():
        with suppress(ImportError):
            import_module("readline")  # gives input() its arrow keys
    Terminal(sitting, adviser, _save_path(options, sitting.game.players)).run()


def _save_path(options: PlayOptions, players: int) -> Path:
    """Never a file that holds anything but the game that is resumed."""
    if options.resume and (options.save or options.resume).resolve() == options.resume.resolve():
        first, *rest = load_records(options.resume)
        if not rest and PERSON in seat_names(first, players):
            return options.resume
    if options.save is None:
        paths = (Path(f"pandaspin-game-{number}.json") for number in count(1))
        return next(path for path in paths if not path.exists())
    if options.save.exists():
        raise SettingError(f"{options.save} already exists; --resume it, or save to another file")
    return options.save
