"""The errors of experiments, and naming the agent at fault."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from pandaspin_agents import Agent
from pandaspin_agents.adapters.recipes import described
from pandaspin_env import IllegalMoveError, PandaSpinError, SettingError
from pandaspin_env.errors import shown

ILLEGAL = "played an illegal move"


class AgentError(PandaSpinError):
    """An agent raised an exception, or played an illegal move.

    Attributes:
        agent: Its name.
        reason: What it did.
        record: The game up to that move, where that is known.
        results: From a tournament, its results on the deals that every table had finished.
    """

    results: Any = None

    def __init__(self, agent: str, reason: str, record: dict[str, Any] | None = None) -> None:
        super().__init__(agent, reason, record)
        self.agent, self.reason, self.record = agent, reason, record

    def __str__(self) -> str:
        return f"agent {shown(self.agent)} {self.reason}"


def what_it_did(error: BaseException) -> str:
    """An agent's exception, as the end of a sentence that begins with its name."""
    if isinstance(error, IllegalMoveError):
        return f"{ILLEGAL}: {error}"
    return f"raised {described(error)}"


@contextmanager
def blaming(agent: str, record: Callable[[], dict[str, Any]] | None = None) -> Iterator[None]:
    """Turn whatever a call to an agent raises into an `AgentError`.

    Args:
        agent: The agent's name.
        record: Gives the game so far, such as `game.record`. It is called only after an error.
    """
    try:
        yield
    except AgentError:
        raise
    except (Exception, SystemExit) as error:
        raise AgentError(agent, what_it_did(error), record() if record else None) from error


def raised_by_agent(error: BaseException) -> bool:
    """Whether an exception came out of an agent's method."""
    frames = traceback.walk_tb(error.__traceback__)
    return any(isinstance(frame.f_locals.get("self"), Agent) for frame, _ in frames)


class DivergedError(SettingError):
    """A trainer's gradient is no longer finite."""
