"""One seed of a method, with what is known of how it was trained."""

import csv
import json
import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from pandaspin_agents.neural.checkpoints import FILE_NAME, RUN_STATE, Checkpoint
from pandaspin_agents.neural.network import Network
from pandaspin_agents.neural.pickled import TRUSTED
from pandaspin_agents.registry import is_built_in
from pandaspin_env import SettingError
from pandaspin_env.formats.arguments import whole

from ..options import named_agent
from ..training import agents_of
from ..training.algorithm import SELF

CPU, WALL = "cpu", "wall"
HELP = {"ratings": "heuristic's ratings", "lookahead": "a simulator"}


@dataclass(frozen=True)
class Trained:
    """One seed of a method that was trained outside `pandaspin train`.

    Attributes:
        agent: Anything that `pandaspin_agents.make` takes.
        samples: How many decisions it learned from, unless it records that itself.
        seconds: How much CPU time that took, as `time.process_time` counts it.
        earlier: For its curve: the agent at earlier times, by the samples so far.
    """

    agent: Any
    samples: int | None = None
    seconds: float | None = None
    earlier: Mapping[int, Any] = field(default_factory=dict)


class Origin(NamedTuple):
    """What a row says of its agent's training. What is not known is None."""

    samples: int | None = None
    seconds: float | None = None
    clock: str = CPU
    network: str | None = None
    """The word "actions", if it scores single actions and not whole moves."""
    start_from: str | None = None
    """The weights that it began with, whose own training `samples` and `seconds` leave out."""
    trained_against: str | None = None
    """Its opponents, unless it only played itself."""
    helped_by: str | None = None
    """What it was given beyond the facts of its games."""


def origin_of(trained: Trained) -> tuple[Origin, Mapping[int, Any]]:
    """An agent's origin and its earlier selves: as its files record them, or else as it is said."""
    origin, earlier = _recorded(trained.agent)
    if trained.samples is not None:
        said = whole("samples", trained.samples, 0)
        if origin.samples is None:
            origin = origin._replace(samples=said)
        elif origin.samples != said:
            warnings.warn(
                f"{trained.agent} records {origin.samples:,} samples, so its row shows those and "
                f"not {said:,}",
                stacklevel=2,
            )
    if trained.seconds is not None and (origin.seconds is None or origin.clock == WALL):
        origin = origin._replace(seconds=trained.seconds, clock=CPU)
    return origin, trained.earlier or earlier


def _recorded(agent: Any) -> tuple[Origin, dict[int, str]]:
    name = named_agent(agent)[1] if isinstance(agent, str) else agent
    if not isinstance(name, str | os.PathLike) or is_built_in(name):
        return Origin(), {}
    path = Path(os.fspath(name).removeprefix(TRUSTED))
    path = path.parent if path.name == RUN_STATE else path
    file = path / FILE_NAME if path.is_dir() else path
    if not (file.suffix == ".safetensors" and file.is_file()):
        return Origin(), {}
    checkpoint, folder = Checkpoint.load(file), file.parent
    # A network that was saved by its owner's loop has counted no samples.
    origin = Origin(
        checkpoint.samples or None,
        network="actions" if isinstance(checkpoint.policy, Network) else None,
        start_from=checkpoint.start_from,
    )
    of_a_run = file.name in (FILE_NAME, f"agent-{checkpoint.samples}.safetensors")
    if not (of_a_run and (folder / "progress.csv").is_file()):
        return origin, {}
    prefix, kept = TRUSTED * str(name).startswith(TRUSTED), agents_of(folder)
    earlier = {samples: prefix + kept[samples] for samples in kept if samples < checkpoint.samples}
    facts = _seconds_at(folder, checkpoint.samples) | _from_options(folder)
    return origin._replace(samples=checkpoint.samples, **facts), earlier


def _seconds_at(folder: Path, samples: int) -> dict[str, Any]:
    """A run that was stopped between two evaluations has no row for its agent."""
    try:
        with (folder / "progress.csv").open(encoding="utf-8-sig") as file:
            rows = [row for row in csv.DictReader(file) if float(row["samples"]) == samples]
        if rows and rows[-1].get("cpu_seconds"):
            return {"seconds": float(rows[-1]["cpu_seconds"])}
        return {"seconds": float(rows[-1]["seconds"]), "clock": WALL} if rows else {}
    except (LookupError, TypeError, ValueError, csv.Error):
        raise SettingError(f"cannot read the seconds in {folder / 'progress.csv'}") from None


def _from_options(folder: Path) -> dict[str, Any]:
    """A checkpoint before format 3 does not say where its run began, but the run's options do."""
    file = folder / "options.json"
    if not file.is_file():
        return {}
    try:
        options = json.loads(file.read_bytes())["options"]
        # Runs of the first two releases leave out maskable-ppo's default opponent.
        unsaid = ["greedy"] if options["algo"] == "maskable-ppo" else []
        others = [str(each) for each in options["opponents"] or unsaid if each != SELF]
        facts = {"start_from": options["start_from"], "trained_against": ", ".join(others)}
        facts["helped_by"] = " and ".join(HELP[name] for name in HELP if _used(name, options))
    except (LookupError, TypeError, ValueError):
        raise SettingError(f"cannot read the options in {file}") from None
    return {name: str(value) for name, value in facts.items() if value}


def _used(name: str, options: Mapping[str, Any]) -> bool:
    """The first releases recorded these for every trainer, though only move-ppo read them."""
    return bool(options.get(name)) and ("network" in options or options["algo"] == "move-ppo")
