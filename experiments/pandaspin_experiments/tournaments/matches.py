"""Agents playing many games at once. Every measurement in this package is made here."""

import hashlib
import warnings
from collections import Counter
from collections.abc import Sequence
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from pandaspin_agents import Agent
from pandaspin_env import BatchEnv, Game
from pandaspin_env.constants import Observation
from pandaspin_env.envs.batch import Step
from pandaspin_env.envs.opponents import Lineup
from pandaspin_env.formats.arguments import SEEDS, as_seed, whole
from pandaspin_env.game.settings import DEFAULT_PLAYERS, GAME_DEFAULTS, check_env
from pandaspin_env.game.spelling import MID_MOVE
from pandaspin_env.typing import Array

from ..errors import ILLEGAL, AgentError, what_it_did
from ..reporting.estimates import Estimate, bounded_mean

__all__ = ["AgentError", "Estimate", "win_rate"]

GAMES_AT_ONCE = 4096
NOBODY = -1
FORFEITS = "forfeits"
_MID_MOVE = Observation.place("question").start + np.array(MID_MOVE)


class _TimedLineup(Lineup):
    """Counts each agent's seconds, decisions and moves."""

    def __init__(self, agents: Sequence[Agent], seating: Array, on_illegal: str) -> None:
        super().__init__(agents, seating, forfeits=True, on_illegal=on_illegal)
        self.effort = np.zeros((len(agents), 3))
        self.moves = self.actions = 0
        self._warm: set[int] = set()  # an agent's first answer may load code, and is not timed

    def ask(self, place: int, games: Array, step: Step) -> Array:
        started = perf_counter()
        actions = super().ask(place, games, step)
        seconds = perf_counter() - started
        moves = len(games) - int(step.observation[games[:, None], _MID_MOVE].sum())
        self.moves, self.actions = self.moves + moves, self.actions + len(games)
        if place in self._warm:
            self.effort[place] += seconds, moves, len(games)
        self._warm.add(place)
        return actions


class Match:
    """A batch of games, each played once.

    A seat forfeits if its agent raises `ForfeitError`, or plays illegally under
    `on_illegal="lose"`. The game then ends, and the other seat with the most points wins. Among
    equals, that is the next one clockwise.

    Args:
        agents: The agents.
        seating: `[games, players]`: each seat's place in `agents`.
        seeds: Each game's seed.
        names: What errors and records call the agents. By default, their classes' names.
        **settings: As for `BatchEnv`.

    Attributes:
        winners: Each game's winning seat, or NOBODY if it was stopped at `max_cycles`.
        forfeits: The seat that forfeited each game, or NOBODY.
        scores: `[games, players]`, at the end.
        first_round_scores: The same after the first round.
        tallies: For each agent, what its own `tallies` gained during these games.
    """

    def __init__(
        self,
        agents: Sequence[Agent],
        seating: Array,
        seeds: Array,
        names: Sequence[str] = (),
        **settings: Any,
    ) -> None:
        games, players = seating.shape
        self.agents, self.seating = agents, seating
        self.names = names or [type(agent).__name__ for agent in agents]
        self.winners, self.forfeits = np.full((2, games), NOBODY)
        self.scores, self.first_round_scores = np.zeros((2, games, players), int)
        self.tallies = [Counter[str]() for _ in agents]
        self._lineup = _TimedLineup(agents, seating, settings.pop("on_illegal", "raise"))
        self._settings: dict[str, Any] = {"threads": 1, **settings, "players": players}
        self._settings["history"] = self._lineup.history
        self._batch = BatchEnv(games, **self._settings)
        self._step = self._batch.reset(seeds.tolist())
        self._seeds = self._batch.seeds
        self._actions: list[Array] = []  # each step's, NOBODY where the game is over

    @property
    def effort(self) -> Array:
        """For each agent, the seconds that were timed, and its moves and decisions in them."""
        return self._lineup.effort

    def decisions(self, whole_moves: bool) -> int:
        """How many all the agents have made: whole moves, or else actions."""
        return self._lineup.moves if whole_moves else self._lineup.actions

    def play(self) -> "Match":
        """Play every game to its end.

        Raises:
            AgentError: An agent raised an exception, or played an illegal move.
        """
        before = [Counter(getattr(agent, "tallies", ())) for agent in self.agents]
        going, in_first_round = np.ones((2, len(self.seating)), bool)
        while going.any():
            actions = self._ask(going)
            for row in np.flatnonzero(self._lineup.forfeited).tolist():
                self._forfeit(row)
                actions[row], going[row] = NOBODY, False
            self._actions.append(actions.astype(np.int16))
            step = self._step = self._batch.step(actions, going)
            ended = step.terminated | step.truncated
            self.winners[ended], self.scores[ended] = step.winner[ended], step.scores[ended]
            self.first_round_scores[in_first_round] = step.scores[in_first_round]
            in_first_round &= ~(step.round_over | ended)
            going &= ~ended
        after = (Counter(getattr(agent, "tallies", ())) for agent in self.agents)
        self.tallies = [now - then for now, then in zip(after, before, strict=True)]
        return self

    def incidents(self, agent: int) -> Counter[str]:
        """An agent's tallies in these games, and its forfeits."""
        rows = np.flatnonzero(self.forfeits != NOBODY)
        forfeits = int((self.seating[rows, self.forfeits[rows]] == agent).sum())
        return +Counter({**self.tallies[agent], FORFEITS: forfeits})

    def trace(self) -> str:
        """A hash of every action that has been played."""
        return hashlib.sha256(np.array(self._actions, "<i2").tobytes()).hexdigest()[:16]

    def observe(self, seat: int) -> Array:
        """A seat's observation of each game."""
        return self._batch.observe(seat)["observation"]

    def dealt(self, row: int) -> Game:
        """One of the games, as it began."""
        settings = {name: value for name, value in self._settings.items() if name in GAME_DEFAULTS}
        return Game(players=self._batch.players, seed=int(self._seeds[row]), **settings)

    def game(self, row: int) -> Game:
        """One of the games, as far as it has gone."""
        game = self.dealt(row)
        game.advance()
        for actions in self._actions:
            if actions[row] == NOBODY:
                break
            game.advance(int(actions[row]))
        return game

    def record(self, row: int) -> dict[str, Any]:
        """A game's record, with who sat where, and the seat that forfeited if one did."""
        seated = [self.names[agent] for agent in self.seating[row]]
        record = {**self.game(row).record(), "agents": seated, "seed": int(self._seeds[row])}
        return record | (
            {} if self.forfeits[row] == NOBODY else {"forfeit": int(self.forfeits[row])}
        )

    def _ask(self, going: Array) -> Array:
        try:
            return self._lineup.act(self._step, going)
        except (Exception, SystemExit) as error:
            if (failure := self._lineup.failure) is None:
                raise
            reason = f"{ILLEGAL}: {failure.illegal}" if failure.illegal else what_it_did(error)
            raise AgentError(
                self.names[failure.agent], reason, self.record(failure.game)
            ) from error

    def _forfeit(self, row: int) -> None:
        self.forfeits[row] = seat = self._step.seat[row]
        self.scores[row] = self.game(row).scores
        others = np.roll(np.arange(self._batch.players), -seat)[1:]
        self.winners[row] = others[self.scores[row, others].argmax()]


