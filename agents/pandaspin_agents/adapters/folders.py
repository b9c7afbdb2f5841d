"""Keeping apart the modules of two folders that use the same names, such as v1/ and v2/.

Python has one module for each name. So a folder whose names are taken puts its own modules in
`sys.modules` while its agent is called, and takes them out again afterwards.
"""

import copy
import os
import pickle
import sys
import threading
from collections.abc import Collection
from contextlib import AbstractContextManager, suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any

from ..base import Agent
from ..pickling import pickle_by_value
from .sources import Sources, is_library, loaded_file
from .wrapping import WrappedAgent

_SWAPPING = threading.RLock()


class Folder:
    """A folder of a user's modules. Inside `with folder:`, they are the ones that are imported."""

    def __init__(self, path: Path, isolated: bool = False) -> None:
        self.path, self.isolated = path, isolated
        self.sources: Sources = {}
        """What its agents may import, as it was when they were loaded."""
        self._names: set[str] = set()
        self._modules: dict[str, ModuleType] = {}
        self._search_path = [str(path)]
        self._outside: list[tuple[dict[str, ModuleType], list[str]]] = []
        self._keep: object = None  # a temporary folder, which is deleted when it is dropped

    def add(self, sources: Sources, *modules: str) -> None:
        """Note an agent's files, and the names of all the modules that are in the folder now."""
        self.sources = sources | self.sources
        # An agent may put a subfolder on sys.path, so those modules' names are taken too.
        files = (*self.path.glob("*.py"), *self.path.glob("[!.]*/*.py"))
        names = {*(file.stem for file in files), *map(self._top, files)}
        names |= {self._top(self.path / file) for file in sources}
        names |= {module.partition(".")[0] for module in modules}
        self._names |= {n for n in names if "." not in n and n[:2] != "__" and not is_library(n)}

    def is_shadowed(self, others: Collection[Path]) -> bool:
        """Whether a plain import would find another module than this folder's.

        That matters for what its agents import, and for what the `others`, agents' folders, hold.
        """
        needed = {self._top(self.path / file) for file in self.sources}
        return any(
            place != self.path and (name in needed or place in others)
            for name in self._names
            if name in needed or (self.path / name).is_dir() or (self.path / f"{name}.py").exists()
            for place in _found_in(name)
        )

    def edited(self) -> list[Path]:
        """The files that are no longer as they were loaded."""
        files = {self.path / file: source for file, source in self.sources.items()}
        return [f for f, old in files.items() if not os.path.isfile(f) or f.read_bytes() != old]

    def __enter__(self) -> None:
        _SWAPPING.acquire()
        outermost = not self._outside
        self._outside.append((self._swap(self._modules) if outermost else {}, [*sys.path]))
        if outermost:
            sys.path[:0] = self._search_path

    def __exit__(self, *_: object) -> None:
        modules, search_path = self._outside.pop()
        if not self._outside:
            added = (place for place in sys.path if place not in search_path)
            self._search_path = list(dict.fromkeys([*added, *self._search_path]))
            self._modules, sys.path[:] = self._swap(modules), search_path
        _SWAPPING.release()

    def __reduce__(self) -> tuple[Any, ...]:
        return arrived, (tuple(self.sources.items()), self.path, *self._search_path)

    def pickled(self, agent: Agent) -> bytes:
        """An agent of this folder, with its code."""
        with self:
            return pickle_by_value(agent, self._loaded())

    def _loaded(self) -> list[str]:
        names = [name for name in self._names if name in sys.modules and not is_library(name)]
        packages = tuple(f"{name}." for name in names if hasattr(sys.modules[name], "__path__"))
        return names + [
            name for name in (sys.modules if packages else ()) if name.startswith(packages)
        ]

    def _swap(self, modules: dict[str, ModuleType]) -> dict[str, ModuleType]:
        taken = {name: sys.modules.pop(name) for name in self._loaded()}
        sys.modules.update(modules)
        return taken

    def _top(self, file: Path) -> str:
        return file.relative_to(self.path).parts[0].removesuffix(".py")


def _found_in(name: str) -> list[Path]:
    """The folders from which `import name` would take it."""
    if file := loaded_file(name):
        return [(file.parent.parent if file.stem == "__init__" else file.parent).resolve()]
    with suppress(ImportError, ValueError):
        if spec := find_spec(name):
            places = spec.submodule_search_locations or [spec.origin or ""]
            return [Path(place).parent.resolve() for place in places]
    return []


@cache
def arrived(
    sources: tuple[tuple[str, bytes], ...], path: Path | None = None, *search_path: str
) -> Folder:
    """Another process's folder: the same one if it is on this disk, or else a copy of its code."""
    folder = Folder(path or Path(), isolated=True)
    folder.sources, folder._search_path = dict(sources), list(search_path)
    if path is None or folder.edited():
        temporary = TemporaryDirectory(prefix="pandaspin-")
        folder = Folder(Path(temporary.name), isolated=True)
        folder._keep = temporary
        for file, source in sources:
            (folder.path / file).parent.mkdir(parents=True, exist_ok=True)
            (folder.path / file).write_bytes(source)
    folder.add(dict(sources))
    return folder


class IsolatedAgent(WrappedAgent):
    """An agent that imports from its own folder whenever it is called."""

    def __init__(self, agent: Agent, folder: Folder) -> None:
        super().__init__(agent)
        self.folder = folder

    def _calling(self) -> AbstractContextManager[None]:
        return self.folder

    def __deepcopy__(self, memo: dict[int, Any]) -> "IsolatedAgent":
        with self.folder:
            return IsolatedAgent(copy.deepcopy(self.agent, memo), self.folder)

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickled, (self.folder.pickled(self.agent), self.folder)


def unpickled(data: bytes, folder: Folder) -> IsolatedAgent:
    """The agent that `pickle_by_value` packed, which will import from `folder`."""
    with folder:
        return IsolatedAgent(pickle.loads(data), folder)
