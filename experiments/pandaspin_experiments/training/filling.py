"""Choosing a value for each option that was left out, and refusing those that would be ignored."""

from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any

from pandaspin_agents.neural.checkpoints import Checkpoint, architecture_of
from pandaspin_agents.neural.critic import HoldingCritic, SeatCritic
from pandaspin_agents.neural.move_network import MoveNetwork
from pandaspin_agents.neural.network import Network
from pandaspin_env import SettingError
from pandaspin_env.constants import OBSERVATION_SIZE
from pandaspin_env.errors import shown, unknown

from ..exact.pockets import POCKETS
from .algorithm import SELF, Algorithm
from .tuned import tuned

if TYPE_CHECKING:
    from .options import TrainOptions

# For a trainer with no defaults of its own, and for every trainer of the network over actions.
PLAIN: dict[str, Any] = {
    "hidden": (256, 256),
    "games": 512,
    "steps": 32,
    "minibatch": 2048,
    "epochs": 2,
    "learning_rate": 1e-3,
    "cooling": 0.5,
    "warmup": 0,
    "points": 0.1,
    "entropy": 0.05,
    "last_entropy": 0.2,
    "gae_lambda": 0.9,
    "critic": "state",
}
ACTIONS_POINTS = 0.5  # the most: that network's small steps are slow to reach large returns
# Not every algorithm reads these.
SPECIFIC: dict[str, Any] = {
    "network": "moves",
    "critic": PLAIN["critic"],
    "ratings": False,
    "entropy": PLAIN["entropy"],
    "gae_lambda": PLAIN["gae_lambda"],
    "lookahead": 0.0,
}
# A small game's round is short, so it gets shorter updates. Its question is what the
# policy converges to, and shaping, lookahead and entropy all move that away from an equilibrium.
SMALL_GAME = {"games": 4096, "steps": 4, "minibatch": 8192, "points": 0.0, "lookahead": 0.0}
SMALL_GAME["last_entropy"] = 0.1
# Good settings depend on the number of updates far more than on their size. So a short run has
# smaller ones, and what is tuned on it suits the full budget.
FULL_BUDGET, MOST_SHRUNK = 2_000_000, 4
LARGE_TABLE = 4  # seats
# A trained policy is spoilt by steps of the size that trained it, and only a long run recovers.
# So the rate is lower, and rises so slowly that a short run never reaches it.
START_RATE, START_WARMUP = 0.25, 4_000_000


def algo_for(start: Checkpoint | None) -> str:
    """The algorithm of a run that names none."""
    if start and start.kind == "action-values":
        return "dmc"
    return "selfplay-ppo" if start and isinstance(start.policy, Network) else "move-ppo"


def with_brackets(options: "TrainOptions", algorithm: Algorithm) -> "TrainOptions":
    """The keywords that came with the algorithm, moved to the fields that they name."""
    shared = {*PLAIN, *SPECIFIC} - algorithm.options.keys()
    moved = {name: value for name, value in algorithm.given.items() if name in shared}
    for name, value in moved.items():
        if (other := getattr(options, name)) not in (None, value):
            raise SettingError(f"{name} is given as both {shown(value)} and {shown(other)}")
    own = {name: value for name, value in algorithm.given.items() if name not in shared}
    for name in sorted(own.keys() - algorithm.options.keys()):
        problem = unknown("option", name, [*algorithm.options, *sorted(shared)])
        raise SettingError(f"{options.algo_name}: {problem}")
    algo = options.algo_name if isinstance(options.algo, str) else algorithm.train
    return replace(options, **moved, algo=algo, algo_options={**options.algo_options, **own})


