"""Asking agents for their actions in a batch of games."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...constants import ACTIONS, NONE
from ...errors import IllegalMoveError, SettingError, shown
from ...formats.arguments import choice
from ...formats.names import as_action, refusal
from ...game import Game
from ...typing import Array, Bytes
from ..batch import BatchEnv, Step, as_flags
from .agents import Agent, ForfeitError, Opponent, as_agent, tell_edition
from .memory import ask, earlier_decisions, fresh_memory, history_wanted, observe_for


class Failure(NamedTuple):
    """Who broke `Lineup.act`, and where."""

    agent: int
    """The agent's place in the lineup."""
    game: int
    illegal: str | None
    """Why its answer was refused. None if it raised an error itself."""


class Lineup:
    """Agents seated in a batch of games, each with its own memory for every game and seat.

    Args:
        agents: The agents. One object in two places is asked twice. Each is told the edition of
            the games that it is asked about.
        seating: `[games, players]`: each seat's place in `agents`, or -1 for a seat that the
            caller plays.
        forfeits: If True, a `ForfeitError` does not leave `act`. It sets `forfeited`.
        on_illegal: With "lose", an illegal action also forfeits its game, and does not raise.

    Attributes:
        forfeited: For each game, whether its agent gave up in the last `act`. Its action is then
            an illegal one, which loses the game in a batch with `on_illegal="lose"`.
        failure: After `act` has raised, the agent and the game that caused it.

    Raises:
        SettingError: The seating is not a table of places in `agents`.

    Example:
        >>> from pandaspin_agents import make
        >>> lineup = Lineup([make("greedy"), make("random")], [[0, 1], [1, 0]])
        >>> batch = BatchEnv(2, players=2, seed=0)
        >>> step = batch.reset()
        >>> while not step.terminated.any():
        ...     step = lineup.step(batch, lineup.act(step))
    """

    def __init__(
        self,
        agents: Sequence[Opponent],
        seating: ArrayLike,
        forfeits: bool = False,
        on_illegal: str = "raise",
    ) -> None:
        self.seating = _checked_seating(seating, len(agents))
        self.forfeited = np.zeros(len(self.seating), bool)
        self._losing: tuple[type[Exception], ...] = (ForfeitError,) if forfeits else ()
        if choice("on_illegal", on_illegal, ("raise", "lose")):
            self._losing += (IllegalMoveError,)
        self.failure: Failure | None = None
        self._players = [_Player(agent) for agent in agents]
        self._remembered = np.zeros(self.seating.shape, bool)  # the seat has memory of its game
        self._next_seating: Array | None = None

    @property
    def agents(self) -> list[Agent]:
        """The agents, by their places in `seating`."""
        return [player.agent for player in self._players]

    @property
    def history(self) -> int:
        """The most history that any agent asks for. Make the `BatchEnv` with at least this."""
        return max((player.history for player in self._players), default=0)

    def act(self, step: Step, where: ArrayLike | None = None) -> Array:
        """Ask each agent once, about all the games in which it is to move.

        Args:
            step: The batch's latest step. Every action returned must then be played.
            where: A flag for each game, to ask about only some.

        Returns:
            A legal action for each game, and -1 where no agent was asked.

        Raises:
            IllegalMoveError: An agent's answer is illegal. An agent's own errors pass through.
        """
        count = len(self.seating)
        asked = as_flags("where", where, count).nonzero()[0]
        movers = self._movers(step, asked)
        actions = np.empty(count, np.int64)
        actions.fill(NONE)
        self.forfeited.fill(False)
        for place in range(len(self._players)):
            for games in self._by_edition(place, asked[movers == place], step):
                actions[games] = self.ask(place, games, step)
        self.failure = None
        return actions

    def ask(self, place: int, games: Array, step: Step) -> Array:
        """One agent's actions in these games. A subclass can wrap this, to time it for example."""
        player, seats = self._players[place], step.seat[games]
        seen = {
            "observation": step.observation.take(games, 0),
            "action_mask": step.action_mask.take(games, 0),
        }
        if player.history:
            if step.history is None or step.history.shape[1] < player.history:
                raise SettingError(
                    f"{shown(player.agent)} needs a batch with history={player.history} or more"
                )
            seen["history"] = step.history[games, -player.history :]
        if player.agent.batched:
            return self._ask_together(place, games, seats, seen)
        return self._ask_in_turn(place, games, seats, seen)

    def act_in(self, game: Game, row: int = 0) -> int:
        """The action of the agent to move in a `Game`, which is seated as `row` is.

        A game that began before the agent sat down is first shown to its memory.
        """
        seat = game.to_move or 0
        place = self.seating[row, seat]
        agent = self._players[place].agent
        tell_edition(agent, game.edition)
        if not self._remembered[row, seat]:
            memory = self._recall(place, [row], [seat])
            for past, _ in () if memory is None else earlier_decisions(game):
                if past.to_move == seat:
                    agent.replay_decision(observe_for(agent, past, seat), memory)
            self._keep(place, [row], [seat], memory)
        return self._ask_alone(place, row, seat, observe_for(agent, game, seat))

    def step(self, batch: BatchEnv, actions: ArrayLike, where: ArrayLike | None = None) -> Step:
        """`batch.step`, followed by `renew` for the games that it ended."""
        step = batch.step(actions, where)
        if np.count_nonzero(ended := step.terminated | step.truncated):
            self.renew(ended)
        return step

    def renew(self, where: ArrayLike | None = None) -> None:
        """New games have begun, everywhere or where flagged. Their seats get new memory."""
        begun = as_flags("where", where, len(self.seating))
        self._remembered[begun] = False
        if self._next_seating is not None:
            self.seating[begun] = self._next_seating[begun]
            self._drop_unseated()

    def replace(
        self, agents: Sequence[Opponent], seating: ArrayLike, where: ArrayLike | None = None
    ) -> None:
        """Seat other agents, everywhere or where flagged, from each game's next `renew`.

        A game in play keeps its agents. Places in `agents` may be numbered afresh.
        """
        places, chosen = (
            _checked_seating(seating, len(agents)),
            as_flags("where", where, len(self.seating)),
        )
        if places.shape != self.seating.shape:
            raise SettingError(f"seating must have shape {self.seating.shape}, not {places.shape}")
        if self._next_seating is None:
            self._next_seating = self.seating.copy()
        self._next_seating[chosen] = np.where(places < 0, NONE, places + len(self._players))[chosen]
        self._players += [_Player(agent) for agent in agents]
        self._drop_unseated()

    def _movers(self, step: Step, games: Array) -> Array:
        """In each of these games, the place of the agent to move, or -1."""
        return self.seating.take(games * self.seating.shape[1] + step.seat[games])

    def _by_edition(self, place: int, games: Array, step: Step) -> Iterator[Array]:
        """The games to ask about at once. The agent is told the edition of each group."""
        agent, groups = self._players[place].agent, [(games, step._edition)]
        if step.editions is not None:
            edges = games.searchsorted([block.stop for block, _ in step.editions])
            editions = (edition for _, edition in step.editions)
            groups = list(zip(np.split(games, edges), editions, strict=False))
        for own, edition in groups:
            if len(own):
                if edition is not None and edition is not agent.edition:
                    self.failure = Failure(place, int(own[0]), None)
                    tell_edition(agent, edition)
                yield own

    def _drop_unseated(self) -> None:
        assert self._next_seating is not None
        seated = np.setdiff1d([self.seating, self._next_seating], NONE)
        places = np.full(len(self._players) + 1, NONE)  # the last is where -1 leads
        places[seated] = np.arange(len(seated))
        self._players = [self._players[place] for place in seated]
        self.seating, coming = places[self.seating], places[self._next_seating]
        self._next_seating = None if np.array_equal(self.seating, coming) else coming

    def _ask_together(
        self, place: int, games: Array, seats: Array, seen: dict[str, Bytes]
    ) -> Array:
        player = self._players[place]
        self.failure = Failure(place, int(games[0]), None)
        memory = self._recall(place, games, seats)
        try:
            actions = np.asarray(ask(player.agent, seen, memory))
        except (Exception, SystemExit) as error:
            if not isinstance(error, self._losing):
                self._find_culprit(place, games, seats, seen)
                raise
            if len(games) == 1:
                return np.array([self._forfeit(games[0], seen["action_mask"][0])])
            return self._ask_in_turn(place, games, seats, seen)
        if actions.shape != games.shape:
            reason = f"gave actions of shape {actions.shape} for {len(games)} observations"
            raise self._refusal(place, games[0], reason)
        masks = seen["action_mask"]
        if not _all_legal(actions, masks):
            rows = zip(games, actions, masks, strict=True)
            actions = np.array([self._legal(place, *row) for row in rows])
        self._keep(place, games, seats, memory)
        return actions

    def _ask_in_turn(self, place: int, games: Array, seats: Array, seen: dict[str, Bytes]) -> Array:
        actions = [
            self._ask_alone(place, game, seat, {key: rows[index] for key, rows in seen.items()})
            for index, (game, seat) in enumerate(zip(games, seats, strict=True))
        ]
        return np.array(actions)

    def _ask_alone(self, place: int, game: int, seat: int, seen: dict[str, Bytes]) -> int:
        self.failure = Failure(place, int(game), None)
        memory = self._recall(place, [game], [seat])
        try:
            answer = ask(self._players[place].agent, seen, memory)
        except self._losing:
            return self._forfeit(game, seen["action_mask"])
        action = self._legal(place, game, answer, seen["action_mask"])
        self._keep(place, [game], [seat], memory)
        return action

    def _find_culprit(self, place: int, games: Array, seats: Array, seen: dict[str, Bytes]) -> None:
        """Name the first game in which the agent also raises when it is asked about that alone."""
        for index, game in enumerate(games if len(games) > 1 else ()):
            one = slice(index, index + 1)
            try:
                memory = self._recall(place, games[one], seats[one])
                ask(self._players[place].agent, {key: seen[key][one] for key in seen}, memory)
            except (Exception, SystemExit):
                self.failure = Failure(place, int(game), None)
                return

    def _recall(self, place: int, games: Any, seats: Any) -> Any:
        """A copy of these seats' rows of memory. A row is made at its seat's first decision."""
        player = self._players[place]
        if player.forgetful:
            return None
        slots = self._slots(games, seats)
        new = slots[~self._remembered.flat[slots]]
        if len(new):
            memory = fresh_memory(player.agent, len(new))
            if memory is None:
                player.forgetful = True
                return None
            if player.memory is None:
                player.memory = memory[np.zeros(self.seating.size, np.int64)]
            player.memory[new], self._remembered.flat[new] = memory, True
        return player.memory[slots]

    def _keep(self, place: int, games: Any, seats: Any, memory: Any) -> None:
        if memory is not None:
            self._players[place].memory[self._slots(games, seats)] = memory

    def _slots(self, games: Any, seats: Any) -> Array:
        return np.ravel_multi_index((games, seats), self.seating.shape)

    def _forfeit(self, game: int, mask: Bytes) -> int:
        self.forfeited[game] = True
        return int(mask.argmin())

    def _legal(self, place: int, game: int, answer: Any, mask: Bytes) -> int:
        try:
            if mask[action := as_action(answer)]:
                return action
            reason = refusal(action, mask)
        except IllegalMoveError as error:
            reason = str(error)
        if IllegalMoveError in self._losing:
            return self._forfeit(game, mask)
        raise self._refusal(place, game, reason)

    def _refusal(self, place: int, game: int, reason: str) -> IllegalMoveError:
        """An agent's mistake is a bug, whatever `on_illegal` says of a learner's."""
        self.failure = Failure(place, int(game), reason)
        agent = shown(self._players[place].agent)
        return IllegalMoveError(f"the opponent {agent} played illegally: {reason}")


class _Player:
    """An agent, with its memory."""

    def __init__(self, agent: Opponent) -> None:
        self.agent = as_agent(agent)
        self.history = history_wanted(self.agent)
        self.forgetful = False  # it is known to keep no memory
        self.memory: Any = None  # a row for each game and seat

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "batched" in state:  # the last release stored an opponent as it was given
            state["agent"], _ = as_agent(state["agent"]), state.pop("batched")
        vars(self).update(state)


def _checked_seating(seating: ArrayLike, agents: int) -> Array:
    places = np.array(seating)
    if places.ndim != 2 or places.dtype.kind not in "iu" or not places.size:
        raise SettingError(f"seating must be whole numbers, [games, players], not {shown(seating)}")
    if not NONE <= places.min() <= places.max() < agents:
        raise SettingError(f"seating must hold -1 and places among the {agents} agents")
    return places.astype(np.int64)


def _all_legal(actions: Array, masks: Bytes) -> bool:
    if actions.dtype.kind not in "iu" or np.count_nonzero(actions.astype(np.uint64) >= ACTIONS):
        return False
    return np.count_nonzero(masks[np.arange(len(masks)), actions]) == len(masks)
