"""A user's own class, named as `module:Class`."""

from importlib import import_module

from pandaspin_env import Edition

from .base import Agent


def load_class(name: str, seed: int | None, edition: Edition) -> Agent:
    module, _, attribute = name.rpartition(":")
    return getattr(import_module(module), attribute)(seed, edition)
