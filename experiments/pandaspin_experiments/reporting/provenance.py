"""What a result says of how it was made: its settings and the software's versions."""

import platform
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from pandaspin_env import Edition
from pandaspin_env.game.settings import (
    DEFAULT_MAX_CYCLES,
    DEFAULT_PLAYERS,
    GAME_DEFAULTS,
    check_env,
)

from ..jobs.versions import code_fingerprint


def checked(settings: Mapping[str, Any]) -> dict[str, Any]:
    """An environment's settings, checked, with the players given and the edition read."""
    rest: Any = dict(settings)
    setup = check_env(rest.pop("players", DEFAULT_PLAYERS), rest).setup
    return {"players": setup.players, **rest, "edition": setup.edition}


def as_data(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Checked settings as JSON data, with the defaults spelt out."""

    def plain(value: Any) -> Any:
        if isinstance(value, Edition):
            return {"name": value.name, "fingerprint": value.fingerprint}
        if hasattr(value, "tolist"):
            return value.tolist()
        return sorted(value) if isinstance(value, tuple | list | set | frozenset) else value

    spelt = {"players": None, **GAME_DEFAULTS, "max_cycles": DEFAULT_MAX_CYCLES, **settings}
    return {key: plain(value) for key, value in spelt.items()}


def versions(*libraries: str) -> dict[str, str]:
    """The versions of pandaspin, of Python, of the libraries that it always uses, and of these."""
    installed = {name: version(name) for name in ("pandaspin", "numpy", "numba", *libraries)}
    return {**installed, "python": platform.python_version(), "code": code_fingerprint()}
