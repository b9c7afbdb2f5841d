"""Draws the curve of the shipped weights: the later stages, end to end."""

import csv
from pathlib import Path

from pandaspin_experiments.training import TrainOptions
from pandaspin_experiments.training.report import curve

ROOT = Path(__file__).parent.parent

if __name__ == "__main__":
    rows = []
    for stage in ("second", "third"):
        before = rows[-1]["samples"] if rows else 0
        lines = (ROOT / f"results/training-{stage}.csv").read_text(encoding="utf-8").splitlines()
        for row in csv.DictReader(lines):
            rows.append({name: float(value) for name, value in row.items()})
            rows[-1]["samples"] += before
    options = TrainOptions(algo="selfplay-ppo", evaluate=("greedy", "heuristic"))
    curve(rows, options).savefig(ROOT / "docs/images/training.png", dpi=120)
