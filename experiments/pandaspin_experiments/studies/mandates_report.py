"""The mandate study's results, as tables and as a picture."""

from typing import TYPE_CHECKING

from ..reporting.reports import Report, Row, Section

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ALL, VARIANT = "all", "variant"
DECISIVE = 0.5  # of an even share of the wins


class MandateStudy(Report):
    """What the mandates do to play. Printing it shows the tables."""

    kind = "study mandates"
    table_names = ("mandates", "first_seat", "suits")

    @property
    def mandates(self) -> dict[str, Row]:
        """By animal, then `all` for the whole mandate deck and `variant` for the variant."""
        return {row["mandate"]: row for row in self.tables["mandates"]}

    def plot(self) -> "Figure":
        """The worth and use of each mandate and suit, as a matplotlib figure."""
        from ..reporting import plots

        rows = [*self._ranked, self.mandates[ALL], self.mandates[VARIANT]]
        names, suits = list(map(_name, rows)), self.tables["suits"]
        figure, (worth, uses, turns, by_suit) = plots.panels(4, 1.6 + 0.27 * len(rows))
        plots.intervals(worth, "Win rate lost when barred", names, [r["worth"] for r in rows], 0)
        worth.xaxis.set_major_formatter(plots.percent())
        plots.intervals(turns, "Turns a round", [""] * len(rows), [r["turns"] for r in rows], None)

        left = [0.0] * len(rows)
        for use, colour in zip(("activated", "offered", "as_symbols"), plots.COLOURS, strict=False):
            counts = [row[use].mean for row in rows]
            uses.barh(
                range(len(rows)), counts, 0.6, left, color=colour, label=use.replace("_", " ")
            )
            left = [start + count for start, count in zip(left, counts, strict=True)]
        uses.set(yticks=range(len(rows)), yticklabels=[], ylim=worth.get_ylim())
        uses.set_title("Uses a round, by all seats", fontsize=10)
        uses.legend(
            loc="upper center", bbox_to_anchor=(0.5, -0.07), ncols=3, frameon=False, fontsize=8
        )

        title = "First-round points for a card of a suit"
        plots.intervals(by_suit, title, [r["suit"] for r in suits], [r["worth"] for r in suits], 0)
        figure.suptitle(plots.label(f"{self._scope}; 95% intervals", 120), fontsize=10)
        return figure

    def _sections(self) -> list[Section]:
        everything, variant = self.mandates[ALL], self.mandates[VARIANT]
        formats = {"activated": ".2f", "offered": ".2f", "turns": ".1f"}
        rows = [
            [_name(row), f"{row['worth']:z.1%}", f"{row['points']:z.2f}"]
            + [format(row[count].mean, spec) for count, spec in formats.items()]
            for row in (*self._ranked, everything, variant)
        ]
        title = (
            f"{self._scope}. Worth is what a barred seat loses in a game, with its 95% interval. "
            "The counts are for a round, over all seats."
        )
        if forfeits := self.about.get("forfeits"):
            title += f" The agent forfeited {forfeits:,} games, which count as they stood."
        useless = [_name(row) for row in self._ranked if row["worth"].low <= 0]
        decisive = [_name(row) for row in self._ranked if row["worth"].low > DECISIVE * self._even]
        (first,) = self.tables["first_seat"]
        suits = [[row["suit"], f"{row['worth']:+z.3f}"] for row in self.tables["suits"]]
        return [
            Section(title, [["mandate", "worth in win rate", "worth in points", *formats], *rows]),
            Section(f"Not shown to be worth anything: {', '.join(useless) or 'none'}."),
            Section(f"Decisive, costing over half a seat's wins: {', '.join(decisive) or 'none'}."),
            Section(
                f"With the variant, {variant['as_symbols']:.2f} turns a round play heralds as "
                f"symbols. A game lasts {variant['rounds']:.2f} rounds, "
                f"against {everything['rounds']:.2f} without it."
            ),
            Section(
                f"The first seat wins {first['win_rate']:.1%} of {self.about['opening_deals']:,} "
                f"games, where {self._even:.0%} is even. After the first round it leads by "
                f"{first['first_round']:z.2f} points."
            ),
            Section(
                "Points gained in the first round for a card of a suit, in place of another",
                [["suit", "points a card"], *suits],
            ),
        ]

    @property
    def _ranked(self) -> list[Row]:
        animals = (row for row in self.tables["mandates"] if row["ability"])
        return sorted(animals, key=lambda row: -row["worth"].mean)

    @property
    def _even(self) -> float:
        return 1 / self.about["settings"]["players"]

    @property
    def _scope(self) -> str:
        about, players = self.about, self.about["settings"]["players"]
        return f"{players} seats of {about['agent']}, {about['deals']:,} deals for each mandate"


def _name(row: Row) -> str:
    names = {ALL: "all, shuffled", VARIANT: "the variant"}
    return names.get(row["mandate"], f"{row['mandate']} ({row['ability']})")
