"""`pandaspin solve`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from pandaspin_env import SettingError

from ..exact import solve
from ..exact.building import MAX_NODES
from ..exact.games import MAX_ITERATIONS, small_settings
from ..jobs.kept import digest
from ..options import GameOptions, parse
from ..reporting.provenance import as_data


@dataclass(frozen=True, kw_only=True)
class SmallGameOptions(GameOptions):
    """The settings of a game, or a task in their place."""

    task: str | None = None
    """A task of the suite, such as pocket-small-v0, in place of the game's settings."""
    max_nodes: int = MAX_NODES
    """Exact methods refuse a larger tree. Solving needs about 40 bytes a node."""

    def settings_beside_task(self) -> dict[str, Any]:
        """The game's settings. Beside a task there may be only the edition."""
        settings = self.game_settings()
        if self.task is None:
            return settings
        if given := flags_given(self, {each.name for each in fields(GameOptions)} - {"edition"}):
            raise SettingError(f"a task has its own settings, so leave out {given}")
        return {"edition": settings["edition"]}


@dataclass(frozen=True, kw_only=True)
class SolveOptions(SmallGameOptions):
    """Solve one round of two players with a small deck: its value, and an equilibrium to play."""

    tolerance: float | None = None
    """Stop at this exploitability. By default 0.00001, or 0.001 for the largest games."""
    iterations: int = MAX_ITERATIONS
    """Stop after so many iterations of CFR+ at the latest."""
    out: Path | None = None
    """The folder for the results and the equilibrium. By default, one in runs/ for this game."""
    workers: int | None = None
    """Threads to use. By default, one for each core."""


def main(argv: Sequence[str]) -> None:
    options = parse(SolveOptions, "solve", argv)
    settings = options.settings_beside_task()
    out = options.out or folder_for("solve", options.task, settings)
    limits = {name: getattr(options, name) for name in ("tolerance", "iterations", "max_nodes")}
    report = solve(
        options.task, out=out, workers=options.workers, progress=True, **limits, **settings
    )
    print(f"{report}\n\nResults and a plot are in {out}. That folder is also an agent's name.")


def folder_for(command: str, task: str | None, settings: dict[str, Any], *more: str) -> Path:
    plan = digest([as_data(small_settings(task, **settings)), *more])
    return Path("runs", f"{command}-{plan[:8]}")


def flags_given(options: Any, names: set[str]) -> str:
    """Those of these options that are not at their defaults, as flags."""
    values = asdict(options)
    given = (
        each for each in fields(options) if each.name in names and values[each.name] != each.default
    )
    return ", ".join(f"--{each.name.replace('_', '-')}" for each in given)
