"""What a run shows of itself: the progress bar, TensorBoard, the table and the curve."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from .. import storage
from ..reporting.csv_files import as_csv
from ..reporting.estimates import Estimate
from .annealing import Annealing
from .curves import curve
from .evaluation import Evaluator, Row
from .events import EventLog

FORMAT = 1


class Reporter:
    def __init__(self, folder: Path, evaluator: Evaluator, samples: int) -> None:
        self.folder, self.options = folder, evaluator.options
        self.opponents, self.measures = list(evaluator.opponents), list(evaluator.measures)
        self._rows_written, quiet = 0, self.options.quiet
        self.console = Console(
            quiet=quiet, markup=False, emoji=False, highlight=False, soft_wrap=True
        )
        self.log = EventLog(folder / "tensorboard", samples)
        self.bar = Progress(
            TextColumn("{task.fields[algo]}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TextColumn("{task.description}"),
            TimeRemainingColumn(),
            console=self.console,
            transient=True,
            refresh_per_second=2,
            disable=quiet,
        )
        self.task = self.bar.add_task("", total=1, algo=self.options.algo_name)
        self.bar.start()

    def update(self, now: Annealing, metrics: Mapping[str, float]) -> None:
        self.log.add({f"train/{name}": value for name, value in metrics.items()}, now.samples)
        pace = f"{now.samples:,} samples, {metrics['samples_per_second']:,.0f} a second"
        self.bar.update(self.task, completed=now.progress, description=pace)

    def evaluated(self, rows: Sequence[Row]) -> None:
        row = rows[-1]
        rates = {f"win_rate/{name}": row[name] for name in self.opponents}
        measures = {f"evaluation/{name}": row[name] for name in self.measures}
        self.log.add(rates | measures, int(row["samples"]))
        wins = "".join(f"  {name} {row[name]:6.1%}" for name in self.opponents)
        figures = "".join(f"   {name} {row[name]:.4f}" for name in self.measures)
        against = "   wins against" * bool(wins)
        self.console.print(f"{row['samples']:>12,} samples{figures}{against}{wins}")
        self._write(rows)

    def conclude(self, rows: Sequence[Row], record: dict[str, Any], agent: Path) -> None:
        if self._rows_written != len(rows):  # a kill may have come between a save and these files
            self._write(rows)
        row = rows[-1]
        game, say = self.folder / "sample-game.json", self.console.print
        storage.write_json(game, record)
        self.bar.stop()
        intervals = ", with 95% intervals" * bool(self.opponents)
        say(f"\nAfter {row['samples']:,} samples, at {self.options.players} players{intervals}:")
        for name in filter(row.__contains__, self.opponents):
            rate = Estimate(row[name], row[f"{name}_low"], row[f"{name}_high"])
            say(f"  against {name}, it wins {rate:.1%} of {row['games']:,} games")
        for name in filter(row.__contains__, self.measures):
            say(f"  its {name} is {row[name]:.4f}")
        say(f"\nAgent:        {agent}")
        say(f"Curve:        {self.folder / 'curve.png'}")
        say(f"Sample game:  {game}  (see it with 'pandaspin replay')")
        say(f"Logs:         tensorboard --logdir {self.folder}")

    def close(self) -> None:
        self.bar.stop()

    def _write(self, rows: Sequence[Row]) -> None:
        table = as_csv([{**row, "format": FORMAT} for row in rows])
        storage.write(self.folder / "progress.csv", table)
        picture = io.BytesIO()
        figure = curve(rows, self.options, self.opponents, self.measures)
        figure.savefig(picture, format="png", dpi=120)
        storage.write(self.folder / "curve.png", picture.getvalue())
        self._rows_written = len(rows)
