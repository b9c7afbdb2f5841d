"""Importing a user's own agent, named as `module:Class` or `file.py:Class(depth=2)`."""

import ast
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from importlib import import_module, invalidate_caches
from importlib.util import cache_from_source, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from pandaspin_env import Edition, SettingError
from pandaspin_env.errors import shown, unknown

from ..base import Agent
from . import as_agent
from .folders import Folder, IsolatedAgent
from .plain import plays
from .recipes import described
from .sources import is_library, module_file, read_sources

_CALL = re.compile(r"(.*?:\w+)(\(.*)", re.DOTALL)
_folders: dict[Path, Folder] = {}


def load_class(name: str, seed: int | None, edition: Edition, /, **arguments: Any) -> Agent:
    """The agent named `module:Class` or `file.py:Class`. The current folder is searched first.

    Args:
        name: It may end with the constructor's arguments, as Python literals: `Class(depth=2)`.
        seed: For a constructor that takes one.
        edition: Likewise.
        **arguments: More arguments for the constructor.

    Raises:
        SettingError: There is no such class, or importing or making it raised an exception.
    """
    call, label = _CALL.fullmatch(name), f"agent {shown(name)}"
    place, _, attribute = (call[1] if call else name).rpartition(":")
    arguments = (read_arguments(call[2], label) if call else {}) | arguments
    loaded, folder = _load(place, label)
    with folder or nullcontext():
        if not hasattr(loaded, attribute):
            classes = [key for key, value in vars(loaded).items() if plays(value)]
            problem = unknown("class", attribute, classes) if classes else "no class has `act`"
            raise SettingError(f"{label}: {problem}")
        agent = as_agent(getattr(loaded, attribute), seed, edition, arguments)
    return IsolatedAgent(agent, folder) if folder else agent


def load_module(place: str, label: str) -> ModuleType:
    """The module named `module` or `file.py`, found as an agent's is.

    Args:
        place: The name.
        label: What an error calls it.

    Raises:
        SettingError: There is no such module, or importing it raised an exception.
    """
    return _load(place, label)[0]


def forget_edited() -> None:
    """Import again, when next asked, the agents whose files have changed since they were loaded."""
    for path, folder in _folders.items():
        if edited := folder.edited():
            _folders[path] = Folder(path, isolated=True)
            for file in edited:
                with suppress(OSError):  # Python would not notice an edit within the same second
                    Path(cache_from_source(str(file))).unlink()


def _load(place: str, label: str) -> tuple[ModuleType, Folder | None]:
    path, module, file = _find(place, label)
    folder = _isolated(path, module, file) if file else None
    with folder or searched_first(path):
        return _import(module, file, path, label), folder


def read_arguments(text: str, label: str) -> dict[str, Any]:
    """Those in some brackets, which follow the name of a class or of a trainer."""
    with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        match ast.parse(f"Class{text}", mode="eval").body:
            case ast.Call(ast.Name(), [], keywords):
                values = {each.arg: ast.literal_eval(each.value) for each in keywords if each.arg}
                if len(values) == len(keywords):
                    return values
    raise SettingError(
        f"{label}: give each argument once, by name, as a Python literal, such as "
        "\"NAME(depth=2, weights='best.pt')\""
    )


def _find(place: str, label: str) -> tuple[Path, str, Path | None]:
    """The folder to search, the module's name, and its file if that is in the folder."""
    if place.endswith(".py"):
        file = Path(os.path.expanduser(place)).absolute()
        folder = file.parent.resolve()
        if not file.is_file():
            raise SettingError(f"{label}: there is no module {shown(file.stem)} in {folder}")
        # A file such as random.py or agent.v2.py cannot be imported under its own name.
        odd = module_file(folder, file.stem) != folder / file.name or is_library(file.stem)
        return folder, f"{file.stem.replace('.', '_')}_py" if odd else file.stem, folder / file.name
    if not all(place.split(".")):
        raise SettingError(f"{label}: expected module:Class, such as my_module:Mine")
    if is_library(place.partition(".")[0]):
        return Path.cwd(), place, None
    return Path.cwd(), place, module_file(Path.cwd(), place)


def _isolated(path: Path, module: str, file: Path) -> Folder | None:
    """The file's folder, if its modules must be kept apart from others of the same names."""
    folder = _folders.setdefault(path, Folder(path))
    folder.add(read_sources(path, file), module)
    renamed = module_file(path, module) != file
    folder.isolated = folder.isolated or renamed or folder.is_shadowed(_folders.keys())
    return folder if folder.isolated else None


@contextmanager
def searched_first(path: Path) -> Iterator[None]:
    """Import from this folder before any other."""
    sys.path.insert(0, str(path))
    try:
        yield
    finally:
        # The module may import its neighbours later, but they must not hide a library.
        with suppress(ValueError):
            sys.path.remove(str(path))
        if str(path) not in sys.path:
            sys.path.append(str(path))


def _import(module: str, file: Path | None, path: Path, label: str) -> ModuleType:
    invalidate_caches()
    try:
        if file and module not in sys.modules and module_file(path, module) != file:
            return _run_as(module, file)
        return import_module(module)
    except (Exception, SystemExit) as error:
        problem = f"importing {shown(module)} raised {described(error)}"
        if isinstance(error, ModuleNotFoundError) and f"{module}.".startswith(f"{error.name}."):
            problem = f"there is no module {shown(module)} in {path}, and none is installed"
        raise SettingError(f"{label}: {problem}") from error


def _run_as(module: str, file: Path) -> ModuleType:
    spec = spec_from_file_location(module, file)
    assert spec is not None
    assert spec.loader is not None
    loaded = sys.modules[module] = module_from_spec(spec)
    try:
        spec.loader.exec_module(loaded)
    except BaseException:
        del sys.modules[module]
        raise
    return loaded
