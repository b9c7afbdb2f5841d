"""A measurement's results: tables of numbers that print, plot, and save as JSON and CSV."""

import csv
import io
import platform
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from pandaspin_env import Edition, SettingError
from pandaspin_env.game.settings import DEFAULT_MAX_CYCLES, DEFAULT_PLAYERS, check_env
from pandaspin_env.typing import FilePath

from .. import storage
from ..jobs.workers import code_fingerprint
from .estimates import Estimate
from .markup import markdown_table, markdown_text, printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMAT = 1
Row = dict[str, Any]


class Section(NamedTuple):
    """A table as people read it. The first row is the heading."""

    title: str
    rows: Sequence[Sequence[str]] = ()


@dataclass(frozen=True, repr=False)
class Report(ABC):
    """Results. `about` has the seed, settings and versions; `tables` has rows, by name."""

    kind: ClassVar[str]
    about: dict[str, Any]
    tables: dict[str, list[Row]]

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Read a `results.json`, or the folder that holds one."""
        file = Path(path, "results.json") if Path(path).is_dir() else Path(path)
        data = storage.read_json(file, FORMAT)
        if data.get("kind") != cls.kind:
            raise SettingError(f"{file} does not hold the results of {cls.kind!r}")
        try:
            tables = {name: list(map(_read, rows)) for name, rows in data["tables"].items()}
            return cls(data["about"], tables)
        except (KeyError, TypeError, AttributeError) as error:
            raise storage.DamagedError(f"{file} is damaged: {error!r}") from None

    def save(self, folder: FilePath) -> None:
        """Write `results.json`, a CSV file for each table, `results.md` and `plot.png`."""
        out = Path(folder)
        tables = {name: list(map(_written, rows)) for name, rows in self.tables.items()}
        data = {"format": FORMAT, "kind": self.kind, "about": self.about, "tables": tables}
        storage.write_json(out / "results.json", data)
        for name, rows in self.tables.items():
            storage.write(out / f"{name}.csv", as_csv([row | self._stamp() for row in rows]))
        storage.write(out / "results.md", self.markdown())
        with storage.replacing(out / "plot.png") as file:
            self.plot().savefig(file)

    @abstractmethod
    def plot(self) -> "Figure":
        """The results as a picture."""

    @abstractmethod
    def _sections(self) -> list[Section]: ...

    def markdown(self) -> str:
        blocks = []
        for title, rows in self._sections():
            cells = (map(markdown_text, row) for row in rows)
            blocks += [markdown_text(title), markdown_table(cells).rstrip()]
        return "\n\n".join(filter(None, blocks)) + "\n"

    def __repr__(self) -> str:
        blocks = []
        for title, rows in self._sections():
            cells = [[printable(cell) for cell in row] for row in rows]
            widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
            lines = ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
            blocks.append("\n".join([printable(title), *lines]))
        return "\n\n".join(blocks)

    def _repr_markdown_(self) -> str:
        return self.markdown()

    def _stamp(self) -> Row:
        """What a CSV file's rows carry, so that they can be pooled with those of other runs."""
        settings = {key: value for key, value in self.about["settings"].items() if key != "edition"}
        return {
            "run_seed": self.about["seed"],
            **settings,
            "edition": self.about["settings"]["edition"]["name"],
            "pandaspin": self.about["versions"]["pandaspin"],
        }


def checked(settings: Mapping[str, Any]) -> dict[str, Any]:
    """An environment's settings, checked, with the players given and the edition read."""
    rest: Any = dict(settings)
    setup = check_env(rest.pop("players", DEFAULT_PLAYERS), rest).setup
    return {"players": setup.players, **rest, "edition": setup.edition}


def as_data(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Checked settings as JSON data, with the defaults spelt out."""

    def plain(value: Any) -> Any:
        if isinstance(value, Edition):
            return {"name": value.name, "fingerprint": value.fingerprint}
        if hasattr(value, "tolist"):
            return value.tolist()
        return sorted(value) if isinstance(value, tuple | list | set | frozenset) else value

    usual = {"players": None, "abilities": True, "variant": False, "episode": "game"}
    spelt = usual | dict.fromkeys(("mandate", "suits", "panda"))
    spelt |= {"max_cycles": DEFAULT_MAX_CYCLES, **settings}
    return {key: plain(value) for key, value in spelt.items()}


def versions(*libraries: str) -> dict[str, str]:
    installed = {name: version(name) for name in ("pandaspin", "numpy", "numba", *libraries)}
    return {**installed, "python": platform.python_version(), "code": code_fingerprint()}


def as_csv(rows: Sequence[Row]) -> str:
    """An estimate takes three columns: `NAME`, `NAME_low` and `NAME_high`."""
    flat: list[Row] = [{} for _ in rows]
    for cells, row in zip(flat, rows, strict=True):
        for key, value in row.items():
            if isinstance(value, Estimate):
                cells |= {key: value.mean, f"{key}_low": value.low, f"{key}_high": value.high}
            else:
                cells[key] = _cell(value)
    text = io.StringIO()
    writer = csv.DictWriter(text, list({key: None for cells in flat for key in cells}))
    writer.writeheader()
    writer.writerows(flat)
    return text.getvalue()


def _cell(value: Any) -> Any:
    value = " ".join(map(str, value)) if isinstance(value, list) else value
    # A spreadsheet would run such a name as a formula.
    return f"'{value}" if isinstance(value, str) and re.match(r"[=+\-@\t\r]", value) else value


def _written(row: Row) -> Row:
    return {key: v._asdict() if isinstance(v, Estimate) else v for key, v in row.items()}


def _read(row: Row) -> Row:
    return {key: Estimate(**v) if isinstance(v, dict) else v for key, v in row.items()}
