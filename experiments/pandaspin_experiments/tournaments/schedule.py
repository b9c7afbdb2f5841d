"""A tournament as a list of jobs, and the gathering of their results."""

import base64
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pandaspin_env import SettingError
from pandaspin_env.formats.arguments import as_seed, whole
from pandaspin_env.typing import Array, FilePath

from .. import storage
from ..jobs.runner import Job, Run, job_seeds, parts
from ..reporting.reports import Row, as_csv, as_data, checked, versions
from .entrants import Entrant, enter_all
from .matches import NOBODY, AgentError, deal_seeds
from .report import Tournament
from .standings import Outcomes
from .tables import play_table, seating, tables_of

FEWEST_DEALS = 2  # an interval needs two
MOST_DEALS = 1_000_000


def tournament(
    agents: Iterable[Any] | Mapping[str, Any],
    deals: int = 500,
    seed: int = 0,
    *,
    players: int = 2,
    alone: bool = False,
    out: FilePath | None = None,
    records: bool = False,
    deals_per_job: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    **settings: Any,
) -> Tournament:
    """Rate agents: names for `make`, or classes or objects with `act`, in a list or by name.

    Every table plays each deal once for each turn of its agents through the seats. With `alone`,
    the first agent faces a table of copies of each of the others. The settings are `BatchEnv`'s.

    The folder `out` keeps finished jobs and gets the results, with the games if `records` is set.
    Jobs run in `workers` processes, by default one a core, or on the Dask cluster at `scheduler`.
    An agent that raises or plays an illegal move stops the tournament with an `AgentError`.
    """
    settings = checked({**settings, "players": players})
    deals, seed = whole("deals", deals, FEWEST_DEALS, MOST_DEALS), as_seed(seed)
    if deals_per_job is not None:
        deals_per_job = whole("deals_per_job", deals_per_job, 1)
    if records and out is None:
        raise SettingError("records need a folder to go in: give out")
    run = Run(out, workers, scheduler, progress)
    entrants = enter_all(agents, settings["edition"], run.remote)
    if len(entrants) < 2:
        raise SettingError("a tournament needs at least two agents; the same one may enter twice")

    schedule = Schedule(entrants, deals, seed, bool(alone), settings, deals_per_job)
    with run.claim({"kind": Tournament.kind, **schedule.plan}):
        try:
            run.do(schedule.jobs(records))
        except AgentError as error:
            error.results = schedule.gather(run.results, run.out)
            raise
        report = schedule.gather(run.results, run.out)
    assert report is not None
    return report


class Schedule:
    """Which table plays which deals in each job."""

    def __init__(
        self,
        entrants: list[Entrant],
        deals: int,
        seed: int,
        alone: bool,
        settings: dict[str, Any],
        deals_per_job: int | None,
    ) -> None:
        self.entrants, self.seed, self.settings = entrants, seed, settings
        self.names = [entrant.name for entrant in entrants]
        self.plan = {
            "agents": self.names,
            "seed": seed,
            "alone": alone,
            "settings": as_data(settings),
        }
        self.seeds = deal_seeds(seed, deals)
        self.tables = tables_of(len(entrants), settings["players"], alone)
        self.seats = np.stack([seating(table, deals) for table in self.tables], axis=1)
        self.sizes = [
            deals_per_job or min(entrants[agent].deals_per_job for agent in table)
            for table in self.tables
        ]
        # Early deals go first at every table, so that a run which is cut short has whole deals.
        self.slots = sorted(
            ((table, part) for table, size in enumerate(self.sizes) for part in parts(deals, size)),
            key=lambda slot: slot[1].start,
        )

    def jobs(self, records: bool) -> list[Job]:
        jobs = []
        for table, part in self.slots:
            present = np.unique(self.tables[table])
            entrants = [self.entrants[agent] for agent in present]
            seats = present.searchsorted(self.seats[part, table])
            seeds = job_seeds(self.seed, (table, part.start), len(entrants))
            inputs = {
                "table": self.tables[table],
                "agents": [entrant.fingerprint for entrant in entrants],
                "deals": [part.start, part.stop],
                "records": records,
            }
            work = partial(
                play_table, entrants, seeds, seats, self.seeds[part], self.settings, records
            )
            jobs.append(Job(inputs, work))
        return jobs

    def gather(self, results: Mapping[int, Any], out: Path | None) -> Tournament | None:
        """The report on the deals that every table has finished. It is saved with the games."""
        winners, scores = np.full(self.seats.shape[:3], NOBODY), np.zeros(self.seats.shape, int)
        played = np.zeros(self.seats.shape[:2], bool)
        effort = np.zeros((len(self.names), 3))
        for index, result in results.items():
            table, part = self.slots[index]
            played[part, table] = True
            winners[part, table] = np.reshape(result["winners"], winners[part, table].shape)
            scores[part, table] = np.reshape(result["scores"], scores[part, table].shape)
            spent = [result[key] for key in ("seconds", "moves", "decisions")]
            effort[np.unique(self.tables[table])] += np.transpose(spent)

        report, whole_deals = None, played.all(axis=1)
        if whole_deals.sum() >= FEWEST_DEALS:
            won = winners[..., None] == np.arange(self.settings["players"])
            arrays = (array[whole_deals] for array in (self.seats, won, scores))
            report = self._report(Outcomes(self.names, *arrays), effort)
        if out and report:
            report.save(out)
        if out and results:
            storage.write(out / "games.csv", as_csv(self._games(played, winners, scores)))
            # Gzip files may simply be joined.
            packs = [results[index].get("records", "") for index in sorted(results)]
            if any(packs):
                storage.write(out / "games.jsonl.gz", b"".join(map(base64.b64decode, packs)))
        return report

    def _report(self, outcomes: Outcomes, effort: Array) -> Tournament:
        standings = outcomes.standings(self.seed)
        for row, (seconds, moves, decisions) in zip(standings, effort.tolist(), strict=True):
            row["ms_per_move"] = 1000 * seconds / moves if moves else None
            row["ms_per_decision"] = 1000 * seconds / decisions if decisions else None
        about = {
            **self.plan,
            "deals": len(outcomes.won),
            "games": outcomes.won[..., 0].size,
            "truncated_games": int((~outcomes.won.any(axis=-1)).sum()),
            "duplicate_saving": outcomes.saving(),
            "deals_per_job": self.sizes,
            "versions": versions("choix"),
        }
        tables = {
            "standings": sorted(standings, key=lambda row: -row["rating"].mean),
            "head_to_head": outcomes.head_to_head(),
            "tables": outcomes.by_table(),
        }
        return Tournament(about, tables)

    def _games(self, played: Array, winners: Array, scores: Array) -> list[Row]:
        return [
            {
                "deal": deal,
                "seed": int(self.seeds[deal]),
                "table": table,
                **{f"agent_{seat}": self.names[agent] for seat, agent in enumerate(seated)},
                **{f"score_{seat}": n for seat, n in enumerate(scores[deal, table, turn].tolist())},
                "winner": None if winner == NOBODY else winner,
            }
            for deal, table in np.argwhere(played).tolist()
            for turn, (seated, winner) in enumerate(
                zip(self.seats[deal, table].tolist(), winners[deal, table].tolist(), strict=True)
            )
        ]
