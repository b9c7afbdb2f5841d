"""Hashes of pandaspin's own code, so that results of two versions are never mixed."""

import hashlib
from functools import cache
from pathlib import Path

import pandaspin_agents
import pandaspin_env

_ENV, _EXPERIMENTS = Path(pandaspin_env.__path__[0]), Path(__file__).parents[1]


def code_fingerprint() -> str:
    """A hash of the game, the built-in agents with their weights, and the code that measures."""
    measuring = (_EXPERIMENTS / name for name in ("tournaments", "exact", "studies"))
    return _hashed(_ENV, Path(pandaspin_agents.__path__[0]), *measuring, _EXPERIMENTS / "tasks.py")


def trainer_fingerprint() -> str:
    """A hash of the trainers."""
    return _hashed(_EXPERIMENTS / "training")


@cache
def _hashed(*places: Path) -> str:
    digest = hashlib.sha256()
    for place in places:
        for file in sorted([place, *place.rglob("*")], key=Path.as_posix):
            if file.suffix in (".py", ".safetensors") and not file.name.startswith("."):
                digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]
