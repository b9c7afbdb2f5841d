"""Which modules are a user's own, and which files an agent's file may import from beside it."""

import ast
import os
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

OURS = ("pandaspin_env", "pandaspin_agents", "pandaspin_experiments")
_DOTTED = re.compile(r"[\w-]{1,80}(\.\w{1,80}){0,9}")

Sources = dict[str, bytes]
"""Python files, by their paths within one folder."""


def loaded_file(module: str) -> Path | None:
    """The file of a module that has been imported."""
    file = getattr(sys.modules.get(module), "__dict__", {}).get("__file__")
    return Path(file).absolute() if isinstance(file, str) else None


def is_library(module: str) -> bool:
    """Whether a module is Python's, pandaspin's, or an installed one that has been imported."""
    package = module.partition(".")[0]
    if package in OURS or package in sys.stdlib_module_names:
        return True
    return bool({"site-packages", "dist-packages"} & set((loaded_file(module) or Path()).parts))


def module_file(folder: Path, module: str) -> Path | None:
    """The file that a dotted name stands for in a folder, if there is one."""
    stem = folder.joinpath(*module.split("."))
    return next(filter(os.path.isfile, (stem / "__init__.py", Path(f"{stem}.py"))), None)


def read_sources(folder: Path, file: Path) -> Sources:
    """A file, and all that it imports from its folder, also inside functions and by a string."""
    found: Sources = {}
    waiting = [file]
    while waiting:
        path = waiting.pop().relative_to(folder)
        if path.as_posix() not in found:
            source = found[path.as_posix()] = (folder / path).read_bytes()
            for module in (".".join(path.parent.parts), *_imports(source, path.parent.parts)):
                parts = module.split(".")
                if module and not is_library(parts[0]):
                    names = (".".join(parts[: end + 1]) for end in range(len(parts)))
                    waiting += filter(None, (module_file(folder, name) for name in names))
    return dict(sorted(found.items()))


@lru_cache
def _imports(source: bytes, package: tuple[str, ...]) -> frozenset[str]:
    # The import itself will report a mistake in the file.
    with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        nodes = ast.walk(ast.parse(source))
        return frozenset(name for node in nodes for name in _named_by(node, package))
    return frozenset()


def _named_by(node: ast.AST, package: tuple[str, ...]) -> Iterator[str]:
    match node:
        case ast.Import(names):
            yield from (each.name for each in names)
        case ast.ImportFrom(module, names, level):
            above = package[: len(package) + 1 - level] if level else ()
            yield from (".".join(filter(None, (*above, module, each.name))) for each in names)
        case ast.Constant(str(text)) if _DOTTED.fullmatch(text):
            yield text
