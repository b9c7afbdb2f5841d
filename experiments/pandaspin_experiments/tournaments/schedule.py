"""A tournament as a list of jobs."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np

from pandaspin_env import SettingError
from pandaspin_env.formats.arguments import as_seed, whole
from pandaspin_env.typing import FilePath

from ..errors import AgentError
from ..jobs.runner import Job, JobRunner, job_seeds, parts
from ..reporting.provenance import as_data, checked
from .entrants import Entrant, enter_all, opaque_names
from .matches import deal_seeds
from .report import RECORDS, Tournament
from .scorebook import FEWEST_DEALS, Scorebook
from .tables import play_table, seating, tables_of

MOST_DEALS = 1_000_000


def tournament(
    agents: Iterable[Any] | Mapping[str, Any],
    deals: int = 500,
    seed: int = 0,
    *,
    players: int = 2,
    alone: bool = False,
    every_table: bool = False,
    out: FilePath | None = None,
    records: bool = False,
    rounds: bool = False,
    deals_per_job: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    fresh: bool = False,
    **settings: Any,
) -> Tournament:
    """Rate agents against each other on duplicate deals.

    Every table plays each deal once for each turn of its agents through the seats.

    Args:
        agents: Two or more, in a list or in a dict by name. Each is a name for `make`, or a class
            or an object with `act`.
        deals: How many deals each table plays.
        seed: Decides the deals and the agents' random choices.
        players: Seats at a table, 2 to 5.
        alone: The first agent plays alone against a table of copies of each of the others.
        every_table: Also seat the agents unevenly, as in A A B, which `payoff_tables` needs.
        out: A folder for the results. It also keeps finished jobs, so a rerun does only the rest.
        records: Also write every game's record there. A rerun there then does so too.
        rounds: Also describe every round, for `to_frame("rounds")` and `rounds.csv`.
        deals_per_job: By default 125, or 25 with your own class, or 5 with a built-in search.
        workers: How many processes to use. By default, one for each core.
        scheduler: The address of a Dask scheduler, to use its workers instead.
        progress: Show a progress bar.
        fresh: Use none of the jobs kept in `out`.
        **settings: As for `BatchEnv`. With `on_illegal="lose"`, an illegal move forfeits its game.
            `history` and `reward` change nothing: each agent gets the history that it asks for.

    Returns:
        The results.

    Raises:
        AgentError: An agent raised an exception, or played an illegal move.
        SettingError: An argument is not allowed, or `out` holds something else.

    Example:
        >>> results = tournament(["random", "greedy"], deals=10, workers=1)
        >>> list(results.standings)
        ['greedy', 'random']
    """
    settings = checked({**settings, "players": players})
    deals, seed = whole("deals", deals, FEWEST_DEALS, MOST_DEALS), as_seed(seed)
    if deals_per_job is not None:
        deals_per_job = whole("deals_per_job", deals_per_job, 1)
    if records and out is None:
        raise SettingError("records need a folder to go in: give out")
    if alone and every_table:
        raise SettingError("alone and every_table each choose the tables, so leave one out")
    runner = JobRunner(out, workers, scheduler, progress, fresh)
    entrants = enter_all(agents, settings["edition"], runner.remote)
    if len(entrants) < 2:
        raise SettingError("a tournament needs at least two agents; the same one may enter twice")

    pairings = Pairings(entrants, deals, seed, bool(alone), settings, deals_per_job, every_table)
    with runner.claim({"kind": Tournament.kind, **pairings.plan}, Tournament.files()):
        records = records or bool(runner.out and (runner.out / RECORDS).exists())
        rounds = rounds or bool(runner.out and (runner.out / "rounds.csv").exists())
        try:
            runner.do(pairings.jobs(records, rounds))
        except AgentError as error:
            error.results = pairings.scorebook(runner.results).publish(runner.out)
            raise
        report = pairings.scorebook(runner.results).publish(runner.out)
    assert report is not None
    return report


class Pairings:
    """Which table plays which deals in each job."""

    def __init__(
        self,
        entrants: list[Entrant],
        deals: int,
        seed: int,
        alone: bool,
        settings: dict[str, Any],
        deals_per_job: int | None,
        every_table: bool = False,
    ) -> None:
        self.entrants, self.seed, self.settings = entrants, seed, settings
        self.plan = {
            "agents": [entrant.name for entrant in entrants],
            "seed": seed,
            "alone": alone,
            "every_table": every_table or None,  # as in a plan from before there was the choice
            "settings": as_data(settings),
        }
        self.seeds = deal_seeds(seed, deals)
        self.tables = tables_of(len(entrants), settings["players"], alone, every_table)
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

    def jobs(self, records: bool = False, rounds: bool = False) -> list[Job]:
        """The jobs, in the order of `slots`."""
        jobs = []
        for table, part in self.slots:
            present = np.unique(self.tables[table])
            entrants = [self.entrants[agent] for agent in present]
            seats = present.searchsorted(self.seats[part, table])
            seeds = job_seeds(self.seed, (table, part.start), len(entrants))
            inputs = {
                "table": self.tables[table],
                "agents": [[entrant.name, entrant.fingerprint] for entrant in entrants],
                "deals": [part.start, part.stop],
                "records": records,
                "rounds": rounds,
            }
            work = partial(
                play_table, entrants, seeds, seats, self.seeds[part], self.settings, records, rounds
            )
            jobs.append(Job(inputs, work, opaque_names(*entrants)))
        return jobs

    def scorebook(self, results: Mapping[int, Any]) -> Scorebook:
        """The games of the jobs that have finished, from their results by place."""
        book = Scorebook(self.plan | {"deals_per_job": self.sizes}, self.seats, self.seeds)
        for index in sorted(results):
            book.add(*self.slots[index], results[index])
        return book
