"""Play ten million random games across all settings: `python tests/soak.py`.

The games come in parts, each with its own settings and seed. A rerun goes on after the last part
that was saved. A broken invariant stops the run with a traceback.
"""

import json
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
from invariants import check_cards, check_random_play, some_settings

from pandaspin_env import BatchEnv
from pandaspin_env.engine.state import State
from pandaspin_env.threads import cores
from pandaspin_experiments.storage import write_json

FORMAT = 1
WHOLE_PARTS = 200
CYCLE = 9  # the last part of each nine is of one-round games, which are counted apart
PARTS = WHOLE_PARTS * CYCLE // (CYCLE - 1)
REPLAYED = 2  # a part's first games go through the whole checker
MAX_GROWTH_MB = 16


@dataclass(frozen=True)
class Soak:
    """Play random games across all settings, checking invariants and memory."""

    games: int = 10_000_000
    """Whole games to play."""
    out: Path = Path("runs/soak.json")
    """The report, which is also where a rerun goes on from."""
    seconds: float = float("inf")
    """Stop after about this long."""


def play_part(games, number):
    """Count what one part played, and give this worker's memory after it."""
    episode = "round" if number % CYCLE == CYCLE - 1 else "game"
    settings = some_settings(number) | {"episode": episode, "max_cycles": 10_000}
    batch = BatchEnv(min(games, 1024), seed=number, threads=1, **settings)
    step, steps, ended, truncated = batch.reset(), 0, 0, 0
    while ended < games:
        step, steps = batch.step(batch.sample()), steps + 1
        rows = np.flatnonzero(step.terminated)
        ended, truncated = ended + len(rows), truncated + np.count_nonzero(step.truncated)
        if episode == "game" and len(rows):
            best = step.scores[rows].max(axis=1)
            assert (best == step.scores[rows, step.winner[rows]]).all(), settings
            assert best.min() >= batch.edition._data["rules"]["target_score"], settings

    space = batch.single_observation_space["observation"]
    assert ((space.low <= step.observation) & (step.observation <= space.high)).all(), settings
    for slot in batch._slots:
        check_cards(State(slot))
    counts = {
        "whole_games" if episode == "game" else "one_round_games": ended,
        "truncated_games": int(truncated),
        "decisions": steps * batch.games,
        "positions_checked": batch.games,
        "games_through_the_checker": REPLAYED,
        "decisions_through_the_checker": check_random_play(settings, number, REPLAYED).total(),
    }
    return counts, os.getpid(), round(psutil.Process().memory_info().rss / 2**20, 1)


def soak(options):
    report = {
        "format": FORMAT,
        "command": f"python tests/soak.py --games {options.games}",
        "versions": {name: version(name) for name in ("pandaspin", "numba", "numpy")},
        "parts_done": 0,
        "parts": PARTS,
        "totals": {},
        "runs": [],
    }
    if options.out.exists():
        saved = json.loads(options.out.read_text())
        if (saved.get("format"), saved.get("command")) != (FORMAT, report["command"]):
            raise SystemExit(f"{options.out} is the report of another run")
        report = saved
    totals, memory, began = Counter(report["totals"]), defaultdict(list), time.monotonic()
    earlier_runs = report["runs"]
    play_part(REPLAYED, 0)  # so that no worker compiles, which would count as memory
    play = partial(play_part, -(-options.games // WHOLE_PARTS))
    with multiprocessing.get_context("spawn").Pool(cores()) as pool:
        for counts, worker, megabytes in pool.imap(play, range(report["parts_done"], PARTS)):
            totals.update(counts)
            memory[worker].append(megabytes)
            assert megabytes < memory[worker][0] + MAX_GROWTH_MB, memory[worker]
            run = {"seconds": round(time.monotonic() - began), "workers": summary(memory)}
            report["parts_done"] += 1
            report |= {"totals": dict(totals), "runs": [*earlier_runs, run]}
            write_json(options.out, report)
            print(f"part {report['parts_done']} of {PARTS}: {totals['whole_games']:,} whole games")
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
