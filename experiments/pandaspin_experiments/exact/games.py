"""A game small enough for exact answers."""

from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np

from pandaspin_agents.tabular import TabularAgent, TabularPolicy
from pandaspin_env import SettingError
from pandaspin_env.envs.threads import cores
from pandaspin_env.errors import listed, shown
from pandaspin_env.formats.arguments import whole
from pandaspin_env.game.settings import check_env
from pandaspin_env.tree.trees import Tree
from pandaspin_env.tree.walk import MAX_DEPTH
from pandaspin_env.typing import Array

from . import without_history
from .asking import plan_of
from .building import MAX_NODES, MOST_NODES, build
from .pockets import pocket_named
from .policies import PolicyArrays, joined, state_keys
from .solving import Solved, solve_tree
from .temperatures import to_measure
from .threads import Check, in_threads

# With more than two seats CFR+ may never come within the tolerance.
MAX_ITERATIONS, WITH_MORE_SEATS = 100_000, 2000
FINE, COARSE, COARSE_FROM = 0.00001, 0.001, 3_000_000  # the default tolerances, and their border


class Size(NamedTuple):
    """How large a game is. A forced action counts for nothing."""

    information_states: int
    """Of all the seats. Each action of a move, such as a card paid, is a decision of its own."""
    actions: int
    """Added up over the information states."""
    nodes: int
    """Of the tree: decisions, choices by chance, and ends."""


class _FirstSeats(NamedTuple):
    as_starter: float
    as_second: float


class Exploitability(_FirstSeats):
    """What a best response expects in each seat, from the starter's on, with the agent in the rest.

    A win is worth 1, and the others share -1.

    Attributes:
        as_starter: The first, when the best response starts.
        as_second: The second, when it sits after the starter.
        values: What each seat expects if the agent plays them all.
    """

    values: tuple[float, ...] = ()

    def __new__(
        cls, as_starter: float, as_second: float, *others: float, values: tuple[float, ...] = ()
    ) -> Self:
        found = tuple.__new__(cls, (as_starter, as_second, *others))
        found.values = values
        return found

    def __repr__(self) -> str:
        return f"Exploitability(mean={self.mean}, gains={self.gains})"

    @property
    def gains(self) -> tuple[float, ...]:
        """What each seat gains by leaving the agent's policy for the best response."""
        return tuple(best - value for best, value in zip(self, self.values, strict=True))

    @property
    def nash_conv(self) -> float:
        """The seats' gains added up."""
        return sum(self)  # as the values add up to 0

    @property
    def mean(self) -> float:
        """The exploitability: NashConv over the number of seats, from 0 for an equilibrium to 1."""
        return self.nash_conv / len(self)


class SmallGame:
    """One round, walked once and kept in memory.

    Args:
        task: A pocket task's name. With it, the only other setting is `edition`, for other cards.
        max_nodes: A larger tree is refused. Solving needs about 40 bytes for each node.
        threads: By default one for each core. Each works on one mandate at a time.
        **settings: Those of `Game`. `players` is 2 by default, and `episode` is always `round`.

    Attributes:
        settings: Keywords that make this game in `Game` or any environment.
        size: How large the game is.

    Raises:
        TooLargeError: The tree has more than `max_nodes` nodes.
        SettingError: The settings are of another kind of game.

    Example:
        >>> game = SmallGame("pocket-small-v0")
        >>> game.exploitability("random").mean > 0.5
        True
    """

    def __init__(
        self,
        task: str | None = None,
        *,
        max_nodes: int = MAX_NODES,
        threads: int | None = None,
        **settings: Any,
    ) -> None:
        self.settings = small_settings(task, **settings)
        self.edition, self._seats = self.settings["edition"], range(self.settings["players"])
        self.threads = cores() if threads is None else whole("threads", threads, 1)
        limit, rest = whole("max_nodes", max_nodes, 1, MOST_NODES), self.settings.copy()
        setup = check_env(rest.pop("players"), rest).setup  # type: ignore[arg-type]
        self.trees, self.chances = build(setup, limit, self.threads)
        sides = [side for tree in self.trees for side in tree.sides]
        self.size = Size(
            sum(len(side.parents) for side in sides),
            sum(side.sequences - 1 for side in sides),
            sum(tree.nodes for tree in self.trees),
        )

    def __repr__(self) -> str:
        return f"<SmallGame of {self.size.information_states:,} information states>"

    def exploitability(
        self, agent: Any, draws: int = 0, *, temperature: float | None = None
    ) -> Exploitability:
        """The exact best responses to an agent.

        A policy network is measured as it draws, at temperature 1, and action values at their best
        action. An `Agent` object is measured just as it plays.

        Args:
            agent: Anything that `pandaspin_agents.make` takes. It may have history or memory.
            draws: For an agent that does not give its probabilities, such as `search`: estimate
                them from so many of its actions at each decision. The result is then no longer
                exact, and on average too high.
            temperature: Measure a network at this one instead. 0 is its best action.

        Returns:
            What a best response expects from each seat. `mean` is the exploitability.

        Raises:
            SettingError: The agent plays at random and does not say with what probabilities.
        """
        player, draws = to_measure(agent, self.edition, temperature), whole("draws", draws, 0)
        responses, values = np.zeros((2, len(self._seats)))
        for tree, chance in zip(self.trees, self.chances, strict=True):
            plans = [plan_of(player, tree, seat, draws) for seat in self._seats]
            for seat in self._seats:
                responses[seat] += chance * tree.best_response(seat, plans)
                values[seat] += chance * tree.value(seat, plans)
        return Exploitability(*responses.tolist(), values=tuple(values.tolist()))

    def solve(self, tolerance: float | None = None, iterations: int | None = None) -> "Equilibrium":
        """Approach an equilibrium by CFR+. With more than two seats, it may not come near one.

        Args:
            tolerance: Stop at this exploitability. By default it is 0.00001, or 0.001 for a game
                of over 3 million information states or over two seats.
            iterations: Stop after so many at the latest. By default 100,000, or 2,000 with over
                two seats.

        Returns:
            The equilibrium, with its value and how exploitable it still is.
        """
        many = len(self._seats) > 2
        if tolerance is None:
            tolerance = COARSE if many or self.size.information_states > COARSE_FROM else FINE
        if iterations is None:
            iterations = WITH_MORE_SEATS if many else MAX_ITERATIONS
        tolerance, iterations = as_tolerance(tolerance), whole("iterations", iterations, 1)
        work = partial(solve_tree, tolerance=tolerance, iterations=iterations)
        return Equilibrium(self, tolerance, in_threads(work, self.trees, self.threads))

    def best_without_history(self, iterations: int = 300) -> TabularAgent:
        """Search for the least exploitable agent that sees only the observation.

        Args:
            iterations: Of CFR+, in which states with the same observation share their regrets.

        Returns:
            The best that was found. A better one may exist.

        Raises:
            SettingError: The game has more than two seats.
        """
        if len(self._seats) > 2:
            raise SettingError("the search for an agent without history needs players=2")
        budget = whole("iterations", iterations, 1)
        parts = in_threads(
            lambda job, check: without_history.search(*job, budget, check),
            [(tree, seat) for tree in self.trees for seat in self._seats],
            self.threads,
        )
        return TabularAgent(TabularPolicy.of(*joined(parts), 0, self.edition))


