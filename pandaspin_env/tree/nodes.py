"""The game as a tree of unchanging nodes, for Python."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from typing import Any

import numpy as np

from ..engine import single_game
from ..engine.encoding.history import EVENT_SIZE
from ..engine.encoding.observation import OBSERVATION_SIZE, POSITION_SIZE
from ..engine.jit.primitives import bits, each, opened
from ..engine.rules.actions import ACTIONS
from ..engine.rules.cards import CARDS, NONE, SUITS
from ..engine.rules.rounds import mandates_to_come
from ..engine.rules.state import MIN_SUITS, Question, Settings
from ..formats.editions import Edition
from ..formats.names import SUIT_NAMES, TILE_NAMES
from ..game.settings import Setup
from ..game.spelling import legal_actions
from ..render.decoding import view_of
from ..render.views import View
from ..typing import Array, Bytes
from .chance import Chance, Point, open_round, take_branch, weigh_outcomes

# Room for the events of one branch, even if all the rest of the round is forced.
SPARE_EVENTS = 16 * CARDS


@dataclass(frozen=True, eq=False)
class Node:
    """A decision, a choice by chance, or the end of a round. Seat 0 starts the first round."""

    edition: Edition
    data: Bytes
    histories: tuple[Bytes, ...] = ()
    """Each seat's events of this round. There are none until the hands are dealt."""

    @classmethod
    def roots(cls, setup: Setup) -> list["Node"]:
        """Each set-up that the settings allow, before its first mandate. All are equally likely."""
        given, switch = opened(setup.data, Settings), (0, 1)
        options: dict[str, Any] = {
            name: switch if getattr(given, name) == NONE else [getattr(given, name)]
            for name in ("tile", "abilities", "variant")
        }
        options["suits"] = [given.suits]
        if not given.suits and not setup.edition.deck:
            chosen = combinations(range(SUITS), max(setup.players, MIN_SUITS))
            options["suits"] = [sum(1 << suit for suit in suits) for suits in chosen]
        roots = []
        for values in product(*options.values()):
            settings, data = setup.data.copy(), Point.zeros()
            for name, value in zip(options, values, strict=True):
                setattr(opened(settings, Settings), name, value)
            single_game.begin_game(data, setup.edition.packed, settings, 0)
            opened(data, Point).starter = 0
            roots.append(cls(setup.edition, data))
        return roots

    @cached_property
    def _point(self) -> Point:
        return opened(self.data, Point)

    @property
    def settings(self) -> dict[str, Any]:
        """What the set-up has chosen."""
        point = self._point
        return {
            "suits": [SUIT_NAMES[suit] for suit in bits(point.suits)],
            "panda": TILE_NAMES[point.tile],
            "abilities": bool(point.abilities),
            "variant": bool(point.variant),
        }

    @property
    def players(self) -> int:
        return self._point.players

    @property
    def mandate(self) -> int:
        return self._point.mandate

    @property
    def to_move(self) -> int | None:
        """The seat that has a decision here, if one has."""
        point = self._point
        return None if point.chance or point.question >= Question.DEAL else point.seat

    @property
    def winner(self) -> int | None:
        return None if self._point.winner == NONE else self._point.winner

    @property
    def between_rounds(self) -> bool:
        return self._point.question == Question.DEAL and not self._point.chance

    def mandates(self) -> list[int]:
        """Between rounds, the mandates that may come next, all equally likely; or only NONE."""
        point = self._point
        if not (point.abilities or point.variant):
            return [NONE]
        return list(bits(mandates_to_come(point)))

    def next_round(self, mandate: int) -> "Node":
        """The node at which a round's first card is dealt."""
        data = self.data.copy()
        open_round(data, self.edition.packed, mandate)
        return Node(self.edition, data)

    def branches(self) -> list[int]:
        """The legal actions, or the cards that chance may choose. A round's end has none."""
        return list(each(self._point.outcomes)) if self._point.chance else legal_actions(self.data)

    def chances(self) -> Array:
        """Where chance chooses a card, the probability of each card."""
        chances = np.zeros(CARDS)
        weigh_outcomes(self.data, self.edition.packed, chances)
        return chances

    def child(self, branch: int) -> "Node":
        """The node after one of `branches`, and after the forced actions that follow it."""
        before, data = self._point.totals.tolist(), np.empty_like(self.data)
        room = max(before) + SPARE_EVENTS
        events = np.empty((self._point.players, room, EVENT_SIZE), np.int8)
        take_branch(self.data, self.edition.packed, branch, events, data)
        point = opened(data, Point)
        if point.chance == Chance.DEAL:
            return Node(self.edition, data)
        for seat, history in enumerate(self.histories):
            events[seat, : len(history)] = history
        totals = point.totals[: point.players].tolist()
        histories = tuple(events[seat, :total].copy() for seat, total in enumerate(totals))
        return Node(self.edition, data, histories)

    def observe(self, seat: int, history: int = 0) -> dict[str, Bytes]:
        """As `Game.observe`. It is all zeros until the hands are dealt."""
        observation, mask = np.zeros(OBSERVATION_SIZE, np.int8), np.zeros(ACTIONS, np.int8)
        rows = np.zeros((history, EVENT_SIZE), np.int8)
        if self.histories:
            single_game.look(self.data, self.edition.packed, seat, observation, mask)
            kept = min(history, len(events := self.histories[seat]))
            rows[history - kept :] = events[len(events) - kept :]
        seen = {"observation": observation, "action_mask": mask}
        return seen | ({"history": rows} if history else {})

    def view(self) -> View:
        """The table with all hands shown, once they are dealt."""
        point, position = self._point, np.zeros(POSITION_SIZE, np.int8)
        position[:OBSERVATION_SIZE] = self.observe(point.seat)["observation"]
        single_game.add_secrets(self.data, self.edition.packed, position)
        mover = point.seat if point.question < Question.DEAL else None
        return view_of(position, self.edition, point.seat, mover, point.rounds, self.winner)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Node":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Node, (self.edition, self.data, self.histories)
