"""Measures one agent of the ladder against a table of a lower one, at 2 to 5 players."""

import os
import sys
from pathlib import Path

from pandaspin_experiments import storage
from pandaspin_experiments.tournaments import tournament

FILE, SEED = Path("results/ladder.json"), 2026
WORKERS = int(os.environ.get("WORKERS", 0)) or None
# Deals, by the number of players: most are enough for 2 points either way, or 4 with a search.
QUICK = {2: 2000, 3: 1200, 4: 800, 5: 600}
RUNGS = {
    "heuristic": ("greedy", QUICK),
    "search": ("heuristic", {2: 310, 3: 190, 4: 140, 5: 130}),
    "ppo": ("heuristic", QUICK),
    "champion": ("ppo", {2: 220, 3: 160, 4: 150, 5: 130}),
    "master": ("ppo", QUICK),
    "grandmaster": ("champion", {2: 240, 4: 130}),
}


def measure(agent, scale):
    (opponent, sizes), cells = RUNGS[agent], []
    for players, deals in sizes.items():
        out = f"runs/reproduce/ladder-{scale}/{agent}-{players}"
        deals = max(2, deals // scale)
        results = tournament(
            [agent, opponent], deals, SEED, players=players, alone=True, out=out, workers=WORKERS
        )
        own = results.standings[agent]
        print(f"{agent} over {opponent}, {players} players: {own['win_rate']:.1%}", flush=True)
        figures = {"win_rate": own["win_rate"]._asdict(), "ms_per_move": own["ms_per_move"]}
        cells.append({"players": players, "deals": deals, **figures})
    return {"opponent": opponent, "cells": cells, "versions": results.about["versions"]}


if __name__ == "__main__":
    agent, scale = sys.argv[1], int(sys.argv[2])
    measured = {agent: measure(agent, scale)}
    rungs = (storage.read_json(FILE, 1)["rungs"] if FILE.exists() else {}) | measured
    in_order = {name: rungs[name] for name in RUNGS if name in rungs}
    storage.write_json(FILE, {"format": 1, "seed": SEED, "rungs": in_order})
