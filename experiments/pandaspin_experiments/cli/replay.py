"""`pandaspin replay`: a recorded game, as text or as a page."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import tyro

from pandaspin_env import SettingError
from pandaspin_env.formats.arguments import whole

from ..options import parse
from ..play.recorded import pick_record, rewound, seat_names
from ..play.replay.replays import Replay
from ..play.replay.review import REVIEWER, Reviewer
from ..play.roster import made
from ..storage import check_writable, write


@dataclass(frozen=True)
class ReplayOptions:
    """Show a recorded game as text, or write it as one HTML file to step through."""

    record: tyro.conf.Positional[Path]
    """A file of records: a saved game, a download, or a tournament's games."""
    game: int = 1
    """Which game, if the file holds several."""
    html: Path | None = None
    """Write a page to this file, instead of printing the game."""
    agent: str | None = None
    """Show this agent's move probabilities and value at each decision."""
    seat: int | None = None
    """Show only what this seat knew. By default, all hands."""
    tables: bool = False
    """Print the table before every move, not only at each deal."""
    seed: int = 0
    """For the agent."""
    edition: str | None = None
    """An edition's TOML file, for a record that does not carry its own."""
    reviewer: str | None = None
    """The agent that finds the costliest moves. A page has one by default, and text has none."""
    review: bool = True
    """With --no-review, a page has no review, and is written sooner."""


def main(argv: Sequence[str]) -> None:
    """Run the command with these arguments."""
    options = parse(ReplayOptions, "replay", argv)
    record = pick_record(options.record, options.game)
    game, moves = rewound(record, options.edition)
    if options.seat is not None:
        whole("seat", options.seat, 0, game.players - 1)
    if options.html:
        check_writable(options.html)
        if options.html.exists() and options.html.samefile(options.record):
            raise SettingError("the page would overwrite the record; give --html another file")
    name, agent, reviewer = "", None, None
    if options.agent is not None:
        name, agent = made(options.agent, options.seed, game.edition)
    if options.review and (options.html or options.reviewer):
        reviewer = Reviewer(*made(options.reviewer or REVIEWER, options.seed, game.edition))
    seats = range(game.players) if options.seat is None else [options.seat]
    names = seat_names(record, game.players)
    replay = Replay(game, moves, names, options.seat, agent, name, reviewer, seats)
    if options.html:
        write(options.html, replay.page())
        if options.html.is_file():  # a pipe's reader may be on standard output
            print(f"Wrote {options.html}")
    else:
        for line in replay.text(options.tables):
            print(line)
