"""What can be told of an agent without playing it: a hash of its state and of its source."""

import hashlib
import pickle
import random
import secrets
import sys
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from pandaspin_agents.adapters.folders import IsolatedAgent
from pandaspin_agents.adapters.recipes import Recipe
from pandaspin_agents.adapters.sources import Sources, is_library, loaded_file, read_sources
from pandaspin_env import Edition


class Contents(NamedTuple):
    """What an agent is made of."""

    fingerprint: str
    """The same in every process, for as long as the agent's state and source are the same."""
    classes: set[type]
    """Of all the objects in it."""
    modules: list[str]
    """The user's modules that its code comes from, and those loaded from beside them."""
    sources: Sources
    """The files that those may import."""


def contents_of(agent: object) -> Contents:
    """Look through an agent, or a trainer's function."""
    scan = _Scan(agent)
    modules, sources = set(), Sources()
    for module in sorted(name for name in scan.modules if not is_library(name)):
        modules.add(module)
        if (file := loaded_file(module)) and file.suffix == ".py" and file.is_file():
            depth = module.count(".") + (file.stem == "__init__")
            folder = file.parents[min(depth, len(file.parents) - 1)]
            modules.update(_loaded_from(folder))
            sources |= read_sources(folder, file)
    scan.write(repr(sorted(sources.items())).encode())
    return Contents(scan.digest.hexdigest()[:16], scan.classes, sorted(modules), sources)


def state_of(thing: object) -> str:
    """A hash of an object and its classes' code, without the files that they may import."""
    return _Scan(thing).digest.hexdigest()


def _loaded_from(folder: Path) -> list[str]:
    return [
        name
        for name in list(sys.modules)
        if (file := loaded_file(name))
        and file.suffix == ".py"
        and file.with_suffix("").is_relative_to(folder.joinpath(*name.split(".")))
        and not is_library(name)
    ]


class _Scan(pickle.Pickler):
    """Pickles into a hash, leaving out what differs between processes, such as addresses."""

    def __init__(self, thing: object) -> None:
        self.digest, self.classes, self.modules = hashlib.sha256(), set[type](), set[str]()
        super().__init__(self, protocol=4)
        try:
            self.dump(thing)
        except Exception:  # it cannot be read, so it matches no other
            self.write(secrets.token_bytes())

    def write(self, data: Any) -> None:
        self.digest.update(data)

    def persistent_id(self, value: Any) -> Any:
        """What stands for an object in the hash, or None for its usual pickle."""
        self.classes.add(type(value))
        if type(value).__module__ != "builtins":
            self.modules.add(str(type(value).__module__))
        match value:
            case str():  # as bytes, since whether two equal strings are one object may vary
                self.write(ascii(value).encode())
            case np.dtype():  # for the same reason
                self.write(str(value).encode())
            case set() | frozenset():
                return sorted(value, key=repr)
            case Edition():
                return [value.name, value.fingerprint]
            case IsolatedAgent():
                with value.folder:
                    inner = contents_of(value.agent)
                self.classes |= inner.classes
                return [inner.fingerprint]
            case Recipe():
                return [value.cls, value.arguments]
            case type() | FunctionType():
                self.modules.add(str(value.__module__))
                self.write(_code_of(value).encode())
            case ModuleType() | np.random.Generator() | random.Random():
                pass  # a job reseeds its agents, and their play shows any other change
            case _ if _is_tensor(value):
                return [value.detach().cpu().double().numpy()]
            case _:
                return None
        return 0

    def reducer_override(self, value: Any) -> Any:
        try:
            return value.__reduce_ex__(4)
        except Exception:  # such as a lock or an open file
            return tuple, ()


def _is_tensor(value: object) -> bool:
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def _code_of(value: type | FunctionType) -> str:
    """A name and, for a user's code, which may be in a notebook and have no file, its bytecode."""
    members = [getattr(value, name, None) for name in dir(value)] if isinstance(value, type) else []
    parts: list[object] = [value.__qualname__]
    for each in [] if is_library(str(value.__module__)) else [value, *members]:
        if isinstance(each, FunctionType):
            code, held = each.__code__, [cell.cell_contents for cell in each.__closure__ or ()]
            values = (*code.co_consts, *(each.__defaults__ or ()), *held)
            parts += [code.co_code, code.co_names]
            parts += [v for v in values if isinstance(v, int | float | str)]
    return ascii(parts)
