"""`pandaspin engine`: the game and an agent for another program, as lines of JSON."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass

from pandaspin_agents import LADDER, make
from pandaspin_env import Edition

from ..options import named_agent, parse
from ..play.engine.protocol import Engine, NamedAgent


@dataclass(frozen=True, kw_only=True)
class EngineOptions:
    """Serve another program: each line of standard input is a JSON request, and gets one line of
    JSON in reply. Try {"command": "about"}. docs/programs.md has the protocol."""

    agent: str = "hard"
    """The agent that chooses moves."""
    adviser: str = LADDER[-1]
    """The agent that gives hints."""
    edition: str | None = None
    """An edition's TOML file. By default, the house edition, or the one that a record carries."""
    seed: int | None = None
    """Fixes the deals and the agents' choices. By default, every run is new."""


def main(argv: Sequence[str]) -> None:
    options, replies = parse(EngineOptions, "engine", argv), sys.stdout
    edition = None if options.edition is None else Edition.load(options.edition)
    with redirect_stdout(sys.stderr):  # an agent's own prints must not reach the client
        player, adviser = (
            NamedAgent(name, make(agent, options.seed, edition))
            for name, agent in map(named_agent, (options.agent, options.adviser))
        )
        Engine(player, adviser, edition, options.seed).serve(sys.stdin.buffer, replies)
