"""A measurement's results: tables of numbers that print, plot, and save as JSON and CSV."""

import io
import json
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
from ..jobs.runner import PLAN, RESULTS
from .csv_files import as_columns, as_csv
from .estimates import Estimate
from .markup import latex_table, markdown_table, markdown_text, printable, text_table

if TYPE_CHECKING:
    import pandas
    from matplotlib.figure import Figure

Row = dict[str, Any]


class Section(NamedTuple):
    """A table as people read it. The first row is the heading."""

    title: str
    rows: Sequence[Sequence[str]] = ()
    for_paper: bool = False


@dataclass(frozen=True, repr=False)
class Report(ABC):
    """A measurement's results. Printing it shows its tables.

    Attributes:
        about: The seed, the settings and the software's versions.
        tables: Each table's rows, by the table's name.
    """

    kind: ClassVar[str]
    format: ClassVar[int] = 1
    table_names: ClassVar[tuple[str, ...]] = ()
    about: dict[str, Any]
    tables: dict[str, list[Row]]

    def __post_init__(self) -> None:  # noqa: B027
        """A subclass may derive a table here."""

    @classmethod
    def files(cls) -> list[str]:
        """The names of the files that `save` may write."""
        return [RESULTS, "results.md", "plot.png", *(f"{n}.csv" for n in cls.table_names)]

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Read saved results.

        Args:
            path: A `results.json`, or the folder that holds one.

        Raises:
            PandaSpinError: The file is missing or damaged, or holds another kind of results.
        """
        file = Path(path, RESULTS) if Path(path).is_dir() else Path(path)
        data = storage.read_json(file, cls.format)
        if data.get("kind") != cls.kind:
            raise SettingError(f"{file} does not hold the results of {cls.kind!r}")
        try:
            tables = {name: list(map(_read, rows)) for name, rows in data["tables"].items()}
            report = cls._of_format(data["format"], data["about"], tables)
            report.markdown()  # which reads every field that is needed
        except (LookupError, TypeError, AttributeError, ValueError, ArithmeticError) as error:
            raise storage.DamagedError(f"{file} is damaged: {error!r}") from None
        return report

    def save(self, folder: FilePath) -> None:
        """Write `results.json`, a CSV file for each table, `results.md` and `plot.png`.

        Other results of this kind that the folder held are kept, in its subfolder `earlier`.

        Args:
            folder: It is made if it does not exist.

        Raises:
            SettingError: The folder has files of these names that are not such results.
            OSError: A file cannot be written.
        """
        out, text = Path(folder), storage.json_text(self.as_data())
        self._check_ours(out)
        storage.set_aside(out / RESULTS, unless=text)
        storage.discard(out, (f"{n}.csv" for n in self.table_names if n not in self.tables))
        storage.write(out / RESULTS, text)
        for name, rows in self.tables.items():
            storage.write(out / f"{name}.csv", as_csv([self._stamped(row) for row in rows]))
        storage.write(out / "results.md", self.markdown())
        self._save_plot(out / "plot.png")

    def as_data(self) -> dict[str, Any]:
        """The content of `results.json`."""
        tables = {name: list(map(_written, rows)) for name, rows in self.tables.items()}
        return {"format": self.format, "kind": self.kind, "about": self.about, "tables": tables}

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
        for title, rows, _ in self._sections():
            cells = (map(markdown_text, row) for row in rows)
            blocks += [markdown_text(title), markdown_table(cells).rstrip()]
        return "\n\n".join(filter(None, blocks)) + "\n"

    def __repr__(self) -> str:
        blocks = (
            f"{printable(title)}\n{text_table(rows, '  ')}" for title, rows, _ in self._sections()
        )
        return "\n\n".join(block.rstrip() for block in blocks)

    def _repr_markdown_(self) -> str:
        return self.markdown()

    def __getstate__(self) -> dict[str, Any]:
        return {"stored_format": self.format, "about": self.about, "tables": self.tables}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(vars(self._of_format(**{"stored_format": 1} | state)))

    @classmethod
    def _of_format(cls, stored_format: int, about: Any, tables: Any) -> Self:
        report = cls(about, tables)
        return report._upgraded(stored_format) if stored_format < cls.format else report

    def _upgraded(self, stored_format: int) -> Self:
        """The results of an older format, as the newest has them."""
        return self

    def _check_ours(self, out: Path) -> None:
        if self.kind not in map(_kind_in, (out / RESULTS, out / PLAN)):
            for file in (out / name for name in self.files() if (out / name).exists()):
                raise SettingError(f"{file} holds other results: choose another folder")

    def _save_plot(self, file: Path) -> None:
        picture = io.BytesIO()
        self.plot().savefig(picture, format=file.suffix[1:])
        storage.write(file, picture.getvalue())

    def _stamped(self, row: Row) -> Row:
        """A row keeps its own columns: a setting of the same name becomes `run_NAME`."""
        return row | {f"run_{k}" if k in row else k: value for k, value in self._stamp().items()}

    def _stamp(self) -> Row:
        """What a CSV file's rows carry, so that they can be pooled with those of other runs."""
        settings = {key: value for key, value in self.about["settings"].items() if key != "edition"}
        return {
            "run_seed": self.about["seed"],
            **settings,
            "edition": self.about["settings"]["edition"]["name"],
            "pandaspin": self.about["versions"]["pandaspin"],
        }


class PaperReport(Report):
    """Results that are also saved for a paper: the tables as LaTeX, and the plot as PDF."""

    @classmethod
    def files(cls) -> list[str]:
        """As for the other reports, and `table.tex` and `plot.pdf`."""
        return [*super().files(), "table.tex", "plot.pdf"]

    def save(self, folder: FilePath) -> None:
        """As the other reports, and for a paper `table.tex` and `plot.pdf`."""
        super().save(folder)
        tables = (latex_table(section.rows) for section in self._sections() if section.for_paper)
        storage.write(Path(folder, "table.tex"), "\n".join(tables))
        self._save_plot(Path(folder, "plot.pdf"))


def _kind_in(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes())["kind"]
    except (OSError, ValueError, LookupError, TypeError):
        return None


def _written(row: Row) -> Row:
    return {key: v._asdict() if isinstance(v, Estimate) else v for key, v in row.items()}


def _read(row: Row) -> Row:
    return {key: Estimate(**v) if isinstance(v, dict) else v for key, v in row.items()}
