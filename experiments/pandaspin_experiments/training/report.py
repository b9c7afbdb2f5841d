"""What a run shows of itself: the progress bar, TensorBoard, the table and the curve."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from torch.utils.tensorboard import SummaryWriter

from pandaspin_agents.neural.checkpoints import FILE_NAME

from .. import storage
from ..reporting.estimates import Estimate
from ..reporting.plots import label
from ..reporting.reports import as_csv
from .evaluation import Row
from .options import TrainOptions
from .schedule import Schedule

FORMAT = 1


class Report:
    def __init__(self, folder: Path, options: TrainOptions, samples: int) -> None:
        self.folder, self.options = folder, options
        self.console = Console(quiet=options.quiet, markup=False, highlight=False, soft_wrap=True)
        self.board = SummaryWriter(str(folder / "tensorboard"), purge_step=samples + 1)
        self.bar = Progress(
            TextColumn(options.algo),
            BarColumn(),
            TaskProgressColumn(),
            TextColumn("{task.description}"),
            TimeRemainingColumn(),
            console=self.console,
            transient=True,
            refresh_per_second=2,
            disable=options.quiet,
        )
        self.task = self.bar.add_task("", total=1)
        self.bar.start()

    def update(self, now: Schedule, metrics: Mapping[str, float]) -> None:
        for name, value in metrics.items():
            self.board.add_scalar(f"train/{name}", value, now.samples)
        pace = f"{now.samples:,} samples, {metrics['samples_per_second']:,.0f} a second"
        self.bar.update(self.task, completed=now.progress, description=pace)

    def evaluated(self, rows: Sequence[Row]) -> None:
        row, names = rows[-1], self.options.evaluate
        for name in names:
            self.board.add_scalar(f"win_rate/{name}", row[name], row["samples"])
        wins = "".join(f"  {name} {row[name]:6.1%}" for name in names)
        self.console.print(f"{row['samples']:>12,} samples{'   wins against' * bool(wins)}{wins}")
        self._write(rows)

    def conclude(self, rows: Sequence[Row], record: dict[str, Any]) -> None:
        self._write(rows)
        row = rows[-1]
        game, say = self.folder / "sample-game.json", self.console.print
        storage.write_json(game, record)
        self.bar.stop()
        players = self.options.players
        say(f"\nAfter {row['samples']:,} samples, at {players} players, with 95% intervals:")
        for name in filter(row.__contains__, self.options.evaluate):
            rate = Estimate(row[name], row[f"{name}_low"], row[f"{name}_high"])
            say(f"  against {name}, it wins {rate:.1%} of {row['games']:,} games")
        say(f"\nAgent:        {self.folder / FILE_NAME}")
        say(f"Curve:        {self.folder / 'curve.png'}")
        say(f"Sample game:  {game}  (see it with 'pandaspin replay')")
        say(f"Logs:         tensorboard --logdir {self.folder}")

    def close(self) -> None:
        self.bar.stop()
        self.board.close()

    def _write(self, rows: Sequence[Row]) -> None:
        table = as_csv([{**row, "format": FORMAT} for row in rows])
        storage.write(self.folder / "progress.csv", table)
        picture = io.BytesIO()
        curve(rows, self.options).savefig(picture, format="png", dpi=120)
        storage.write(self.folder / "curve.png", picture.getvalue())


def curve(rows: Sequence[Row], options: TrainOptions) -> Figure:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for name in options.evaluate:
        if known := [row for row in rows if name in row]:
            samples, mean, low, high = (
                [row[key] for row in known]
                for key in ("samples", name, f"{name}_low", f"{name}_high")
            )
            legend = f"against {label(name)}"
            (line,) = axes.plot(samples, mean, marker="o", markersize=3, label=legend)
            axes.fill_between(samples, low, high, color=line.get_color(), alpha=0.2, linewidth=0)
    axes.axhline(1 / options.players, color="grey", linestyle=":", label="even")
    axes.set(xlabel="samples", ylabel="games won, with 95% interval", ylim=(0, 1.02))
    axes.set_title(f"{options.algo}, {options.players} players")
    axes.xaxis.set_major_formatter(EngFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right center", frameon=False)
    return figure
