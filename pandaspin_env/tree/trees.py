"""One round as plain arrays: building it, looking into it, and best responses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..engine.encoding.history import EVENT_SIZE
from ..engine.encoding.observation import OBSERVATION_SIZE
from ..engine.encoding.rewards import win_rewards
from ..engine.jit.layout import Record
from ..engine.jit.primitives import opened
from ..engine.rules.actions import ACTIONS
from ..engine.rules.cards import NONE
from ..errors import SettingError
from ..typing import Array, Bytes
from . import sequences, walk
from .chance import Point
from .nodes import Node
from .walk import MAX_DEPTH, EventWords, Frame, Link, Progress, StateRow

STEPS = 2**17  # of the walk at a call, which cannot be interrupted


class Side(NamedTuple):
    """One seat's information states, in the sequence form that `sequences` describes."""

    parents: Array
    firsts: Array
    links: Array
    """For each state, one of its nodes."""
    at_losses: Array
    """The seat's last sequence at each leaf where the starter loses."""

    @property
    def sequences(self) -> int:
        return int(self.firsts[-1])

    def plan(self, weights: Array) -> Array:
        """The plan that takes each state's actions in proportion to their weights."""
        plan = np.empty(self.sequences)
        sequences.realize(self.parents, self.firsts, weights, plan)
        return plan

    def probabilities(self, weights: Array) -> Array:
        """For each sequence, the probability of its last action in that plan."""
        return self._replace(parents=np.zeros_like(self.parents)).plan(weights)


@dataclass(frozen=True, eq=False)
class Tree:
    """A round with a known set-up and mandate. Seat 0 starts."""

    root: Node
    sides: tuple[Side, ...]
    loss_chances: Array
    wins: tuple[int, ...]
    """The starter's losses are in order of the winner. Each seat's begin here, and the last end."""
    links: Bytes
    nodes: int
    """The leaves, and the nodes that have two branches or more."""
    longest_history: int

    def look(self, seat: int, states: Array, history: int = 0) -> dict[str, Bytes]:
        """The batch of observations that a seat is given at some of its information states."""
        rows = len(states)
        seen = {
            "observation": np.zeros((rows, OBSERVATION_SIZE), np.int8),
            "action_mask": np.zeros((rows, ACTIONS), np.int8),
            "history": np.zeros((rows, history, EVENT_SIZE), np.int8),
        }
        wanted, packed = self.sides[seat].links[states], self.root.edition.packed
        walk.look_at(wanted, self.links, packed, *_path_from(self.root), *seen.values())
        return {name: part for name, part in seen.items() if history or name != "history"}

    def add_payoffs(self, seat: int, plans: Sequence[Array], values: Array) -> None:
        """Add to each of a seat's sequences what its leaves pay beyond a win by the starter.

        `plans` has one for each seat. The seat's own is not read.
        """
        # The starter's payoff changes at each of its losses, and another seat's at its own wins.
        leaves = slice(self.wins[seat], self.wins[seat + 1]) if seat else slice(None)
        rewards = win_rewards([0, seat or 1], len(self.sides))[:, seat]
        lasts, others = [side.at_losses[leaves] for side in self.sides], list(plans)
        own, _ = lasts.pop(seat), others.pop(seat)
        chances, change = self.loss_chances[leaves], rewards[1] - rewards[0]
        sequences.add_payoffs(own, tuple(lasts), chances, change, tuple(others), values)

    def best_response(self, seat: int, plans: Sequence[Array]) -> float:
        """The most that a seat can expect against the others' plans."""
        side = self.sides[seat]
        self.add_payoffs(seat, plans, values := np.zeros(side.sequences))
        return self._if_starter_wins(seat) + sequences.best_value(side.parents, side.firsts, values)

    def value(self, seat: int, plans: Sequence[Array]) -> float:
        """What a seat expects if all keep to their plans."""
        self.add_payoffs(seat, plans, values := np.zeros(self.sides[seat].sequences))
        return self._if_starter_wins(seat) + float(values @ plans[seat])

    def _if_starter_wins(self, seat: int) -> float:
        return float(win_rewards(0, len(self.sides))[seat])


