"""`pandaspin play`: a game against agents, in the terminal."""

import io
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from pandaspin_env import SettingError, load_records

from ..options import parse
from ..play.advice import Adviser
from ..play.options import SessionOptions
from ..play.readiness import get_ready
from ..play.recorded import seat_names
from ..play.roster import PERSON
from ..play.saves import SaveFile, contents
from ..play.session import Session
from ..play.terminal.conversation import Terminal


@dataclass(frozen=True, kw_only=True)
class PlayOptions(SessionOptions):
    """Play Panda Spin against agents, in the terminal."""

    save: Path | None = None
    """The file to save to. By default, the saved game resumed, or a new pandaspin-game-N.json."""


def main(argv: Sequence[str]) -> None:
    """Run the command with these arguments."""
    options = parse(PlayOptions, "play", argv)
    options.refuse_unused(argv)
    found = contents(options.resume) if options.resume else None  # before the agents take time
    session = options.session()
    adviser = Adviser(options.adviser, options.seed, session.game.edition)
    file = _save_file(options, session, found)
    opponents = {session.sources[name]: agent for name, agent in session.agents.items()}
    get_ready(opponents | {adviser.source: adviser.agent})
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")  # a stray byte is a mistyped move, no more
    if sys.stdin.isatty():
        with suppress(ImportError):
            import_module("readline")  # gives input() its arrow keys
    Terminal(session, adviser, file).run()


def _save_file(options: PlayOptions, session: Session, found: bytes | None) -> SaveFile:
    """Never a file that holds anything but the game that is resumed."""
    resumed = options.resume
    if resumed and found and (options.save or resumed).resolve() == resumed.resolve():
        first, *rest = load_records(resumed)
        if not rest and PERSON in seat_names(first, session.game.players):
            return SaveFile(resumed, found, session.record())
    if options.save and options.save.exists():
        raise SettingError(f"{options.save} already exists; --resume it, or save to another file")
    return SaveFile(options.save)
