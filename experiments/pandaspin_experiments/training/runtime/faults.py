"""Naming the cause of an exception that came out of a trainer."""

import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import torch

from pandaspin_agents import Agent
from pandaspin_agents.adapters.recipes import described
from pandaspin_env import PandaSpinError, SettingError
from pandaspin_env.envs.opponents import Lineup
from pandaspin_env.errors import shown

from ...errors import ILLEGAL, AgentError, what_it_did
from ..algorithm import ALGORITHMS
from ..options import TrainOptions


@contextmanager
def explained(
    options: TrainOptions, opponents: Iterable[tuple[str, Agent | None]]
) -> Iterator[None]:
    """Blame an opponent, a lack of memory or a user's trainer. Our own bugs pass through."""
    try:
        yield
    except AgentError:
        raise
    except (Exception, SystemExit) as error:
        callers = [
            frame.f_locals.get("self") for frame, _ in traceback.walk_tb(error.__traceback__)
        ]
        reason = what_it_did(error)
        for lineup in [each for each in callers if isinstance(each, Lineup)]:
            if lineup.failure:  # an illegal answer is refused after the agent has returned
                callers.append(lineup.agents[lineup.failure.agent])
                reason = f"{ILLEGAL}: {why}" if (why := lineup.failure.illegal) else reason
        for name, opponent in opponents:
            if opponent is not None and any(caller is opponent for caller in callers):
                raise AgentError(name, reason) from error
        if _out_of_memory(error):
            raise SettingError("out of memory: lower games, steps, minibatch or hidden") from error
        if options.algo_name in ALGORITHMS or isinstance(error, PandaSpinError | OSError):
            raise
        trainer = shown(options.algo_name)
        raise PandaSpinError(f"trainer {trainer} raised {described(error)}") from error


def _out_of_memory(error: BaseException) -> bool:
    on_cpu = isinstance(error, RuntimeError) and "DefaultCPUAllocator" in str(error)
    return on_cpu or isinstance(error, MemoryError | torch.OutOfMemoryError)