class Walk:
    """Builds a tree. Iterating it does the work, and yields the new nodes of each short stretch."""

    def __init__(self, root: Node) -> None:
        self._root, self._progress = root, opened(Progress.zeros(), Progress)
        self._progress.sequences[:], self._progress.links = 1, 1
        self._states, self._links = StateRow.zeros(0), Link.zeros(1)
        self._losses: list[Array] = [
            np.zeros(0),
            np.zeros(0, np.int8),
            np.zeros((0, root.players), np.int32),
        ]

    def __iter__(self) -> Iterator[int]:
        progress, slots = self._progress, np.zeros(0, np.int32)
        (points, events), frames = _path_from(self._root), Frame.zeros(MAX_DEPTH)
        opened(frames[0], Frame).chance[0] = 1.0
        while progress.depth != NONE:
            self._states = _with_room(self._states, progress.states)
            self._links = _with_room(self._links, progress.links + MAX_DEPTH)
            self._losses = [_with_room(rows, progress.losses) for rows in self._losses]
            if len(slots) < (wanted := 2 * (progress.states + STEPS)):
                slots = np.zeros(1 << wanted.bit_length(), np.int32)
                walk.fill_slots(self._states[: progress.states], slots)
            before, found = progress.nodes, (self._states, self._links, *self._losses)
            packed = self._root.edition.packed
            walk.walk_on(STEPS, packed, progress.data, points, frames, events, slots, *found)
            if progress.too_deep or progress.longest > MAX_DEPTH:
                raise SettingError(f"a round can last over {MAX_DEPTH} moves: use a smaller deck")
            yield progress.nodes - before

    def tree(self) -> Tree:
        """The result, once the walk is over."""
        progress = self._progress
        states = _fields(self._states[: progress.states], StateRow)
        chances, winners, at_losses = (rows[: progress.losses] for rows in self._losses)
        seats, sides = range(self._root.players), []
        won_by = [winners == seat for seat in seats]

        def by_winner(rows: Array) -> Array:
            return np.concatenate([rows[own] for own in won_by])

        for seat in seats:
            own = states["seat"] == seat
            firsts = np.append(states["first"][own], np.int32(progress.sequences[seat]))
            lasts = by_winner(at_losses[:, seat])
            sides.append(Side(states["parent"][own], firsts, states["link"][own], lasts))
        wins = (0, *np.cumsum([own.sum() for own in won_by]).tolist())
        rest = self._links[: progress.links].copy(), progress.nodes + 1, progress.longest
        return Tree(self._root, tuple(sides), _compact(by_winner(chances)), wins, *rest)


def sample_nodes(root: Node, paths: int, rng: np.random.Generator) -> Array:
    """Unbiased guesses at `Tree.nodes`, each from one random path."""
    stream, guesses = rng.integers(2**63, size=1, dtype=np.uint64), np.empty(paths)
    walk.guess_sizes(root.edition.packed, *_path_from(root), stream, guesses)
    return guesses


def _path_from(root: Node) -> tuple[Bytes, Bytes]:
    """Room for the nodes of a path, and for the seats' histories along it."""
    points = Point.zeros(MAX_DEPTH)
    points[0] = root.data
    return points, EventWords.zeros(root.players, MAX_DEPTH)


def _with_room(rows: Array, used: int) -> Array:
    if len(rows) >= used + STEPS:
        return rows
    more = np.empty((2 * (used + STEPS), *rows.shape[1:]), rows.dtype)  # untouched pages are free
    more[: len(rows[:used])] = rows[:used]
    return more


def _compact(chances: Array) -> Array:
    """Equal chances are kept once, since a pass over a large tree is bound by its reads."""
    return (
        np.broadcast_to(chances[:1], chances.shape) if (chances == chances[:1]).all() else chances
    )


def _fields(rows: Bytes, layout: type[Record]) -> Any:
    return rows.view(layout.dtype)[:, 0]
