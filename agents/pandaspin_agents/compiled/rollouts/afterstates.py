"""Where whole moves lead in the true deal, as rows for a critic. Only a trainer may look."""

from typing import NamedTuple

import numpy as np

from pandaspin_env import Edition
from pandaspin_env.engine.encoding.holdings import Tallies, tally_cards
from pandaspin_env.engine.encoding.observation import SEATS, Position
from pandaspin_env.engine.encoding.observe import unseen
from pandaspin_env.engine.encoding.rewards import reward_points, reward_win
from pandaspin_env.engine.jit.chance import scramble, shuffle
from pandaspin_env.engine.jit.compiler import entry, kernel
from pandaspin_env.engine.jit.primitives import blank, copy_record, opened
from pandaspin_env.engine.jit.sets import without
from pandaspin_env.engine.rules.edition import PackedEdition
from pandaspin_env.engine.rules.state import Question, State, in_play, stack
from pandaspin_env.envs.editions import Blocks, as_blocks
from pandaspin_env.typing import Array, Bytes

from ..features.seat_holdings import SEAT_SIZE, before_the_deal, describe_seats, read_position
from .redeals import make_move


class Afterstates(NamedTuple):
    """The seat that made the move comes first, in each one's rows and rewards."""

    rows: Bytes
    """As from `seat_holdings`. A new round is as it was before its deal."""
    players: Array
    wins: Array
    """[moves, 5]: the `win` reward, which is 0 unless the game is over."""
    points: Array
    """[moves, 5]: the `points` reward."""


def afterstates(
    positions: Bytes, counts: Array, actions: Array, editions: Edition | Blocks, seed: int
) -> Afterstates:
    """Make each position's `counts` legal moves, which are rows of `Moves.actions`.

    A position does not show the order of the pile, so the seed shuffles it, once for all its moves.
    """
    players = positions[:, Position.place("seated")].sum(axis=1).repeat(counts)
    rows = np.zeros((players.sum(), SEAT_SIZE), np.int8)
    rewards, dealt = np.zeros((len(players), 2, SEATS), np.float32), np.zeros(len(players), bool)
    seeds, first, row = np.random.default_rng(seed).integers(2**63, size=len(counts)), 0, 0
    for games, edition in as_blocks(editions, len(positions)):
        own, moves = (positions[games], seeds[games], counts[games]), slice(first, None)
        row += try_moves(
            *own, actions[moves], edition.packed, rows[row:], rewards[moves], dealt[moves]
        )
        first += counts[games].sum()
    rows[dealt.repeat(players)] *= before_the_deal()
    return Afterstates(rows, players, rewards[:, 0], rewards[:, 1])


@entry
def try_moves(
    positions: Bytes,
    seeds: Array,
    counts: Array,
    actions: Array,
    packed: Bytes,
    rows: Bytes,
    rewards: Array,
    dealt: Array,
) -> int:
    """Fill in the zeros of the last three, and return how many rows that took."""
    edition, tallies, move, used = opened(packed, PackedEdition), blank(Tallies), 0, 0
    before, after = blank(State), blank(State)
    tally_cards(edition, tallies)
    for game in range(len(counts)):
        if counts[game]:
            read_position(positions[game], edition, before)
            shuffle_deck(before, edition, seeds[game])
        for _ in range(counts[game]):
            copy_record(before, after)
            make_move(after, edition, actions[move])
            reward_win(after.winner, after.players, rewards[move, 0])
            reward_points(after.scores, before.scores, after.players, rewards[move, 1])
            dealt[move] = after.rounds != before.rounds
            if after.question != Question.OVER:
                describe_seats(after, edition, tallies, rows[used:])
            move, used = move + 1, used + after.players
    return used


@kernel
def shuffle_deck(state: State, edition: PackedEdition, seed: int) -> None:
    """The order of the cards that are dealt also matters: it settles a blind swap."""
    pile = unseen(state, edition, state.seat)
    for seat in range(state.players):
        pile = without(pile, state.hands[seat])
    state.stream[0], state.deck_size = scramble(seed), 0
    stack(state, without(in_play(state, edition), pile))
    state.drawn = state.deck_size
    stack(state, pile)
    shuffle(state.stream, state.deck, 0, state.drawn)
    shuffle(state.stream, state.deck, state.drawn, state.deck_size)