@dataclass(frozen=True, repr=False)
class Equilibrium:
    """What `SmallGame.solve` finds. A win is worth 1, and the others share -1."""

    game: SmallGame
    tolerance: float
    """The exploitability that was asked for."""
    parts: list[Solved]
    """One for each of the game's trees."""

    def __repr__(self) -> str:
        return f"<Equilibrium of value {self.value:.4f}, exploitability {self.exploitability:.1g}>"

    @property
    def value(self) -> float:
        """The starter's. With two seats it is that of best play, to within `exploitability`."""
        return self._mean([part.value for part in self.parts])

    @property
    def exploitability(self) -> float:
        """How far it is from an exact equilibrium: NashConv over the number of seats."""
        return self._mean([part.curve[-1][1] for part in self.parts])

    @property
    def purified(self) -> float:
        """The exploitability of always taking its likeliest action."""
        return self._mean([part.purified for part in self.parts])

    def agent(self, seed: int | None = None) -> TabularAgent:
        """An agent that plays it. `agent.policy.to_bytes()` is a file that `make` loads."""
        game = self.game
        history = max(tree.longest_history for tree in game.trees)

        def part(job: tuple[Tree, int, Array], check: Check) -> PolicyArrays:
            tree, seat, plan = job
            side, keys = tree.sides[seat], state_keys(tree, seat, history, check)
            return keys, side.firsts[:-1], side.probabilities(plan).astype(np.float32)

        pairs = zip(game.trees, self.parts, strict=True)
        jobs = [(tree, *plan) for tree, solved in pairs for plan in enumerate(solved.plans)]
        table = joined(in_threads(part, jobs, game.threads))
        return TabularAgent(TabularPolicy.of(*table, history, game.edition), seed)

    def _mean(self, figures: list[float]) -> float:
        return float(np.dot(self.game.chances, figures))


def small_settings(task: str | None = None, **settings: Any) -> dict[str, Any]:
    """A small game's settings, checked, with the edition read."""
    if task is not None:
        if others := settings.keys() - {"edition"}:
            raise SettingError(
                f"a task has its own settings, so leave out {listed(sorted(others))}"
            )
        return pocket_named(task).settings(settings.get("edition"))
    rest: Any = {"episode": "round", **settings}
    episodes = check_env(rest.pop("players", 2), rest)
    if not episodes.setup.one_round or episodes.points:
        raise SettingError("exact methods need episode='round' and reward='win'")
    if 0 < episodes.max_cycles < MAX_DEPTH:
        raise SettingError("exact methods play every round to its end, so leave out max_cycles")
    return {"players": episodes.setup.players, **rest, "edition": episodes.setup.edition}


def as_tolerance(tolerance: Any) -> float:
    if (
        isinstance(tolerance, bool)
        or not isinstance(tolerance, Real)
        or not 0 <= float(tolerance) <= 1
    ):
        raise SettingError(f"tolerance must be a number from 0 to 1, not {shown(tolerance)}")
    return float(tolerance)
