"""Pickling an agent together with the user's code."""

import sys
from collections.abc import Iterable

import cloudpickle

from .base import Agent


def pickle_by_value(agent: Agent, modules: Iterable[str]) -> bytes:
    """An agent with the code of these modules, for a process that could not import them."""
    theirs = cloudpickle.list_registry_pickle_by_value()
    by_value = {sys.modules[name] for name in modules if name in sys.modules and name not in theirs}
    for module in by_value:
        cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps(agent)
    finally:
        for module in by_value:
            cloudpickle.unregister_pickle_by_value(module)
