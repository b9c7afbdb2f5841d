"""Calling the constructor of a user's class."""

import inspect
import os
import sysconfig
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from pandaspin_env import Edition, SettingError
from pandaspin_env.envs.seating.agents import tell_edition

from ..base import Agent

MAX_EDITIONS = 256  # for each of which one object is kept


class Recipe:
    """A class with its arguments, from which an object can be made for another seed or edition."""

    def __init__(self, cls: type, arguments: Mapping[str, Any]) -> None:
        self.cls, self.arguments = cls, arguments
        try:
            self.parameters = frozenset(inspect.signature(cls).parameters)
        except ValueError:  # a class written in C may not say
            self.parameters = frozenset()
        self.check: Callable[[Callable[..., Any]], None] | None = None
        """Called with `build` before the next use. It raises if that no longer gives the same."""

    def takes(self, name: str) -> bool:
        """Whether the constructor is given our `seed`, or our `edition`."""
        return name in self.parameters and name not in self.arguments

    def build(self, seed: int | None, edition: Edition) -> Any:
        if check := self.check:
            self.check = None
            check(self.build)
        offered = {"seed": seed, "edition": edition}
        try:
            built = self.cls(**{n: offered[n] for n in offered if self.takes(n)}, **self.arguments)
        except (Exception, SystemExit) as error:
            problem = f"agent {self.cls.__name__} cannot be made: {described(error)}"
            raise SettingError(problem) from error
        if isinstance(built, Agent):
            built._recipe = self
            if "edition" not in self.arguments:
                tell_edition(built, edition)
        return built

    def build_once(self, built: dict[Edition, Any], seed: int | None, edition: Edition) -> Any:
        """The edition's object in `built`, which is added if it is missing."""
        if edition not in built:
            if len(built) >= MAX_EDITIONS:
                del built[next(iter(built))]
            built[edition] = self.build(seed, edition)
        return built[edition]


def described(error: BaseException) -> str:
    """An exception in a line, with the last place in the user's code that it passed through."""
    ours = tuple(f"{os.sep}pandaspin_{part}{os.sep}" for part in ("env", "agents", "experiments"))
    libraries = (*(sysconfig.get_path(kind) for kind in ("stdlib", "purelib")), "<frozen")
    places = [
        f" (in {frame.name}, line {frame.lineno} of {Path(frame.filename).name})"
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith(libraries) and not any(p in frame.filename for p in ours)
    ]
    return f"{type(error).__name__}: {error}{''.join(places[-1:])}"
