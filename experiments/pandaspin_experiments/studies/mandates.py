"""What each mandate, the variant, the first seat and each suit are worth, in one agent's play."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from pandaspin_env import Edition
from pandaspin_env.constants import ANIMAL_NAMES, SUITS, Observation
from pandaspin_env.formats.arguments import as_seed, choice, whole
from pandaspin_env.formats.names import KIND_NAMES, SUIT_NAMES
from pandaspin_env.typing import Array, FilePath

from ..jobs.runner import BEHAVIOUR, Job, JobRunner, job_seeds, parts
from ..reporting.estimates import Estimate, bounded_mean, mean, ratio
from ..reporting.provenance import as_data, checked, versions
from ..reporting.reports import Row
from ..tournaments.entrants import Entrant, enter, opaque_names
from ..tournaments.matches import NOBODY, Match, deal_seeds, duplicate
from ..tournaments.schedule import MOST_DEALS
from ..tournaments.scorebook import FEWEST_DEALS
from .barred import Barred
from .mandates_report import ALL, VARIANT, MandateStudy

AGENT, DEALS = "master", 500  # it reads the cards and the mandate, in any edition
OPENINGS = "openings"
OPENING_DEALS = 8  # times the deals of a mandate: these games cannot be played in duplicate
_TURNS = (*KIND_NAMES, "pass", "play")  # how a turn's notation begins
Columns = Mapping[str, Array]
"""Measurements by name, each with a row for each deal."""


def study_mandates(
    agent: Any = AGENT,
    deals: int = DEALS,
    seed: int = 0,
    *,
    players: int = 2,
    mandate: str | Sequence[str] | None = None,
    suits: Sequence[str] | None = None,
    panda: str | None = None,
    edition: Edition | FilePath | None = None,
    out: FilePath | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    fresh: bool = False,
) -> MandateStudy:
    """Measure what the mandates, the variant, the first seat and the suits are worth.

    Each deal is a whole game under one mandate. It is played freely, and then with each seat in
    turn barred from the ability.

    Args:
        agent: The agent in every seat: a name for `make`, or a class or an object with `act`.
        deals: How many deals each mandate gets.
        seed: Decides the deals and the agent's random choices.
        players: As for `Game`, as are `suits`, `panda` and `edition`.
        mandate: The animals to study. By default, all twelve.
        out: As for `tournament`, as are `workers`, `scheduler`, `progress` and `fresh`.

    Returns:
        The results.

    Raises:
        SettingError: An argument is not allowed, or `out` holds something else.
        AgentError: The agent raised an exception, or played an illegal move.
    """
    deck = {"mandate": mandate, "suits": suits, "panda": panda}
    settings = checked({"players": players, **deck, "edition": edition})
    deals, seed = whole("deals", deals, FEWEST_DEALS, MOST_DEALS), as_seed(seed)
    runner = JobRunner(out, workers, scheduler, progress, fresh)
    entrant = enter(agent, settings["edition"], runner.remote)
    asked = [mandate] if isinstance(mandate, str) else mandate or ANIMAL_NAMES
    animals = [
        ANIMAL_NAMES[place] for place in sorted(choice("mandate", a, ANIMAL_NAMES) for a in asked)
    ]
    cases = {animal: settings | {"mandate": animal} for animal in animals}
    cases |= {ALL: settings, VARIANT: settings | {"variant": True}, OPENINGS: settings}

    jobs, seeds = [], deal_seeds(seed, deals * OPENING_DEALS)
    for place, (case, rules) in enumerate(cases.items()):
        play, times = (_openings, OPENING_DEALS) if case == OPENINGS else (_bar_each_seat, 1)
        for part in parts(deals * times, entrant.deals_per_job * times):
            inputs = {"case": case, "agent": entrant.fingerprint, "deals": [part.start, part.stop]}
            (own_seed,) = job_seeds(seed, (place, part.start), 1)
            work = partial(play, entrant, own_seed, seeds[part], rules)
            jobs.append(Job(inputs, work, opaque_names(entrant)))

    plan = {"agent": entrant.name, "seed": seed, "settings": as_data(settings)}
    with runner.claim({"kind": MandateStudy.kind, **plan}, MandateStudy.files()):
        found = _by_case(jobs, runner.do(jobs))
        forfeits = sum(int(columns["forfeits"].sum()) for columns in found.values())
        openings = found.pop(OPENINGS)
        abilities = settings["edition"].to_dict()["animals"]
        tables: dict[str, list[Row]] = {
            "mandates": [
                {"mandate": case, "ability": abilities.get(case, {}).get("ability")}
                | {"variant": case == VARIANT}
                | _mandate_row(columns, settings["players"])
                for case, columns in found.items()
            ],
            "first_seat": [
                {"win_rate": bounded_mean(openings["won"]), "first_round": mean(openings["lead"])}
            ],
            "suits": _suit_rows(openings),
        }
        about = {"deals": deals, "opening_deals": len(seeds), "forfeits": forfeits}
        report = MandateStudy(plan | about | {"versions": versions()}, tables)
        if runner.out:
            report.save(runner.out)
    return report


def _bar_each_seat(
    entrant: Entrant, seed: int, seeds: Array, settings: dict[str, Any]
) -> dict[str, Any]:
    agent, players = entrant.agent(seed, settings["edition"]), settings["players"]
    barred = Barred(agent, "variant" if settings.get("variant") else "abilities")
    seating, game_seeds = duplicate([1] + [0] * (players - 1), seeds)
    match = Match([agent, barred], seating, game_seeds, [entrant.name] * 2, **settings).play()
    rows, seats = np.nonzero(seating)
    found = {
        "won": (match.winners == seats).reshape(-1, players).mean(axis=1).tolist(),
        "lead": _leads(match.scores)[rows, seats].reshape(-1, players).mean(axis=1).tolist(),
    }

    free = _self_play(entrant, seed, seeds, settings).play()
    counts = defaultdict(list, forfeits=[_forfeits(match, free)])
    for row in range(len(seeds)):
        rounds = free.game(row).record()["rounds"]
        moves = [move for round_ in rounds for move in round_["moves"]]
        counts["rounds"].append(len(rounds))
        counts["turns"].append(sum(move.startswith(_TURNS) for move in moves))
        counts["activated"].append(moves.count("activate"))
        counts["offered"].append(moves.count("offer"))
        counts["as_symbols"].append(sum("=" in move for move in moves))
    return found | counts | {BEHAVIOUR: {"barred": match.trace(), "free": free.trace()}}


def _openings(
    entrant: Entrant, seed: int, seeds: Array, settings: dict[str, Any]
) -> dict[str, Any]:
    """How the first seat fares, and how the first round goes with the suits that were dealt."""
    match, players = _self_play(entrant, seed, seeds, settings), settings["players"]
    seen = np.stack([match.observe(seat) for seat in range(players)], axis=1)
    hands = seen[..., Observation.place("hand_white")].reshape(len(seeds), players, SUITS, -1)
    held, in_play = hands.sum(axis=-1), seen[..., Observation.place("suits")]
    surplus = held - in_play * held.sum(axis=-1, keepdims=True) / in_play.sum(
        axis=-1, keepdims=True
    )
    starters = seen[:, 0, Observation.place("starter")].argmax(axis=1)

    leads = _leads(match.play().first_round_scores)
    return {
        "won": (match.winners == starters).tolist(),
        "forfeits": [_forfeits(match)],
        "lead": leads[np.arange(len(seeds)), starters].tolist(),
        # The two sums of a least-squares slope, of a seat's lead on its surplus of a suit.
        "products": (surplus * leads[..., None]).sum(axis=1).round(6).tolist(),
        "squares": (surplus**2).sum(axis=1).round(6).tolist(),
        BEHAVIOUR: {"games": match.trace()},
    }


def _self_play(entrant: Entrant, seed: int, seeds: Array, settings: dict[str, Any]) -> Match:
    agent = entrant.agent(seed, settings["edition"])
    seating = np.zeros((len(seeds), settings["players"]), int)
    return Match([agent], seating, seeds, [entrant.name], **settings)


def _forfeits(*matches: Match) -> int:
    return sum(int((match.forfeits != NOBODY).sum()) for match in matches)


def _leads(scores: Array) -> Array:
    """Each seat's points, less the mean of the others'."""
    players = scores.shape[-1]
    return (scores * players - scores.sum(axis=-1, keepdims=True)) / (players - 1)


def _by_case(jobs: Sequence[Job], results: Sequence[Any]) -> dict[str, Columns]:
    found: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for job, result in zip(jobs, results, strict=True):
        for name, values in result.items():
            if name != BEHAVIOUR:
                found[job.inputs["case"]][name] += values
    return {
        case: {name: np.array(values) for name, values in columns.items()}
        for case, columns in found.items()
    }


def _mandate_row(columns: Columns, players: int) -> Row:
    # Without the bar, the seats of a deal win 1 / players of its games and lead by 0 on average.
    won, even = bounded_mean(columns["won"]), 1 / players
    counted = ("activated", "offered", "as_symbols", "turns")
    return {
        "worth": Estimate(even - won.mean, even - won.high, even - won.low),
        "points": mean(-columns["lead"]),
        **{name: ratio(columns[name], columns["rounds"]) for name in counted},
        "rounds": mean(columns["rounds"]),
    }


def _suit_rows(openings: Columns) -> list[Row]:
    products, squares = openings["products"].T, openings["squares"].T
    return [
        {"suit": name, "worth": ratio(products[suit], squares[suit])}
        for suit, name in enumerate(SUIT_NAMES)
        if squares[suit].any()
    ]
