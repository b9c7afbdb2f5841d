"""Compiling all that a command will need, before it says that it is ready."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from pandaspin_agents import Agent
from pandaspin_agents.registry import is_built_in, kind_of
from pandaspin_env.render.phrases import printable

from ..compiling import Work, compile_here, use_agent, use_game


def get_ready(agents: Mapping[str, Agent]) -> None:
    """Compile the game, and these agents, which are by source. None of them is asked or changed."""
    parts: dict[str, Work] = {"the game": use_game}
    for source, agent in agents.items():
        if is_built_in(source):
            parts[f"the agent {source}"] = partial(use_agent, source)
        elif kind_of(agent):  # any other agent is the user's code, and may charge for each move
            parts[f"the agent {printable(source)}"] = partial(_try_agent, source)
    compile_here(parts)


def _try_agent(source: str) -> None:
    with suppress(Exception):  # it may suit only its own cards. A fault is told in its real game.
        use_agent(source)
