"""Playing a game again from its opening. Its record and its histories are made only when asked."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..engine import single_game
from ..engine.encoding.history import EVENT_SIZE, MOST_EVENTS
from ..engine.encoding.verbs import is_mid_move
from ..engine.jit.primitives import opened
from ..engine.rules.cards import NONE
from ..engine.rules.state import Question, State
from ..formats.editions import Edition
from ..formats.notation import Move
from ..typing import Array, Bytes
from .records import Deal, write_record
from .spelling import legal_actions, move_ended_by

FIRST_CAPACITY = 64  # events for each seat. It doubles as a round needs.


class Past(NamedTuple):
    """All that leads from a starting position to the game as it is now."""

    edition: Edition
    deals: tuple[Deal, ...]
    """The stacked ones, by round."""
    decisions: Sequence[int]
    """The actions taken where there was a choice."""
    now: State


class Histories(NamedTuple):
    """The seats' histories up to some position. Copies of a game share it, so it never changes."""

    data: Bytes
    decisions: int
    """How many of the game's decisions led there."""
    events: Bytes
    totals: Array

    @classmethod
    def at(cls, data: Bytes) -> "Histories":
        players = opened(data, State).players
        events = np.zeros((players, FIRST_CAPACITY, EVENT_SIZE), np.int8)
        return cls(data, 0, events, np.zeros(players, np.int64))

    def of(self, seat: int) -> Bytes:
        rows = self.events[seat, : self.totals[seat]]
        return rows[1:] if len(rows) and not rows[0].any() else rows

    @classmethod
    def lost(cls, data: Bytes, decisions: int = 0) -> "Histories":
        """For a position with no known past. One blank event stands for all that is lost."""
        empty = cls.at(data)
        return empty._replace(decisions=decisions, totals=empty.totals + 1)

    def only(self, seat: int, data: Bytes) -> "Histories":
        """For a redealt position, where the other seats' histories are lost."""
        lost = Histories.lost(data)._replace(events=np.zeros_like(self.events))
        lost.events[seat], lost.totals[seat] = self.events[seat], self.totals[seat]
        return lost

    def caught_up(self, past: Past) -> "Histories":
        then = opened(self.data, State)
        if then.actions == past.now.actions and then.rounds == past.now.rounds:
            return self
        data, events, totals = self.data.copy(), self.events.copy(), self.totals.copy()
        state, rounds = opened(data, State), past.now.rounds
        state.last_round = past.now.last_round
        for before, action in _replay(data, past, self.decisions):
            if state.rounds == rounds:
                if max(totals.tolist()) + MOST_EVENTS > events.shape[1]:
                    events = np.concatenate([events, np.zeros_like(events)], axis=1)
                single_game.remember(before, data, action, events, totals)
        return Histories(data, len(past.decisions), events, totals)


def deal_round(data: Bytes, packed: Bytes, deals: Sequence[Deal]) -> None:
    """Deal the next round: the stacked one, if there is one."""
    state = opened(data, State)
    stacked = bool(deals) and state.rounds < len(deals)
    if stacked:
        deals[state.rounds].put(state)
    single_game.begin_round(data, packed, stacked)


def record_of(opening: Bytes, past: Past) -> dict[str, Any]:
    data = opening.copy()
    state = opened(data, State)
    deals: list[Deal] = []
    moves: list[list[Move]] = []
    for before, action in _replay(data, past, 0):
        if action == NONE:
            deals.append(Deal.of(state))
            moves.append([])
        elif not is_mid_move(state.question):
            moves[-1].append(move_ended_by(action, opened(before, State)))
    to_come = past.deals[len(deals) :]
    return write_record(
        opened(opening, State), past.edition, [*deals, *to_come], [*moves, *([] for _ in to_come)]
    )


def _replay(data: Bytes, past: Past, decided: int) -> Iterator[tuple[Bytes, int]]:
    """Play `data` on to the present. Yield each state left, and its action or NONE for a deal."""
    state, packed, actions = opened(data, State), past.edition.packed, past.now.actions
    decisions = iter(past.decisions[decided:])
    while (dealing := state.question == Question.DEAL) or state.actions < actions:
        before, action = data.copy(), NONE
        if dealing:
            deal_round(data, packed, past.deals)
        else:
            action = next(decisions) if state.choices > 1 else legal_actions(data)[0]
        single_game.advance(data, packed, action, False)
        yield before, action
