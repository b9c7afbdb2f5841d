"""What a run shows of itself: the progress bar, TensorBoard, the table and the curve."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from ... import storage
from ...reporting.csv_files import as_csv
from ...reporting.estimates import Estimate
from ..annealing import Annealing
from .curves import curve
from .evaluation import Evaluator, Row, column_of, table_sizes
from .events import EventLog

FORMAT = 1


class Reporter:
    def __init__(self, folder: Path, evaluator: Evaluator, samples: int) -> None:
        self.folder, self.options = folder, evaluator.options
        self.opponents, self.measures = list(evaluator.opponents), evaluator.figures
        self.labels = evaluator.labels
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
        columns = {players: self._columns(players, row) for players in table_sizes(self.options)}
        rates = {f"win_rate/{each}": row[each] for own in columns.values() for each in own.values()}
        measures = {f"evaluation/{name}": row[name] for name in self.measures}
        self.log.add(rates | measures, int(row["samples"]))
        line = f"{row['samples']:>12,} samples"
        line += "".join(f"   {name} {row[name]:.4f}" for name in self.measures)
        for players, own in columns.items() if self.opponents else [(0, {})]:
            against = f"   at {players} players" * self.options.mixed + "   wins against"
            wins = "".join(f"  {name} {row[column]:6.1%}" for name, column in own.items())
            self.console.print(line + (wins and against + wins))
            line = " " * len(line)
        self._write(rows)

    def conclude(self, rows: Sequence[Row], record: dict[str, Any], agent: Path) -> None:
        if self._rows_written != len(rows):  # a kill may have come between a save and these files
            self._write(rows)
        row = rows[-1]
        game, say = self.folder / "sample-game.json", self.console.print
        storage.write_json(game, record)
        self.bar.stop()
        intervals = ", with 95% intervals" * bool(self.opponents)
        for players in table_sizes(self.options) if self.opponents else [self.options.players]:
            games = row["games"] // self.options.players * players
            say(f"\nAfter {row['samples']:,} samples, at {players} players{intervals}:")
            for name, column in self._columns(players, row).items():
                rate = Estimate(row[column], row[f"{column}_low"], row[f"{column}_high"])
                say(f"  against {name}, it wins {rate:.1%} of {games:,} games")
        for name in filter(row.__contains__, self.measures):
            say(f"  its {self.labels.get(name, name)} is {row[name]:.4f}")
        say(f"\nAgent:        {agent}")
        say(f"Curve:        {self.folder / 'curve.png'}")
        say(f"Sample game:  {game}  (see it with 'pandaspin replay')")
        say(f"Logs:         tensorboard --logdir {self.folder}")

    def close(self) -> None:
        self.bar.stop()

    def _columns(self, players: int, row: Row) -> dict[str, str]:
        """By opponent. A resumed run's last row may be from before one was added."""
        columns = {name: column_of(name, players, self.options) for name in self.opponents}
        return {name: column for name, column in columns.items() if column in row}

    def _write(self, rows: Sequence[Row]) -> None:
        table = as_csv([{**row, "format": FORMAT} for row in rows])
        storage.write(self.folder / "progress.csv", table)
        picture = io.BytesIO()
        figure = curve(
            rows, self.options, self.opponents, {n: self.labels.get(n, n) for n in self.measures}
        )
        figure.savefig(picture, format="png", dpi=120)
        storage.write(self.folder / "curve.png", picture.getvalue())
        self._rows_written = len(rows)
