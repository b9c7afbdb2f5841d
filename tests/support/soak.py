"""Play ten million random games across all settings: `PYTHONPATH=tests python -m support.soak`.

The games come in parts, each with its own settings and seed. A rerun goes on after the last part
that was saved. A broken invariant stops the run with a traceback.
"""

import json
import math
import multiprocessing
import os
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
import psutil
import tyro

from pandaspin_env import BatchEnv
from pandaspin_env.engine.rules.state import State
from pandaspin_env.envs.threads import cores
from pandaspin_experiments.storage import write_json

from .invariants import check_cards, check_random_play, some_settings

FORMAT = 1
COUNTED_AS = {"game": "whole_games", "round": "one_round_games"}
REPLAYED = 2  # a part's first games go through the whole checker
MAX_GROWTH_MB = 16


@dataclass(frozen=True)
class Soak:
    """Play random games across all settings, checking invariants and memory."""

    whole_games: int = 10_000_000
    one_round_games: int = 1_000_000
    part: int = 50_000
    """Games with the same settings."""
    out: Path = Path("runs/soak.json")
    """The report, which is also where a rerun goes on from."""
    workers: int = cores()
    """Processes to use. It changes no game."""
    seconds: float = float("inf")
    """Stop after about this long."""


def play_part(games, part):
    """Count what one part played, and give this worker's memory after it."""
    episode, number = part
    settings = some_settings(number) | {"episode": episode, "max_cycles": 10_000}
    batch = BatchEnv(min(games, 1024), seed=number, threads=1, **settings)
    target = batch.edition.to_dict()["rules"]["target_score"]
    step, steps, ended, truncated = batch.reset(), 0, 0, 0
    while ended < games:
        step, steps = batch.step(batch.sample()), steps + 1
        rows = np.flatnonzero(step.terminated)
        ended, truncated = ended + len(rows), truncated + np.count_nonzero(step.truncated)
        if episode == "game":
            for scores, winner in zip(step.scores[rows].tolist(), step.winner[rows], strict=True):
                assert scores[winner] == max(scores) >= target, settings

    space = batch.single_observation_space["observation"]
    assert ((space.low <= step.observation) & (step.observation <= space.high)).all(), settings
    for slot in batch._slots:
        check_cards(State(slot))
    counts = {
        COUNTED_AS[episode]: ended,
        "truncated_games": int(truncated),
        "decisions": steps * batch.games,
        "positions_checked": batch.games,
        "games_through_the_checker": REPLAYED,
        "decisions_through_the_checker": check_random_play(settings, number, REPLAYED).total(),
    }
    return counts, os.getpid(), round(psutil.Process().memory_info().rss / 2**20, 1)


def soak(options):
    report = {"format": FORMAT, "part": options.part, "done": {}, "totals": {}, "runs": []}
    if options.out.exists():
        report = json.loads(options.out.read_text())
        if (report.get("format"), report.get("part")) != (FORMAT, options.part):
            raise SystemExit(f"{options.out} is the report of another run")
    goals = {"round": options.one_round_games, "game": options.whole_games}
    report["command"] = (
        "PYTHONPATH=tests python -m support.soak "
        "--whole-games {game} --one-round-games {round}".format(**goals)
    )
    report["versions"] = {name: version(name) for name in ("pandaspin", "numba", "numpy")}
    parts = [
        (episode, number)
        for episode, games in goals.items()
        for number in range(report["done"].get(episode, 0), math.ceil(games / options.part))
    ]
    totals, earlier_runs, memory = Counter(report["totals"]), report["runs"], defaultdict(list)
    play_part(REPLAYED, ("round", 0))  # so that no worker compiles, which would count as memory
    began = time.monotonic()
    with multiprocessing.get_context("spawn").Pool(options.workers) as pool:
        results = pool.imap(partial(play_part, options.part), parts)
        for (episode, number), (counts, worker, megabytes) in zip(parts, results, strict=True):
            totals.update(counts)
            memory[worker].append(megabytes)
            assert megabytes < memory[worker][0] + MAX_GROWTH_MB, memory[worker]
            run = {"seconds": round(time.monotonic() - began), "workers": summary(memory)}
            report["done"][episode] = number + 1
            report |= {"totals": dict(totals), "runs": [*earlier_runs, run]}
            write_json(options.out, report)
            print(*(f"{totals[name]:,} {name}" for name in COUNTED_AS.values()), sep=", ")
            if run["seconds"] >= options.seconds:
                break


def summary(memory):
    """Each worker's resident memory after its first part and after its last."""
    return [
        {"parts": len(sizes), "first_mb": sizes[0], "last_mb": sizes[-1], "most_mb": max(sizes)}
        for sizes in memory.values()
    ]


if __name__ == "__main__":
    soak(tyro.cli(Soak))
