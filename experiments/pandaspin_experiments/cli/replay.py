"""`pandaspin replay`: a recorded game, as text or as a page."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import tyro

from pandaspin_env import SettingError
from pandaspin_env.formats.arguments import whole

from ..options import as_flags, flags_given, parse
from ..play.advice import Adviser
from ..play.recorded import pick_record, rewound, seat_names
from ..play.replay.page import is_page, replay_page
from ..play.replay.replays import Replay
from ..play.replay.review import REVIEWER, Reviewer, check_reviewer
from ..play.roster import PERSON, STRONGEST, made
from ..storage import check_writable, write


@dataclass(frozen=True)
class ReplayOptions:
    """Show a recorded game as text, or write it as one HTML file to step through."""

    record: tyro.conf.Positional[Path]
    """A file of records: a saved game, a download, or a tournament's games."""
    game: int = 1
    """Which game, if the file holds several."""
    html: Path | None = None
    """Write a page to this file, instead of printing the game. It replaces only another page."""
    agent: str | None = None
    """Show this agent's move probabilities and value at each decision."""
    seat: int | None = None
    """Show only what this seat knew. By default, all hands."""
    tables: bool = False
    """Print the table before every move, not only at each deal."""
    seed: int = 0
    """For the agents."""
    edition: str | None = None
    """An edition's TOML file, for a record that does not carry its own."""
    reviewer: str | None = None
    """The agent whose value gives a review's winning chances. By default, master. A page has a
    review by default, and text only with this option or --adviser."""
    adviser: str | None = None
    """The agent whose hints are a review's better moves. By default, that of play and serve."""
    review: bool = True
    """With --no-review, a page has no review, and is written sooner."""


def main(argv: Sequence[str]) -> None:
    """Run the command with these arguments."""
    options, given = parse(ReplayOptions, "replay", argv), flags_given(argv)
    reviews = options.review and bool(options.html or given & {"review", "reviewer", "adviser"})
    _refuse_unused(options, given, reviews)
    record = pick_record(options.record, options.game)
    game, moves = rewound(record, options.edition)
    names, seats = seat_names(record, game.players), list(range(game.players))
    viewer = names.index(PERSON) if names.count(PERSON) == 1 else None
    if options.seat is not None:
        seats = [viewer := whole("seat", options.seat, 0, game.players - 1)]
    if options.html:
        _check_free(options.html)
    name, agent, reviewer = "", None, None
    if options.agent is not None:
        name, agent = made(options.agent, options.seed, game.edition)
    if reviews:
        judge = made(options.reviewer or REVIEWER, options.seed, game.edition)
        check_reviewer(*judge)
        adviser = Adviser(options.adviser or STRONGEST, options.seed, game.edition)
        reviewer = Reviewer(*judge, adviser)
    replay = Replay(game, moves, names, viewer, options.seat is None, agent, name, reviewer, seats)
    if reviews:
        print("The review takes 10 to 30 seconds for each seat of a whole game.", file=sys.stderr)
    if options.html:
        page = replay_page(replay)
        _check_free(options.html)  # again, after so long
        write(options.html, page)
        if options.html.is_file():  # a pipe's reader may be on standard output
            print(f"Wrote {options.html}")
    else:
        for line in replay.text(options.tables):
            print(line)


def _refuse_unused(options: ReplayOptions, given: set[str], reviews: bool) -> None:
    if options.html and options.tables:
        raise SettingError("--tables is for text: a page shows the table at every move")
    if not options.review and (unused := given & {"reviewer", "adviser"}):
        raise SettingError(f"with --no-review, leave out {as_flags(unused)}")
    if "seed" in given and options.agent is None and not reviews:
        raise SettingError("--seed is for an agent, and there is no --agent or review")


def _check_free(path: Path) -> None:
    check_writable(path)
    if path.is_file() and path.stat().st_size and not is_page(path):
        raise SettingError(f"{path} exists, and is not a replay's page; give --html another file")
