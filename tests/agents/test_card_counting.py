"""The inputs that count cards, and a trainer's afterstates, against the game itself."""

import copy

import numpy as np
import pytest

from pandaspin_agents.compiled.features.matchups import Matchup
from pandaspin_agents.compiled.features.move_ratings import UNIT
from pandaspin_agents.compiled.features.seat_holdings import (
    MATCHUP,
    SeatHolding,
    before_the_deal,
    seat_holdings,
)
from pandaspin_agents.compiled.features.splits import (
    BETS_MADE,
    SAFE,
    WEAK,
    Tallies,
    split_twice,
    tally,
)
from pandaspin_agents.compiled.features.tactics import FIRST, Tactics
from pandaspin_agents.compiled.rollouts.afterstates import afterstates
from pandaspin_agents.neural.move_network import rows_of
from pandaspin_env import BatchEnv, Edition
from pandaspin_env.constants import Context, Holding, MoveRow, Position

GAMES, VALUES = 200, "3456789TJQKA2"


def of(rows, layout, name, first=0):
    return rows[..., first:][..., layout.place(name)].squeeze()


def positions(steps, players=2, **settings):
    """A batch at each decision, with its step and the place of a legal move in each game."""
    batch, rng = BatchEnv(GAMES, players, seed=0, **settings), np.random.default_rng(0)
    step = batch.reset()
    for _ in range(steps):
        chosen = rng.integers(batch.moves().counts)
        yield batch, step, chosen
        step = batch.play(chosen)


@pytest.mark.parametrize(
    "settings",
    [
        {"players": 2, "episode": "round"},
        {"players": 3, "variant": True},
        {"players": 2, "editions": [Edition.random(seed) for seed in range(3)]},
    ],
)
def test_an_afterstate_is_where_the_move_leads(settings):
    compared, endings = 0, []
    for batch, step, chosen in positions(90, reward="points", **settings):
        moves, movers, before = batch.moves(), step.seat.copy(), batch.state()
        made = moves.actions[moves.starts + chosen]
        after = afterstates(before, np.ones(GAMES, int), made, batch.editions, 0)
        later = copy.deepcopy(batch)
        now = later.play(chosen)
        games, steps = np.arange(GAMES)[:, None], np.arange(batch.players)
        seats = (movers[:, None] + steps) % batch.players
        right = (after.wins[:, steps] == now.win_rewards[games, seats]).all(axis=1)
        right &= np.isclose(after.points[:, steps], now.rewards[games, seats], atol=1e-5).all(1)

        real = seat_holdings(later.state(), batch.editions)[0].reshape(GAMES, batch.players, -1)
        real = real[games, (seats - now.seat[:, None]) % batch.players]
        found, dealt = after.rows.reshape(real.shape), of(real, SeatHolding, "first_lead")[:, 0] > 0
        real[dealt] *= before_the_deal()
        # A drawn card and a blind swap are chance, which a position does not hold.
        drew = of(real, SeatHolding, "pile")[:, 0] != of(before, Position, "pile")
        swaps = of(moves.context, Context, "ability")[:, 8] > 0
        right &= (found == real).all(axis=(1, 2)) | now.terminated
        sure = ~(now.terminated | dealt | drew | swaps)
        assert right[sure].all()
        compared += sure.sum()
        endings += right[dealt | now.terminated].tolist()
    assert compared > 50 * GAMES
    assert len(endings) > 20
    assert np.mean(endings) > 0.95


def test_the_seed_shuffles_the_pile_once_for_all_of_a_positions_moves():
    *_, (batch, _, _) = positions(9)
    moves = batch.moves()
    twice = batch.state(), 2 * moves.counts, moves.actions.repeat(2, axis=0), batch.edition
    one, again, other = (
        afterstates(*twice, seed).rows.reshape(len(moves.games), 2, -1) for seed in (0, 0, 1)
    )
    draws = of(moves.features, MoveRow, "drawn") > 0
    assert (one == again).all()
    assert (one[:, 0] == one[:, 1]).all()
    assert (one != other)[draws].any(axis=(1, 2)).mean() > 0.8


def test_the_chances_foretell_the_next_seats_answers():
    told, happened = {"topped": [], "bombed": [], "trumped": []}, []
    for batch, step, chosen in positions(60, abilities=False):
        moves, seats = batch.moves(), step.seat.copy()
        rows = rows_of(moves, True)[moves.starts + chosen]
        made, later = moves.actions[moves.starts + chosen], copy.deepcopy(batch)
        after = afterstates(batch.state(), np.ones(GAMES, int), made, batch.edition, 0)
        answering = after.rows[1::2]
        now, answers = later.play(chosen), later.moves()
        kinds = of(answers.features, MoveRow, "bet_kind")
        verbs = of(answers.features, MoveRow, "verb")
        ways = np.c_[kinds[:, :4].any(axis=1), kinds[:, 4], verbs[:, 2]]
        can = np.logical_or.reduceat(ways, answers.starts)
        earning = of(rows, MoveRow, "earns").any(axis=1)
        # A batch makes forced moves by itself, so a last card may be led before anyone answers.
        more = of(rows, MoveRow, "hand_size") > 1
        plain = of(rows, MoveRow, "bet_kind")[:, :4].any(axis=1) & ~earning & more
        faced = (now.seat != seats) & of(answers.context, Context, "standing_kind").any(axis=1)
        happened.append((can & faced[:, None])[plain])
        for name, chances in told.items():
            chances.append(of(rows, Tactics, name, FIRST)[plain] / UNIT)
        asked = plain & faced
        assert ((of(answering, Matchup, "raises", MATCHUP) > 0) == can[:, 0])[asked].all()
        assert (of(answering, Matchup, "trumps", MATCHUP) == can[:, 2])[asked].all()
    for chances, truths in zip(told.values(), np.vstack(happened).T, strict=True):
        chances = np.hstack(chances)
        assert chances.mean() == pytest.approx(truths.mean(), abs=0.03)
        assert np.mean((chances - truths) ** 2) < 0.9 * truths.var()
        assert truths[chances == 0].mean() < 0.02


@pytest.mark.parametrize(
    ("hand", "laid", "bets"),
    [
        ("", "", (0, 0)),
        ("34567", "", (1, 1)),
        ("345678", "", (2, 2)),
        ("KA2", "", (2, 2)),
        ("3344559", "", (2, 2)),
        ("35", "4", (2, 1)),
        ("77779", "", (1, 1)),
    ],
)
def test_a_split_has_the_fewest_bets(hand, laid, bets):
    holding, tallies, counts = Holding(Holding.zeros()), Tallies(Tallies.zeros()), np.zeros((2, 4))
    holding.values[:], holding.laid_values[:] = (
        [*map(cards.count, VALUES)] for cards in (hand, laid)
    )
    tallies.of[:] = tally(1.0)
    split_twice(holding, tallies, *counts)
    assert tuple(counts[:, BETS_MADE]) == tuple(counts[:, WEAK]) == bets
    assert counts[0, SAFE] == ("7777" in hand)
