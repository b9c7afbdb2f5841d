"""`pandaspin engine`: the game and an agent for another program, as lines of JSON."""

from collections.abc import Sequence
from dataclasses import dataclass

from pandaspin_agents import LEVELS
from pandaspin_env import Edition

from ..options import parse
from ..play.advice import Adviser
from ..play.engine.protocol import Engine
from ..play.engine.streams import private_streams
from ..play.readiness import get_ready
from ..play.roster import STRONGEST, Roster


@dataclass(frozen=True, kw_only=True)
class EngineOptions:
    """Serve another program: each line of standard input is a JSON request, and gets one line of
    JSON in reply. Try {"command": "about"}. docs/programs.md has the protocol."""

    agent: str = "hard"
    """The agent that chooses moves, unless a request names another."""
    agents: tuple[str, ...] = ()
    """More agents that a request may name, each AGENT or NAME=AGENT. It may always name a level."""
    adviser: str = STRONGEST
    """The agent that gives hints."""
    edition: str | None = None
    """An edition's TOML file. By default, the house edition, or the one that a record carries."""
    seed: int | None = None
    """Fixes the deals and the agents' choices. By default, every run is new."""


def main(argv: Sequence[str]) -> None:
    options, roster = parse(EngineOptions, "engine", argv), Roster()
    edition = None if options.edition is None else Edition.load(options.edition)
    with private_streams() as (requests, replies):
        for entry in (options.agent, *options.agents):
            roster.enter(entry)
        adviser = Adviser(options.adviser, options.seed, edition)
        for name, source in ((adviser.name, adviser.source), *zip(LEVELS, LEVELS, strict=True)):
            roster.sources.setdefault(name, source)
        players = roster.make(roster, options.seed, edition)
        sources = {roster.sources[name]: agent for name, agent in players.items()}
        get_ready(sources | {adviser.source: adviser.agent})
        Engine(players, adviser, edition, options.seed).serve(requests, replies)
