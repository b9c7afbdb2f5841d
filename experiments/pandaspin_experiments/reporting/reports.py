"""A measurement's results: tables of numbers that print, plot, and save as JSON and CSV."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from pandaspin_env import SettingError
from pandaspin_env.errors import unknown
from pandaspin_env.extras import require
from pandaspin_env.typing import FilePath

from .. import storage
from .csv_files import as_columns, as_csv
from .estimates import Estimate
from .markup import markdown_table, markdown_text, printable

if TYPE_CHECKING:
    import pandas
    from matplotlib.figure import Figure

__all__ = ["Report", "Row", "Section", "as_csv"]

FORMAT = 1
Row = dict[str, Any]


class Section(NamedTuple):
    """A table as people read it. The first row is the heading."""

    title: str
    rows: Sequence[Sequence[str]] = ()


@dataclass(frozen=True, repr=False)
class Report(ABC):
    """A measurement's results. Printing it shows its tables.

    Attributes:
        about: The seed, the settings and the software's versions.
        tables: Each table's rows, by the table's name.
    """

    kind: ClassVar[str]
    table_names: ClassVar[tuple[str, ...]] = ()
    about: dict[str, Any]
    tables: dict[str, list[Row]]

    @classmethod
    def files(cls) -> list[str]:
        """The names of the files that `save` may write."""
        return ["results.json", "results.md", "plot.png", *(f"{n}.csv" for n in cls.table_names)]

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Read saved results.

        Args:
            path: A `results.json`, or the folder that holds one.

        Raises:
            PandaSpinError: The file is missing or damaged, or holds another kind of results.
        """
        file = Path(path, "results.json") if Path(path).is_dir() else Path(path)
        data = storage.read_json(file, FORMAT)
        if data.get("kind") != cls.kind:
            raise SettingError(f"{file} does not hold the results of {cls.kind!r}")
        try:
            tables = {name: list(map(_read, rows)) for name, rows in data["tables"].items()}
            report = cls(data["about"], tables)
            report.markdown()  # which reads every field that is needed
        except (LookupError, TypeError, AttributeError, ValueError, ArithmeticError) as error:
            raise storage.DamagedError(f"{file} is damaged: {error!r}") from None
        return report

    def save(self, folder: FilePath) -> None:
        """Write `results.json`, a CSV file for each table, `results.md` and `plot.png`.

        Args:
            folder: It is made if it does not exist.

        Raises:
            OSError: A file cannot be written.
        """
        out = Path(folder)
        storage.write_json(out / "results.json", self.as_data())
        for name, rows in self.tables.items():
            storage.write(out / f"{name}.csv", as_csv([row | self._stamp() for row in rows]))
        storage.discard(
            out, (f"{name}.csv" for name in self.table_names if name not in self.tables)
        )
        storage.write(out / "results.md", self.markdown())
        with storage.replacing(out / "plot.png") as file:
            self.plot().savefig(file)

    def as_data(self) -> dict[str, Any]:
        """The content of `results.json`."""
        tables = {name: list(map(_written, rows)) for name, rows in self.tables.items()}
        return {"format": FORMAT, "kind": self.kind, "about": self.about, "tables": tables}

    def to_frame(self, table: str | None = None) -> "pandas.DataFrame":
        """One of the tables as a pandas data frame.

        Args:
            table: Its name in `tables`. By default, the first.

        Returns:
            A frame in which an estimate takes three columns: `NAME`, `NAME_low` and `NAME_high`.

        Raises:
            SettingError: There is no such table.
            ImportError: pandas is not installed.
        """
        table = next(iter(self.tables)) if table is None else table
        if not isinstance(table, str) or table not in self.tables:
            raise SettingError(unknown("table", table, self.tables))
        require("frames", "pandas")
        import pandas

        return pandas.DataFrame([as_columns(row) for row in self.tables[table]])

    @abstractmethod
    def plot(self) -> "Figure":
        """The results as a picture."""

    @abstractmethod
    def _sections(self) -> list[Section]: ...

    def markdown(self) -> str:
        """The printed tables, as Markdown."""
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


def _written(row: Row) -> Row:
    return {key: v._asdict() if isinstance(v, Estimate) else v for key, v in row.items()}


def _read(row: Row) -> Row:
    return {key: Estimate(**v) if isinstance(v, dict) else v for key, v in row.items()}
