"""The compiled walk of one round, and the way back to any of its decisions."""

import numpy as np

from ..engine.encoding.history import EVENT_SIZE, Event
from ..engine.encoding.observation import Observation
from ..engine.encoding.observe import observe
from ..engine.jit.chance import below, scramble
from ..engine.jit.compiler import entry, kernel
from ..engine.jit.layout import Record, array
from ..engine.jit.primitives import blank, copy_record, opened, signed, unsigned
from ..engine.rules.actions import MAX_PLAYERS, mark_actions
from ..engine.rules.cards import NONE
from ..engine.rules.edition import PackedEdition
from ..engine.rules.state import Question
from ..typing import Array, Bytes
from .chance import Chance, Point, chance_of, count_branches, follow, nth_branch

MAX_DEPTH = 256


class EventWords(Record):
    """An event, with zeros after it."""

    words: Array = array(-(-EVENT_SIZE // 8), dtype=np.uint64)


class Frame(Record):
    """What the walk knows of one node on its path."""

    branch: int  # the one that led here
    visited: int  # how many of its own have been taken
    chance: Array = array(1, dtype=np.float64)  # of the outcomes on the way
    sequences: Array = array(MAX_PLAYERS)  # each seat's last
    hashes: Array = array(MAX_PLAYERS, dtype=np.uint64)  # of each seat's history
    first: int  # at a decision, the sequence of its first action
    link: int  # its place among the links, or NONE


class Progress(Record):
    depth: int  # NONE once the walk is over
    too_deep: int
    nodes: int  # leaves, and nodes with two branches or more
    states: int
    links: int
    losses: int
    sequences: Array = array(MAX_PLAYERS)
    longest: int  # history, in events


class StateRow(Record):
    """An information state: a history, and the seat's last sequence for its half-made move."""

    hash: int = array(dtype=np.uint64)
    parent: int = array(dtype=np.int32)
    first: int = array(dtype=np.int32)
    link: int = array(dtype=np.int32)  # to one of its nodes
    seat: int = array(dtype=np.int8)


class Link(Record):
    """A node, as a branch from an earlier one. Link 0 is the root."""

    parent: int = array(dtype=np.int32)
    branch: int = array(dtype=np.int32)


class Path(Record):
    links: Array = array(MAX_DEPTH + 1, dtype=np.int32)


@entry
def walk_on(
    steps: int,
    packed: Bytes,
    progress_data: Bytes,
    points: Bytes,
    frames: Bytes,
    events: Bytes,
    slots: Array,
    states: Bytes,
    links: Bytes,
    loss_chances: Array,
    loss_winners: Bytes,
    loss_sequences: Array,
) -> None:
    """Go on, depth first. Each array has room for a row at each step, and `links` for a path.

    A *loss* is a leaf at which the starter loses. Its wins are all the others, so are not kept.
    """
    edition, progress = opened(packed, PackedEdition), opened(progress_data, Progress)
    spare = blank(Point)
    for _ in range(steps):
        depth = progress.depth
        while opened(frames[depth], Frame).visited == count_branches(opened(points[depth], Point)):
            progress.depth = depth = depth - 1
            if depth == NONE:
                return
        if depth + 1 == MAX_DEPTH:
            progress.too_deep, progress.depth = True, NONE
            return
        descend(edition, depth, points, frames, events, spare)
        point, frame = opened(points[depth + 1], Point), opened(frames[depth + 1], Frame)
        progress.nodes += count_branches(point) != 1
        if point.question == Question.OVER:
            note_leaf(point, frame, progress, loss_chances, loss_winners, loss_sequences)
            continue
        progress.depth += 1
        if point.chance == Chance.NOTHING:
            frame.first = find_state(point, frames, progress, slots, states, links)


@kernel
def descend(
    edition: PackedEdition, depth: int, points: Bytes, frames: Bytes, events: Bytes, spare: Point
) -> None:
    """Take a node's next branch."""
    parent, above = opened(points[depth], Point), opened(frames[depth], Frame)
    point, frame = opened(points[depth + 1], Point), opened(frames[depth + 1], Frame)
    copy_record(parent, point)
    copy_record(above, frame)
    frame.branch, frame.visited, frame.link = nth_branch(parent, above.visited), 0, NONE
    if parent.chance == Chance.NOTHING:
        frame.sequences[parent.seat] = above.first + above.visited
    else:
        frame.chance[0] *= chance_of(parent, edition, frame.branch)
    above.visited += 1
    follow(point, edition, frame.branch, events, spare)
    if point.question != Question.OVER:
        for seat in range(point.players):
            for number in range(parent.totals[seat], point.totals[seat]):
                words = opened(events[seat, number % MAX_DEPTH], EventWords).words
                for index in range(len(words)):
                    frame.hashes[seat] = scramble(frame.hashes[seat] ^ words[index])


@kernel
def note_leaf(
    point: Point, frame: Frame, progress: Progress, chances: Array, winners: Bytes, sequences: Array
) -> None:
    for seat in range(point.players):
        progress.longest = max(progress.longest, point.totals[seat])
    if point.winner != 0:
        chances[progress.losses], winners[progress.losses] = frame.chance[0], point.winner
        for seat in range(point.players):
            sequences[progress.losses, seat] = frame.sequences[seat]
        progress.losses += 1


@kernel
def find_state(
    point: Point, frames: Bytes, progress: Progress, slots: Array, states: Bytes, links: Bytes
) -> int:
    """The first sequence of the mover's information state, which is added if it is new."""
    frame, seat = opened(frames[progress.depth], Frame), point.seat
    key, parent = frame.hashes[seat], frame.sequences[seat]
    slot = home(key, parent, slots)
    while slots[slot]:
        row = opened(states[slots[slot] - 1], StateRow)
        if row.hash == key and row.parent == parent and row.seat == seat:
            return row.first
        slot = (slot + 1) & (len(slots) - 1)
    row = opened(states[progress.states], StateRow)
    slots[slot] = progress.states = progress.states + 1
    row.hash, row.parent, row.seat, row.first = key, parent, seat, progress.sequences[seat]
    row.link = link_path(frames, progress, links)
    progress.sequences[seat] += point.choices
    return row.first


@kernel
def home(key: int, parent: int, slots: Array) -> int:
    return signed(scramble(key ^ unsigned(parent)) & unsigned(len(slots) - 1))


@entry
def fill_slots(states: Bytes, slots: Array) -> None:
    """Enter the information states in a new, zeroed hash table."""
    for state in range(len(states)):
        row = opened(states[state], StateRow)
        slot = home(row.hash, row.parent, slots)
        while slots[slot]:
            slot = (slot + 1) & (len(slots) - 1)
        slots[slot] = state + 1


@kernel
def link_path(frames: Bytes, progress: Progress, links: Bytes) -> int:
    """Keep the way to the present node, and return its link."""
    known = progress.depth
    while opened(frames[known], Frame).link == NONE:
        known -= 1
    for depth in range(known + 1, progress.depth + 1):
        frame, link = opened(frames[depth], Frame), opened(links[progress.links], Link)
        link.parent, link.branch = opened(frames[depth - 1], Frame).link, frame.branch
        frame.link = progress.links
        progress.links += 1
    return opened(frames[progress.depth], Frame).link


@entry
def guess_sizes(packed: Bytes, points: Bytes, events: Bytes, stream: Array, guesses: Array) -> None:
    """Each is an unbiased guess at the nodes under `points[0]`, from a random path (Knuth 1975)."""
    edition, spare, point = opened(packed, PackedEdition), blank(Point), opened(points[1], Point)
    for path in range(len(guesses)):
        copy_record(opened(points[0], Point), point)
        width, total = 1.0, 0.0
        for _ in range(MAX_DEPTH):
            if point.question == Question.OVER:
                break
            branches = count_branches(point)
            total += width * (branches > 1)
            width *= branches
            follow(point, edition, nth_branch(point, below(stream, branches)), events, spare)
        guesses[path] = total + width


@entry
def look_at(
    wanted: Array,
    links: Bytes,
    packed: Bytes,
    points: Bytes,
    events: Bytes,
    observations: Bytes,
    masks: Bytes,
    histories: Bytes,
) -> None:
    """Fill in the zeroed rows of what the mover knows at each link. `points[0]` is the root."""
    edition, spare = opened(packed, PackedEdition), blank(Point)
    path, held = blank(Path).links, blank(Path).links
    for row in range(len(wanted)):
        link, length = wanted[row], 0
        while link != 0:
            path[length], link = link, opened(links[link], Link).parent
            length += 1
        for depth in range(1, length + 1):
            link = path[length - depth]
            if held[depth] != link:  # or else it is still there from the row before
                point = opened(points[depth], Point)
                copy_record(opened(points[depth - 1], Point), point)
                follow(point, edition, signed(opened(links[link], Link).branch), events, spare)
                held[depth], held[depth + 1] = link, 0
        point = opened(points[length], Point)
        observe(point, edition, point.seat, opened(observations[row], Observation))
        mark_actions(point.legal, masks[row])
        total, size = point.totals[point.seat], histories.shape[1]
        for back in range(1, min(total, size) + 1):
            event = opened(events[point.seat, total - back], Event)
            copy_record(event, opened(histories[row, size - back], Event))
