"""`pandaspin bench`."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from pandaspin_env import SettingError
from pandaspin_env.formats.arguments import as_edition, whole

from .. import storage
from ..bench.report import report
from ..bench.run import Part, run
from ..options import parse

MAX_SECONDS = 600


@dataclass(frozen=True, kw_only=True)
class BenchOptions:
    """Measure speed, beside other libraries' card games. Use an idle machine."""

    parts: tuple[Part, ...] = get_args(Part)
    """What to measure. The peers need the bench extra; training and strength, the train extra."""
    rounds: int = 9
    """How many times each workload is timed."""
    seconds: float = 0.25
    """For how long, each time."""
    minutes: float = 1.0
    """How long each trainer learns for, in the part strength."""
    out: Path | None = None
    """A JSON file for every measurement."""
    edition: str | None = None
    """An edition's TOML file. By default, the house edition."""


def main(argv: Sequence[str]) -> None:
    options = parse(BenchOptions, "bench", argv)
    whole("rounds", options.rounds, 1)
    if not 0 < options.seconds <= MAX_SECONDS:
        raise SettingError(f"seconds must be over 0, up to {MAX_SECONDS}, not {options.seconds}")
    if not 0.001 <= options.minutes < math.inf:
        raise SettingError(f"minutes must be at least 0.001, not {options.minutes}")
    if not options.parts:
        raise SettingError(f"parts must name some of {', '.join(get_args(Part))}")
    if options.out and options.out.is_dir():
        raise SettingError(f"out must be a file, and {options.out} is a folder")
    edition = as_edition(options.edition)
    print("Preparing. A whole run takes about ten minutes.", file=sys.stderr)
    results = run(options.parts, options.rounds, options.seconds, edition, options.minutes)
    print(report(results), end="")
    if options.out:
        storage.write_json(options.out, results)
