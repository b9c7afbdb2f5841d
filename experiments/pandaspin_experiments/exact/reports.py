"""The results of `solve` and of `exploit_exactly`."""

from typing import TYPE_CHECKING, Any, Self

from ..reporting.reports import Report, Row, Section
from .temperatures import AS_IT_PLAYS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PLACES = ("starter", "second", "third", "fourth", "fifth")


class Solution(Report):
    """A solved game: its size, its value, and how CFR+ converged. Printing it shows the tables."""

    kind = "solve"
    table_names = ("parts", "curve")

    @property
    def value(self) -> float:
        """The starter's: under best play with two seats, or else under the policy found."""
        return float(self.about["value"])

    def as_data(self) -> dict[str, Any]:
        """The content of `results.json`, which also has the value at its top level."""
        return {"value": self.value} | super().as_data()

    def plot(self) -> "Figure":
        """The exploitability of each part, as CFR+ went on."""
        from ..reporting import plots

        figure, (axes,) = plots.panels(1, 3.2)
        for number, part in enumerate(self.tables["parts"]):
            rows = [row for row in self.tables["curve"] if row["part"] == number]
            points = [(row["iterations"], max(row["exploitability"], 1e-9)) for row in rows]
            axes.loglog(*zip(*points, strict=True), ".-", markersize=3, label=_part_name(part))
        axes.set(xlabel="iterations of CFR+", ylabel="exploitability")
        axes.minorticks_off()
        if len(self.tables["parts"]) <= len(plots.COLOURS):
            axes.legend(fontsize=8, frameon=False)
        return figure

    def _sections(self) -> list[Section]:
        about, players = self.about, self.about["settings"]["players"]
        left = about["exploitability"]
        found = (
            f"The starter's value is {self.value:z.5f}, to within {left:.2g}."
            if players == 2
            else f"With {players} players, CFR+ has no guarantee of reaching an equilibrium. It "
            f"reached a NashConv of {players * left:.2g}, and under that policy the starter "
            f"expects {self.value:z.5f}."
        )
        title = (
            f"{_game_name(about)}: {about['information_states']:,} information states, "
            f"{about['nodes']:,} nodes. {found} {_units(about)}"
        )
        heading = ["mandate and panda", "information states", "value", "iterations"]
        rows = [[*heading, "exploitability", "purified"]]
        for part in self.tables["parts"]:
            counts = (f"{part['information_states']:,}", f"{part['value']:z.5f}")
            rest = (part["iterations"], f"{part['exploitability']:.2g}", f"{part['purified']:z.3f}")
            rows.append([_part_name(part), *counts, *map(str, rest)])
        return [Section(title, rows)]


class ExactExploits(Report):
    """Agents' exact exploitability. Printing it shows the table."""

    kind = "exploit-exact"
    format = 2
    table_names = ("exploitability",)

    @property
    def exploitability(self) -> dict[str, float]:
        """By agent."""
        return {row["agent"]: row["exploitability"] for row in self.tables["exploitability"]}

    def plot(self) -> "Figure":
        """A bar for each agent."""
        from ..reporting import plots

        found = self.exploitability
        figure, (axes,) = plots.panels(1, 1.2 + 0.42 * len(found))
        axes.barh(range(len(found)), list(found.values()), 0.6, color=plots.COLOURS[0])
        axes.set_yticks(range(len(found)), [plots.label(name) for name in found])
        axes.set(xlim=(0, 1), ylim=(len(found) - 0.5, -0.5))
        axes.set_title("Exact exploitability", fontsize=10)
        return figure

    def _sections(self) -> list[Section]:
        about, players = self.about, self.about["settings"]["players"]
        if players == 2:
            what = f"what an exact best response expects. {_units(about)} The exploitability is "
            what += "the mean of the two seats, which is half of NashConv."
            columns = {"as_starter": "response starts", "as_second": "agent starts"}
        else:
            what = f"what each seat gains by an exact best response. {_units(about)} NashConv is "
            what += "their sum, and the exploitability their mean."
            columns = {"nash_conv": "NashConv"} | {f"gain_as_{p}": p for p in PLACES[:players]}
        if draws := about["draws"]:
            what += f" Probabilities were estimated from {draws:,} draws, so it is not exact."
        columns = {"exploitability": "exploitability"} | columns
        rows = [
            [row["agent"], row["measured"], *(f"{row[name]:z.6f}" for name in columns)]
            for row in self.tables["exploitability"]
        ]
        heading = ["agent", "measured", *columns.values()]
        return [Section(f"{_game_name(about)}: {what}", [heading, *rows])]

    def _upgraded(self, stored_format: int) -> Self:
        rows = [row | {"measured": AS_IT_PLAYS} for row in self.tables["exploitability"]]
        return type(self)(self.about, {"exploitability": rows})


def _units(about: dict[str, Any]) -> str:
    others = about["settings"]["players"] - 1
    return f"A win is 1 and a loss is -1{f'/{others}' if others > 1 else ''}."


def _game_name(about: dict[str, Any]) -> str:
    return about["task"] or f"One round of {about['settings']['edition']['name']}"


def _part_name(part: Row) -> str:
    return f"{part['part_mandate'] or 'no mandate'}, {part['part_panda']}"
