"""Naming the cause of an exception that came out of a trainer."""

import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import torch

from pandaspin_agents import Agent
from pandaspin_agents.plain import described
from pandaspin_env import PandaSpinError, SettingError
from pandaspin_env.errors import shown

from ..errors import AgentError, what_it_did
from .algorithms import ALGORITHMS
from .options import TrainOptions


@contextmanager
def explained(options: TrainOptions, opponents: Mapping[str, Agent | None]) -> Iterator[None]:
    """Blame an opponent, a lack of memory or a user's trainer. Our own bugs pass through."""
    try:
        yield
    except AgentError:
        raise
    except (Exception, SystemExit) as error:
        callers = [
            frame.f_locals.get("self") for frame, _ in traceback.walk_tb(error.__traceback__)
        ]
        for name, opponent in opponents.items():
            if opponent is not None and any(caller is opponent for caller in callers):
                raise AgentError(name, what_it_did(error)) from error
        if _out_of_memory(error):
            raise SettingError("out of memory: lower games, steps, minibatch or hidden") from error
        if options.algo_name in ALGORITHMS or isinstance(error, PandaSpinError | OSError):
            raise
        trainer = shown(options.algo_name)
        raise PandaSpinError(f"trainer {trainer} raised {described(error)}") from error


def _out_of_memory(error: BaseException) -> bool:
    on_cpu = isinstance(error, RuntimeError) and "DefaultCPUAllocator" in str(error)
    return on_cpu or isinstance(error, MemoryError | torch.OutOfMemoryError)
