"""What an agent asks for beyond the observation: history, and memory by game and seat."""

import copy
import weakref
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...errors import SettingError, shown
from ...formats.names import as_action
from ...formats.notation import Move
from ...game import Game
from ...game.settings import ALL_EVENTS, MAX_EVENTS
from ...typing import Bytes
from .agents import Agent

Decisions = tuple[int, ...]


def history_wanted(agent: Any) -> int:
    """How many events of history an agent asks for.

    An attribute `history` that is neither a number nor "all" is the agent's own business.
    """
    wanted = getattr(agent, "history", 0)
    if isinstance(wanted, int | np.integer) and not isinstance(wanted, bool):
        return min(max(int(wanted), 0), MAX_EVENTS)
    return ALL_EVENTS if isinstance(wanted, str) and wanted == "all" else 0


def fresh_memory(agent: Agent, count: int) -> Any:
    """An agent's new memory for `count` seats, checked; or None if it keeps none."""
    memory = agent.new_memory(count)
    if memory is not None and not has_rows(memory, count):
        raise SettingError(
            f"new_memory({count}) of {shown(agent)} must return an array of {count} rows, not "
            f"{shown(memory)}; for Python objects, fill np.empty(count, object)"
        )
    return memory


def has_rows(memory: Any, count: int) -> bool:
    return tuple(getattr(memory, "shape", ()))[:1] == (count,)


def ask(agent: Any, observation: Mapping[str, Bytes], memory: Any) -> Any:
    """An agent's answer. The `act` of one with no memory may take only the observation."""
    return agent.act(observation) if memory is None else agent.act(observation, memory)


def observe_for(agent: Agent, game: Game, seat: int) -> dict[str, Bytes]:
    """A seat's observation, with the history that the agent asks for."""
    return game.observe(seat, history_wanted(agent))


def earlier_decisions(game: Game, start: Game | None = None) -> Iterator[tuple[Game, int]]:
    """Replay a game: each position where a seat had a choice, with the action taken there.

    The position is one object that moves on. `start` is where to begin, in place of the first deal.
    """
    past = start.copy() if start else game.rewound()
    past.advance()
    for action in game.decisions[len(past.decisions) :]:
        yield past, action
        past.advance(action)


@dataclass
class _Kept:
    """One seat's memory of one game."""

    new: Any
    """A copy from before its first decision. Starting again from it keeps a mixture's member."""
    memory: Any
    decisions: Decisions | None
    """The game's decisions that the memory has lived through. None if an error broke it off."""
    start: Game | None
    """Where a determinized game, which has no past, was first seen."""


class Memories:
    """One agent's memory in each `Game` and seat for which it chooses moves.

    A memory always holds the seat's decisions up to the position, no more and no fewer. After an
    undo or a hint that was not followed, it is built again by showing the agent those decisions.
    Copies of a game count as that game.
    """

    def __init__(self) -> None:
        self._games: dict[int, dict[int, _Kept]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Memories, ()  # the games do not travel with a copy of the agent

    def recall(self, agent: Agent, game: Game, seat: int) -> Any:
        """A copy of the seat's memory at this position, or None if the agent keeps none."""
        kept = self._up_to_date(agent, game, seat)
        return None if kept is None else copy.deepcopy(kept.memory)

    def move(self, agent: Agent, game: Game, seat: int) -> Move:
        """The move that the agent makes for the seat to move."""
        kept, actions = self._up_to_date(agent, game, seat), []

        def act(observation: Mapping[str, Bytes]) -> int:
            actions.append(as_action(ask(agent, observation, kept and kept.memory)))
            return actions[-1]

        if kept:
            kept.decisions = None
        move = game.move_by(act, history_wanted(agent))
        if kept:
            kept.decisions = (*game.decisions, *actions)
        return move

    def _up_to_date(self, agent: Agent, game: Game, seat: int) -> _Kept | None:
        origin = game if game.origin is None else game.origin
        kept = self._games.get(id(origin), {}).get(seat)
        if kept is None:
            if (memory := fresh_memory(agent, 1)) is None:
                return None
            if id(origin) not in self._games:
                self._games[id(origin)] = {}
                weakref.finalize(origin, self._games.pop, id(origin))
            start = game.copy() if origin is game else None
            kept = self._games[id(origin)][seat] = _Kept(None, memory, (), start)
            with suppress(Exception):  # it may hold something that cannot be copied, such as a lock
                kept.new = copy.deepcopy(memory)
        decisions, known = game.decisions, kept.decisions
        if known is None or decisions[: len(known)] != known:
            known = ()
            kept.memory = fresh_memory(agent, 1) if kept.new is None else copy.deepcopy(kept.new)
        kept.decisions = None
        first = len(kept.start.decisions) if kept.start else 0
        for number, (past, _) in enumerate(earlier_decisions(game, kept.start), first):
            if number >= len(known) and past.to_move == seat:
                agent.replay_decision(observe_for(agent, past, seat), kept.memory)
        kept.decisions = decisions
        return kept