def deal_seeds(seed: int, deals: int) -> Array:
    """A seed for each deal. Asking for more deals leaves the first ones as they were."""
    # The key keeps these apart from the games that a trainer with the same seed learns from.
    sequence = np.random.SeedSequence(as_seed(seed), spawn_key=(1,))
    return (sequence.generate_state(deals, np.uint64) % SEEDS).astype(np.int64)


def turns_of(table: Sequence[int]) -> Array:
    """A table's seatings, as it turns by one seat at a time."""
    return np.array([np.roll(table, turn) for turn in range(len(table))])


def duplicate(table: Sequence[int], seeds: Array) -> tuple[Array, Array]:
    """The seating and seed of each game, when each deal is played with the table in each turn."""
    return np.tile(turns_of(table), (len(seeds), 1)), np.repeat(seeds, len(table))


def win_rate(agent: Agent, opponent: Agent, deals: int, seed: int, **settings: Any) -> Estimate:
    """How often one agent wins against a table of copies of another.

    Args:
        agent: The one that is measured. Each deal is played once with it in each seat.
        opponent: It takes every other seat.
        deals: How many deals to play.
        seed: Decides the deals.
        **settings: As for `BatchEnv`.

    Returns:
        The share of games won, with its 95% interval. A forfeit is a loss, and is warned of. A
        game stopped at `max_cycles` is nobody's win.

    Raises:
        AgentError: An agent raised an exception, or played an illegal move.
        SettingError: A setting is not allowed.

    Example:
        >>> from pandaspin_agents import make
        >>> win_rate(make("greedy"), make("random", 0), deals=20, seed=0, players=2).low > 0.5
        True
    """
    return play_against(agent, opponent, deals, seed, **settings).win_rate_with_warning()


class Played(NamedTuple):
    """One agent's games against a table of another."""

    shares: Array
    """Of each deal's games, those that it won."""
    incidents: Counter[str]
    opponents_forfeits: int

    @classmethod
    def joined(cls, parts: Sequence["Played"]) -> "Played":
        shares, incidents, forfeits = zip(*parts, strict=True)
        return cls(np.concatenate(shares), sum(incidents, Counter()), sum(forfeits))

    def win_rate_with_warning(self) -> Estimate:
        """For a caller who gets no table in which to see the forfeits."""
        forfeits = {"the agent": self.incidents[FORFEITS], "its opponent": self.opponents_forfeits}
        for who, count in forfeits.items():
            if count:
                warnings.warn(f"{who} forfeited, and so lost, {count:,} games", stacklevel=3)
        return bounded_mean(self.shares)


def play_against(agent: Agent, opponent: Agent, deals: int, seed: int, **settings: Any) -> Played:
    """The games of `win_rate`."""
    players = settings.pop("players", DEFAULT_PLAYERS)
    rules: Any = {name: value for name, value in settings.items() if name != "threads"}
    check_env(players, rules)
    seeds, parts = deal_seeds(seed, whole("deals", deals, 1)), []
    for part in np.array_split(seeds, -(-deals * players // GAMES_AT_ONCE)):
        seating, game_seeds = duplicate([0] + [1] * (players - 1), part)
        match = Match([agent, opponent], seating, game_seeds, **settings).play()
        shares = (match.winners.reshape(-1, players) == np.arange(players)).mean(axis=1)
        parts.append(Played(shares, match.incidents(0), match.incidents(1)[FORFEITS]))
    return Played.joined(parts)
