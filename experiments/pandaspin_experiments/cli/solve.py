"""`pandaspin solve`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pandaspin_env import SettingError
from pandaspin_env.game.settings import GAME_DEFAULTS

from ..exact import solve
from ..exact.building import MAX_NODES
from ..exact.games import small_settings
from ..jobs.kept import digest
from ..options import GameOptions, as_flags, flags_given, parse
from ..reporting.provenance import as_data
from ..tasks import task_named


@dataclass(frozen=True, kw_only=True)
class SmallGameOptions(GameOptions):
    """The settings of a game, or a task in their place."""

    task: str | None = None
    """A task of the suite, such as pocket-small-v0, in place of the game's settings."""
    max_nodes: int = MAX_NODES
    """Exact methods refuse a larger tree. Solving needs about 40 bytes a node."""

    def settings_beside_task(self, argv: Sequence[str]) -> dict[str, Any]:
        """The game's settings. Beside a task, only the edition may differ from the task's own."""
        settings = self.game_settings()
        if self.task is None:
            return settings
        own = {**GAME_DEFAULTS, **task_named(self.task).settings}
        given = flags_given(argv) & own.keys() - {"edition"}
        if others := [
            name for name in given if (getattr(self, name) or None) != (own[name] or None)
        ]:
            raise SettingError(f"a task has its own settings, so leave out {as_flags(others)}")
        return {"edition": settings["edition"]}


@dataclass(frozen=True, kw_only=True)
class SolveOptions(SmallGameOptions):
    """Solve one round with a small deck: its value, and an equilibrium to play."""

    tolerance: float | None = None
    """Stop at this exploitability. By default 0.00001, or 0.001 for a large game or 3+ players."""
    iterations: int | None = None
    """Stop after so many iterations of CFR+. By default 100,000, or 2,000 with 3+ players."""
    out: Path | None = None
    """A folder for the results and the equilibrium. By default, one in runs/ for these options."""
    workers: int | None = None
    """Threads to use. By default, one for each core."""


def main(argv: Sequence[str]) -> None:
    options = parse(SolveOptions, "solve", argv)
    settings = options.settings_beside_task(argv)
    # A rough solution must not take the place of a fine one.
    effort = options.tolerance, options.iterations
    out = options.out or folder_for("solve", options.task, settings, *effort)
    limits = {name: getattr(options, name) for name in ("tolerance", "iterations", "max_nodes")}
    report = solve(
        options.task, out=out, workers=options.workers, progress=True, **limits, **settings
    )
    print(f"{report}\n\nResults and a plot are in {out}. That folder is also an agent's name.")


def folder_for(command: str, task: str | None, settings: dict[str, Any], *more: Any) -> Path:
    plan = digest([as_data(small_settings(task, **settings)), *more])
    return Path("runs", f"{command}-{plan[:8]}")
