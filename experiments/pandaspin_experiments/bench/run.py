"""A whole benchmark run."""

import platform
import re
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any, Literal

from pandaspin_env import Edition
from pandaspin_env.envs.threads import cores
from pandaspin_env.extras import MissingExtraError, require

from ..training.algorithm import ALGORITHMS
from . import exact, ours, peers
from .report import FEW, MANY, MOVE_RATES, PGX_GAMES, RATES, USUAL
from .start import FIRST_GAME, FIRST_STEPS, start_seconds
from .strength import strength
from .timing import Workload, by_turns

FORMAT = 1
REPEATS = 3  # of the slow measurements
LIBRARIES = "pandaspin numba numpy pettingzoo rlcard open_spiel pgx jax sb3_contrib torch"
Part = Literal["ours", "peers", "exact", "training", "strength", "start"]


def run(
    parts: Collection[Part], rounds: int, seconds: float, edition: Edition, minutes: float = 1.0
) -> dict[str, Any]:
    """Measure, and return JSON data. What needs a missing extra is left out, with a note."""
    measured: dict[str, list[float]] = {}
    makers = (_ours(edition) if "ours" in parts else {}) | (_peers() if "peers" in parts else {})
    makers |= exact.workloads() if "exact" in parts else {}
    if workloads := _prepared(makers):
        _say(f"Timing {len(workloads)} workloads by turns, {rounds} times each")
        measured |= by_turns(workloads, rounds, seconds)
        workloads.clear()
    if "ours" in parts:
        measured["bytes"] = [ours.bytes_a_game(edition)]
        for name, games in (("few_bytes", FEW), ("many_bytes", MANY)):
            measured[name] = [ours.bytes_a_game(edition, games, moves=True)]
    if "training" in parts and _can_train("MaskablePPO"):
        from .training import environment_shares

        measured["training"] = environment_shares(edition, REPEATS)
    trained = {}
    if "strength" in parts and _can_train("each algorithm"):
        trained = {algo: strength(algo, minutes, edition) for algo in ALGORITHMS}
    if "start" in parts:
        _say("Starting new processes, the first with nothing compiled")
        first, *later = start_seconds(FIRST_STEPS, REPEATS)
        measured |= {"first_start": [first], "later_start": later}
        measured["first_game"] = start_seconds(FIRST_GAME, 0)

    about = {
        "processor": processor(),
        "cores": cores(),
        "edition": edition.name,
        "seconds": seconds,
        "versions": _versions(),
    }
    short = {name: [float(f"{each:.4g}") for each in figures] for name, figures in measured.items()}
    results = {"format": FORMAT, "kind": "bench", "about": about, "measured": short}
    return results | ({"strength": trained} if trained else {})


def _can_train(what: str) -> bool:
    try:
        require("train", "sb3_contrib")
    except MissingExtraError as error:
        _say(f"Left out {what}: {error}")
        return False
    _say(f"Training {what}")
    return True


def _ours(edition: Edition) -> dict[str, Callable[[], Workload]]:
    return {
        "copy": partial(ours.copy, edition),
        "determinize": partial(ours.determinize, edition),
        "aec": partial(ours.aec, edition),
        "few": partial(ours.batch, edition, FEW, 1),
        "few_two": partial(ours.batch, edition, FEW, 2),
        "many": partial(ours.batch, edition, MANY, 1),
        "usual": partial(ours.batch, edition, USUAL, 1),
        "usual_two": partial(ours.batch, edition, USUAL, 2),
        "history": partial(ours.batch, edition, FEW, 1, history=32),
        "moves": partial(ours.whole_moves, edition, FEW),
    }


def _peers() -> dict[str, Callable[[], Workload]]:
    return {
        "empty_aec": peers.empty_aec,
        "holdem": peers.holdem,
        "rlcard": peers.rlcard_dou_dizhu,
        "openspiel": peers.openspiel_dou_dizhu,
        "mahjong": partial(peers.pgx_game, "sparrow_mahjong", PGX_GAMES),
        "leduc": partial(peers.pgx_game, "leduc_holdem", PGX_GAMES),
        "leduc_usual": partial(peers.pgx_game, "leduc_holdem", USUAL),
    }


def _prepared(makers: dict[str, Callable[[], Workload]]) -> dict[str, Workload]:
    workloads = {}
    for name, make in makers.items():
        try:
            workloads[name] = make()
        except MissingExtraError as error:
            _say(f"Left out {(RATES | MOVE_RATES | exact.LABELS)[name]}: {error}")
    return workloads


def _say(progress: str) -> None:
    print(progress, file=sys.stderr)


def processor() -> str:
    """With its family and model, since virtual machines give one name to many generations."""
    with suppress(OSError):
        about = dict(re.findall(r"(.+?)\t+: (.*)", Path("/proc/cpuinfo").read_text()))
        if about.keys() >= {"model name", "cpu family", "model"}:
            return "{model name} (family {cpu family}, model {model})".format_map(about)
        if "model name" in about:
            return about["model name"]
    return platform.processor() or platform.machine()


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for library in LIBRARIES.split():
        with suppress(PackageNotFoundError):
            versions[library] = version(library)
    return versions
