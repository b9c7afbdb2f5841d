"""A tournament's finished games, and the report and files that are made from them."""

import base64
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from pandaspin_env.typing import Array

from ..reporting.csv_files import as_csv
from ..reporting.provenance import versions
from ..reporting.reports import Row
from .matches import NOBODY
from .report import RECORDS, Details, Tournament, save_details
from .standings import Outcomes

FEWEST_DEALS = 2  # an interval needs two
Place = tuple[int, int, int]
"""A game's deal, table and turn of the table."""


class Scorebook:
    """Gathers the results of `play_table`.

    Args:
        about: The tournament's plan.
        seats: Who sits where, by deal, table, turn of the table and seat.
        seeds: Each deal's seed.
    """

    def __init__(self, about: Mapping[str, Any], seats: Array, seeds: Array) -> None:
        self._about, self._names, self._seats, self._seeds = about, about["agents"], seats, seeds
        self._played = np.zeros(seats.shape[:2], bool)
        self._winners, self._forfeits = np.full((2, *seats.shape[:3]), NOBODY)
        self._scores = np.zeros(seats.shape, int)
        self._effort = np.zeros((len(self._names), 3))
        self._tallies = [Counter[str]() for _ in self._names]
        self._records: dict[tuple[int, int], bytes] = {}
        self._openings, self._rounds = dict[int, Row](), dict[Place, list[Row]]()

    def add(self, table: int, deals: range, result: Mapping[str, Any]) -> None:
        """Enter one job's games."""
        self._played[deals, table] = True
        arrays = {"winners": self._winners, "forfeits": self._forfeits, "scores": self._scores}
        for key, array in arrays.items():
            array[deals, table] = np.reshape(result[key], (len(deals), *array.shape[2:]))
        present = np.unique(self._seats[0, table])
        self._effort[present] += result["effort"]
        for agent, tallies in zip(present, result["tallies"], strict=True):
            self._tallies[agent].update(tallies)
        self._openings.update(zip(deals, result["openings"], strict=True))
        if "rounds" in result:
            places = product(deals, [table], range(self._seats.shape[2]))
            self._rounds.update(zip(places, result["rounds"], strict=True))
        if "records" in result:
            parts = map(base64.b64decode, result["records"])
            self._records.update(zip(product(deals, [table]), parts, strict=True))

    def publish(self, out: Path | None) -> Tournament | None:
        """The report, if there are enough deals for one. It is saved in `out`, with the games."""
        report = self.report()
        if out is None:
            return report
        if report:
            report.save(out)
        else:
            save_details(out, self._details)
        return report

    def report(self) -> Tournament | None:
        """The results of the deals that every table has finished, if there are enough."""
        finished, seat = self._played.all(axis=1), np.arange(self._seats.shape[-1])
        if finished.sum() < FEWEST_DEALS:
            return None
        won, forfeited = (each[..., None] == seat for each in (self._winners, self._forfeits))
        arrays = (array[finished] for array in (self._seats, won, self._scores, forfeited))
        outcomes = Outcomes(self._names, *arrays)
        standings, tallies = outcomes.standings(self._about["seed"]), []
        for row, effort, own in zip(standings, self._effort.tolist(), self._tallies, strict=True):
            seconds, moves, decisions = effort
            row["ms_per_move"] = 1000 * seconds / moves if moves else None
            row["ms_per_decision"] = 1000 * seconds / decisions if decisions else None
            tallies += [
                {"agent": row["agent"], "incident": incident, "count": count}
                for incident, count in sorted({**own, "forfeits": row["forfeits"]}.items())
                if count
            ]
        about = {
            **self._about,
            "deals": len(outcomes.won),
            "games": outcomes.won[..., 0].size,
            "truncated_games": int((~outcomes.won.any(axis=-1)).sum()),
            "duplicate_saving": outcomes.saving(),
            "versions": versions("choix"),
        }
        tables = {
            "standings": sorted(standings, key=lambda row: -row["rating"].mean),
            "head_to_head": outcomes.head_to_head(),
            "tables": outcomes.by_table(),
            "seatings": outcomes.by_seating(),
        }
        return Tournament(about, tables | ({"tallies": tallies} if tallies else {}), self._details)

    @property
    def _details(self) -> Details:
        files = {"games.csv": lambda: _csv(self._games())}
        if self._rounds:
            files["rounds.csv"] = lambda: _csv(self._round_rows())
        if self._records:  # in the order of games.csv. gzip files may simply be joined.
            files[RECORDS] = lambda: b"".join(part for _, part in sorted(self._records.items()))
        return files

    def _games(self) -> list[Row]:
        rows = []
        for place, row in self._each_game():
            row |= self._openings[place[0]]
            if rounds := self._rounds.get(place):
                row["mandates"] = [each["mandate"] for each in rounds if each["mandate"]]
            row |= {f"score_{seat}": n for seat, n in enumerate(self._scores[place].tolist())}
            ends = {"winner": self._winners[place], "forfeit": self._forfeits[place]}
            rows.append(row | {key: None if n == NOBODY else int(n) for key, n in ends.items()})
        return rows

    def _round_rows(self) -> list[Row]:
        return [row | each for place, row in self._each_game() for each in self._rounds[place]]

    def _each_game(self) -> Iterator[tuple[Place, Row]]:
        """With the columns that tell which game it is."""
        for deal, table in np.argwhere(self._played).tolist():
            for turn, seated in enumerate(self._seats[deal, table].tolist()):
                row = {"deal": deal, "seed": int(self._seeds[deal]), "table": table, "turn": turn}
                names = {f"agent_{seat}": self._names[agent] for seat, agent in enumerate(seated)}
                yield (deal, table, turn), row | names


def _csv(rows: list[Row]) -> bytes:
    return as_csv(rows).encode(errors="backslashreplace") if rows else b""
