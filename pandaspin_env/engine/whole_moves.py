"""What Python calls to describe whole moves, from games or from their observations."""

from ..typing import Array, Bytes
from .encoding.determinize import which
from .encoding.move_fields import CONTEXT_SIZE
from .encoding.moves import Trail, Walk, begin_walk, describe_decision
from .encoding.observation import Observation
from .encoding.reading import read
from .jit.compiler import entry
from .jit.primitives import blank, copy_record, opened, wipe
from .rules.cards import NONE
from .rules.edition import PackedEdition
from .rules.state import Question, State


@entry
def read_observations(observations: Bytes, packed: Bytes, games: Bytes) -> int:
    """Fill in a game for each observation. Return the first that is of no position, or NONE."""
    edition = opened(packed, PackedEdition)
    for row in range(len(games)):
        state = opened(games[row], State)
        if which(opened(observations[row], Observation).question) == NONE:
            copy_record(blank(State), state)
            state.question = Question.OVER
        elif not read(observations[row], edition, state):
            return row
    return NONE


@entry
def describe_games(
    start: int,
    stop: int,
    games: Bytes,
    packed: Bytes,
    counts: Array,
    contexts: Bytes,
    rows: Bytes,
    spellings: Array,
) -> int:
    """Describe games for as long as their moves fit in the rows. Return the first left out."""
    edition, walk, trail, used = opened(packed, PackedEdition), blank(Walk), blank(Trail), 0
    begin_walk(edition, walk)
    for game in range(start, stop):
        state, count = opened(games[game], State), 0
        if state.question == Question.OVER:
            wipe(contexts[game], CONTEXT_SIZE)
        else:
            count = describe_decision(
                state, edition, walk, trail, contexts[game], rows, spellings, used
            )
        if count == NONE:
            return game
        counts[game] = count
        used += count
    return stop
