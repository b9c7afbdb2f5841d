"""Agents playing many games at once. Every measurement in this package is made here."""

from collections.abc import Sequence
from time import perf_counter
from typing import Any

import numpy as np

from pandaspin_agents import Agent
from pandaspin_agents.plain import CustomAgent, described
from pandaspin_env import BatchEnv, Game, IllegalMoveError
from pandaspin_env.constants import ACTIONS, Observation
from pandaspin_env.formats.arguments import SEEDS, as_seed, whole
from pandaspin_env.formats.names import as_action, refusal
from pandaspin_env.game.settings import DEFAULT_PLAYERS, GameSettings, check_env
from pandaspin_env.game.spelling import MID_MOVE
from pandaspin_env.typing import Array

from ..errors import AgentError
from ..reporting.estimates import Estimate, bounded_mean

__all__ = ["AgentError", "Estimate", "win_rate"]

GAMES_AT_ONCE = 4096
NOBODY = -1
ILLEGAL = "played an illegal move"
_MID_MOVE = Observation.place("question").start + np.array(MID_MOVE)


class Match:
    """A batch of games, each played once. `seating[game, seat]` is a place in `agents`."""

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
        self.winners = np.full(games, NOBODY)
        self.scores, self.first_round_scores = np.zeros((2, games, players), int)
        self.seconds = np.zeros(len(agents))
        self.decisions, self.moves = np.zeros((2, len(agents)), int)
        self._settings = {**settings, "players": players}
        self._batch = BatchEnv(games, **{"threads": 1, **self._settings})
        self._step = self._batch.reset(seeds.tolist())
        self._seeds = self._batch.seeds
        self._warm: set[int] = set()  # an agent's first answer may load code, and is not timed
        self._history: list[Array] = []  # each step's actions, NOBODY where the game is over

    def play(self) -> "Match":
        """Play every game to its end."""
        going, in_first_round = np.ones((2, len(self.seating)), bool)
        while going.any():
            rows = np.flatnonzero(going)
            movers = self.seating[rows, self._step.seat[rows]]
            actions = np.full(len(going), NOBODY, np.int16)
            for agent, player in enumerate(self.agents):
                if len(own := rows[movers == agent]):
                    # Asking row by row costs such an agent little, and shows which game broke it.
                    for part in own[:, None] if isinstance(player, CustomAgent) else [own]:
                        actions[part] = self._ask(agent, part)
            self._history.append(actions)
            step = self._step = self._batch.step(actions, going)
            ended = step.terminated | step.truncated
            self.winners[ended], self.scores[ended] = step.winner[ended], step.scores[ended]
            self.first_round_scores[in_first_round] = step.scores[in_first_round]
            in_first_round &= ~(step.round_over | ended)
            going &= ~ended
        return self

    def observe(self, seat: int) -> Array:
        """A seat's observation of each game."""
        return self._batch.observe(seat)["observation"]

    def game(self, row: int) -> Game:
        """One of the games, as far as it has gone."""
        wanted = {"players", *GameSettings.__annotations__}
        settings = {name: value for name, value in self._settings.items() if name in wanted}
        game = Game(seed=int(self._seeds[row]), **settings)
        game.advance()
        for actions in self._history:
            if actions[row] == NOBODY:
                break
            game.advance(int(actions[row]))
        return game

    def record(self, row: int) -> dict[str, Any]:
        """A game's record, with who sat where."""
        seated = [self.names[agent] for agent in self.seating[row]]
        return {**self.game(row).record(), "agents": seated, "seed": int(self._seeds[row])}

    def _ask(self, agent: int, rows: Array) -> Array:
        started = perf_counter()
        try:
            answer = self._answer(agent, rows)
        except (Exception, SystemExit) as error:
            illegal = isinstance(error, IllegalMoveError)
            reason = f"{ILLEGAL}: {error}" if illegal else f"raised {described(error)}"
            raise self._fault(agent, self._culprit(agent, rows), reason) from error
        if agent in self._warm:
            self.seconds[agent] += perf_counter() - started
            self.decisions[agent] += len(rows)
            self.moves[agent] += len(rows) - self._step.observation[rows[:, None], _MID_MOVE].sum()
        self._warm.add(agent)
        if answer.shape != rows.shape:
            reason = f"gave actions of shape {answer.shape} for {len(rows)} observations"
            raise self._fault(agent, rows[0], reason)
        legal = np.zeros(len(rows), bool)
        if answer.dtype.kind in "iu":
            known = (answer >= 0) & (answer < ACTIONS)
            legal[known] = self._step.action_mask[rows[known], answer[known]]
        if not legal.all():
            index = legal.argmin()
            why = _why_illegal(answer[index], self._step.action_mask[rows[index]])
            raise self._fault(agent, rows[index], f"{ILLEGAL}: {why}")
        return answer

    def _answer(self, agent: int, rows: Array) -> Array:
        step = self._step
        seen = {"observation": step.observation[rows], "action_mask": step.action_mask[rows]}
        return np.asarray(self.agents[agent].act(seen))

    def _culprit(self, agent: int, rows: Array) -> int:
        """The game that made an agent raise on a batch: the first where it does so alone."""
        for row in rows:
            try:
                self._answer(agent, np.array([row]))
            except (Exception, SystemExit):
                return int(row)
        return int(rows[0])

    def _fault(self, agent: int, row: int, reason: str) -> AgentError:
        return AgentError(self.names[agent], reason, self.record(row))


def _why_illegal(action: Any, mask: Array) -> str:
    try:
        return refusal(as_action(action), mask)
    except IllegalMoveError as error:
        return str(error)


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

    Each deal is played once with the agent in each seat. A truncated game is nobody's win.
    The settings are `BatchEnv`'s.
    """
    players = settings.pop("players", DEFAULT_PLAYERS)
    rules: Any = {name: value for name, value in settings.items() if name != "threads"}
    check_env(players, rules)
    seeds, shares = deal_seeds(seed, whole("deals", deals, 1)), []
    for part in np.array_split(seeds, -(-deals * players // GAMES_AT_ONCE)):
        seating, game_seeds = duplicate([0] + [1] * (players - 1), part)
        winners = Match([agent, opponent], seating, game_seeds, **settings).play().winners
        shares.append((winners.reshape(-1, players) == np.arange(players)).mean(axis=1))
    return bounded_mean(np.concatenate(shares))
