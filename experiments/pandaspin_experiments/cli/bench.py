"""`pandaspin bench`."""

import math
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from pandaspin_env import SettingError
from pandaspin_env.formats.arguments import as_edition, whole

from .. import storage
from ..bench.report import report
from ..bench.run import FORMAT, Part, run
from ..options import flags_given, parse

MAX_SECONDS = 600
_TIMED = ("ours", "peers", "exact")
_USED_BY = {
    "rounds": _TIMED,
    "seconds": _TIMED,
    "minutes": ("strength",),
    "edition": ("ours", "training", "strength"),
}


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
    """A JSON file for every measurement. It replaces only another run's."""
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
    for name in sorted(flags_given(argv) & _USED_BY.keys()):
        if not set(parts := _USED_BY[name]) & set(options.parts):
            raise SettingError(f"--{name} is only for the parts {', '.join(parts)}")
    if options.out:
        _check_free(options.out)
    edition = as_edition(options.edition)
    print("Preparing. A whole run takes about ten minutes.", file=sys.stderr)
    results = run(options.parts, options.rounds, options.seconds, edition, options.minutes)
    print(report(results), end="")
    if options.out:
        storage.write_json(options.out, results)


def _check_free(path: Path) -> None:
    if path.is_dir():
        raise SettingError(f"out must be a file, and {path} is a folder")
    storage.check_writable(path)
    if not (path.is_file() and path.stat().st_size):
        return
    with suppress(storage.DamagedError):
        if storage.read_json(path, FORMAT).get("kind") == "bench":
            return
    raise SettingError(f"{path} exists, and is no benchmark's results; give --out another file")