def fill(options: "TrainOptions", algorithm: Algorithm, start: Checkpoint | None) -> "TrainOptions":
    options = with_brackets(options, algorithm)
    known = {field.name for field in fields(options)}
    given = {name: value for name in known if (value := getattr(options, name)) is not None}
    own = dict(SPECIFIC if algorithm.defaults is None else algorithm.defaults)
    own_small, own_large = own.pop("small_game", {}), own.pop("large_table", {})
    for name in {*own, *own_small, *own_large} - {*PLAIN, *SPECIFIC, "opponents"}:
        raise SettingError(f"@defaults: {unknown('option', name, [*PLAIN, *SPECIFIC])}")
    unread = SPECIFIC.keys() - own.keys() | (set() if "entropy" in own else {"last_entropy"})
    for name in sorted(unread & given.keys()):
        if not asks_nothing(name, given[name]):
            raise SettingError(f"{options.algo_name} does not use {name}, so leave it out")

    values = PLAIN | SPECIFIC | own
    opponents = options.opponents or ((SELF,) if options.task else values.get("opponents", (SELF,)))
    fixed = _fixed_by(start, options, "network" in own) if start else {}
    network = (fixed | given).get("network", values["network"])
    if network == "actions":
        values |= PLAIN | {"ratings": False, "points": min(values["points"], ACTIONS_POINTS)}
    task = options.task and options.task.lower()
    if _is_small(options):
        values |= _shrunk(SMALL_GAME, options.sample_limit) | own_small
    elif task:
        values = _shrunk(values, options.sample_limit)
    found = tuned(task, options.algo_name, network) if task else {}
    values |= {name: found[name] for name in found.keys() - algorithm.options.keys()}
    values |= for_the_table(replace(options, network=network, opponents=opponents), algorithm)
    chosen = {name: found[name] for name in found.keys() & algorithm.options.keys()}
    if SELF not in opponents:
        values["lookahead"] = 0.0
    if start:
        # An algorithm with its own reward for points learns from them, and is not only shaped.
        values |= _for_trained(start, values, shaped="points" not in own)
        if options.learning_rate is not None:
            values["warmup"] = 0
    values |= fixed | {name: given[name] for name in values.keys() & given.keys()}
    values |= dict.fromkeys(unread) | {"opponents": opponents}
    filled = replace(
        options, **values, algo_options=algorithm.own_values(chosen | {**options.algo_options})
    )
    filled.check_training()
    return filled


def for_the_table(options: "TrainOptions", algorithm: Algorithm) -> dict[str, Any]:
    """The algorithm's `large_table` defaults, where they apply. They come before tuned ones."""
    large = (options.mixed or options.players >= LARGE_TABLE) and not _is_small(options)
    applies = large and SELF in options.opponents and options.network != "actions"
    return (algorithm.defaults or {}).get("large_table", {}) if applies else {}


def _is_small(options: "TrainOptions") -> bool:
    return options.exact or (options.task or "").lower() in POCKETS


def asks_nothing(name: str, value: Any) -> bool:
    """Whether an algorithm that does not read this option does as it says all the same."""
    return not value or (name, value) == ("network", "moves")


def _shrunk(values: dict[str, Any], samples: int | None) -> dict[str, Any]:
    times = min(max(FULL_BUDGET // (samples or FULL_BUDGET), 1), MOST_SHRUNK)
    return values | {name: max(values[name] // times, 1) for name in ("games", "minibatch")}


def _fixed_by(start: Checkpoint, options: "TrainOptions", either_network: bool) -> dict[str, Any]:
    """What the weights decide."""
    if not isinstance(policy := start.policy, Network | MoveNetwork):
        return {}
    moves = isinstance(policy, MoveNetwork)
    if not (moves or either_network):
        raise SettingError(
            f"{options.algo_name} starts from a 'move-scorer', not a {architecture_of(policy)!r}: "
            "leave out algo, and one that fits is chosen"
        )
    ratings = getattr(policy, "prior", None) is not None
    fixed = {
        "hidden": policy.hidden,
        "network": "moves" if moves else "actions",
        "ratings": ratings,
    }
    for name, value in fixed.items():
        given = getattr(options, name)
        if given is not None and (tuple(given) if name == "hidden" else given) != value:
            raise SettingError(
                f"{shown(options.start_from)} has {name} {shown(value)}, and a run that starts "
                f"from it keeps that: leave out {name}"
            )
    return fixed


def _for_trained(start: Checkpoint, values: dict[str, Any], shaped: bool) -> dict[str, Any]:
    rate = START_RATE * values["learning_rate"]
    changes = {"learning_rate": rate, "warmup": START_WARMUP, "cooling": 1.0}
    if shaped:  # it has already learned to do without that
        changes["points"] = 0.0
    # A new critic's noise would spoil the policy, so it keeps the kind that it came with.
    if isinstance(start.critic, Network):
        blind = start.critic.ramps.index.max() < OBSERVATION_SIZE
        changes["critic"] = "observation" if blind else "state"
    elif isinstance(start.critic, SeatCritic | HoldingCritic):
        changes["critic"] = "seats" if isinstance(start.critic, SeatCritic) else "holdings"
    return changes
