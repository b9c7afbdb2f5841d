"""Whole moves as arrays: one row for each legal move, saying what the move leaves behind."""

import random
from collections import Counter

import numpy as np
import pytest

from pandaspin_env import BatchEnv, Edition, Game, IllegalMoveError, SettingError, describe_moves
from pandaspin_env.constants import VALUE_NAMES
from pandaspin_env.engine.jit.primitives import opened
from pandaspin_env.engine.rules.cards import ELEMENTS
from pandaspin_env.engine.rules.edition import PackedEdition
from pandaspin_env.engine.rules.turns import list_answers
from pandaspin_env.envs import moves as moves_module
from pandaspin_env.game.spelling import list_moves
from pandaspin_env.pandaspin_v0 import action_name, decode
from support.designing import some_edition
from support.positions import by_actions
from support.recorded import before_any_move, conformance_records
from support.stacking import dealt, play


def moves_of(game):
    return describe_moves(game.observe(game.to_move), game.edition)


def spelt(moves):
    return [[action for action in row if action >= 0] for row in moves.actions.tolist()]


def row_of(game, move):
    index = list(map(str, game.legal_moves())).index(move)
    fields = decode(moves_of(game).features[index])
    return {name: field.tolist() for name, field in fields.items()}


def counted(values):
    return {name: count for name, count in zip(VALUE_NAMES, values, strict=True) if count}


def shown_values(cards):
    return Counter(word for card in cards for word in card.face if word in VALUE_NAMES)


def test_a_bet_leaves_the_rest_of_the_hand_and_lays_cards_that_would_return_spun():
    game = dealt("fire-3 earth-3 wood-K fire-element", "fire-4 earth-4 wood-4 wood-2")
    row = row_of(game, "set 3x2: fire-3 earth-3")
    assert counted(row["values"]) == counted(row["white"]) == {"K": 1}
    assert (counted(row["spun_values"]), row["spun_symbols"]) == ({"A": 1}, [1, 0, 0, 0])
    assert (counted(row["laid_values"]), row["laid_symbols"]) == ({"7": 1, "8": 1}, [0, 1, 1, 0])
    assert (row["elements"], row["element_kinds"], row["hand_size"]) == (1, [1, 0, 0, 0], 2)
    assert (row["bet_kind"], counted(row["bet_top"]), row["bet_cards"]) == (
        [0, 1, 0, 0, 0],
        {"3": 1},
        2,
    )
    # Every higher value has two unseen cards, and the earth element beats a set.
    assert (row["shown_answers"], row["open_answers"], row["element_answers"]) == (0, 12, 1)


def test_a_pass_takes_the_laid_cards_back_and_an_element_draws_unseen_ones():
    game = dealt("fire-3 earth-3 fire-element", "fire-4 earth-4 wood-2", pile="wood-9 wood-10")
    play(game, "single 3: fire-3", "single 4: fire-4")
    passed, element = row_of(game, "pass"), row_of(game, "play fire-element")
    assert (counted(passed["blue"]), passed["symbols"]) == ({"7": 1}, [0, 0, 1, 0])
    assert (passed["hand_size"], passed["public_size"], passed["laid_size"]) == (3, 1, 0)
    assert (counted(element["values"]), element["drawn"], element["hand_size"]) == ({"3": 1}, 2, 1)


def test_the_context_names_the_ability_and_not_the_animal():
    game = dealt("fire-7 earth-3", "fire-4 earth-4", mandate="goat")
    context = decode(moves_of(game).context[0])
    assert (context["ability"].argmax(), counted(context["herald_value"])) == (7, {"7": 1})
    assert context["short"].tolist() == [14, 14, 0, 0, 0]
    play(game, "single 7: fire-7")
    assert (row_of(game, "activate")["points"], row_of(game, "skip")["points"]) == (1, 0)


@pytest.mark.parametrize("part", range(4))
def test_in_every_conformance_position_the_rows_are_the_legal_moves(part):
    for record in conformance_records()[part::4]:
        game, seen, legal, made = Game.from_record(before_any_move(record)), [], [], []
        for round_ in record["rounds"]:
            for move in round_["moves"]:
                seen.append(game.observe(game.to_move)["observation"])
                made.append((game.to_move, game.actions(move)))
                for action in made[-1][1]:
                    game.apply(action)
            legal += zip(round_["legal"], round_["moves"], strict=True)
        moves = describe_moves(seen)
        assert moves.counts.tolist() == [len(texts) for texts, _ in legal]
        rows = spelt(moves)
        for start, (texts, _), (seat, actions) in zip(moves.starts, legal, made, strict=True):
            own = rows[start : start + len(texts)]
            assert actions in own
            written = [written_as(row, seat, record["players"]) for row in own]
            assert sorted(written) == sorted(map(without_verb, texts))


def written_as(actions, seat, players):
    """The words of a row's actions, in the form that `without_verb` gives a move's."""
    words = [action_name(action).removeprefix("as ") for action in actions]
    if words[0].startswith("target"):
        return [f"target {(seat + int(words[0][-1])) % players}"]
    if words[0] == "heralds":
        symbols = [word for word in words[1:] if " " not in word and word != "skip"]
        return [words[-1] if " " in words[-1] else "pass", *symbols]
    return words


def without_verb(text):
    head, colon, cards = text.partition(": ")
    if colon:
        return [head, *(card.rpartition("=")[2] for card in cards.split())]
    return [text.split()[1] if "-" in text else text]


@pytest.mark.parametrize("seed", range(12))
def test_each_row_holds_what_its_move_leaves_in_any_edition(seed):
    edition = some_edition(seed, hand_size=6) if seed % 2 else Edition.random(seed)
    game = Game(2 + seed % 4, seed, variant=seed % 3 > 0, edition=edition, episode="round")
    rng = random.Random(seed)
    for game in by_actions(game, seed, most=80):  # noqa: B020
        seat, legal, moves = game.to_move, game.legal_moves(), moves_of(game)
        assert list_moves(game.observe(seat), edition, seat) == legal
        index = rng.randrange(len(legal))
        assert spelt(moves)[index] == game.actions(legal[index])
        row, after = decode(moves.features[index]), game.copy()
        after.play(legal[index])
        known = {card.name for held in game.view(seat).seats for card in held.hand + held.laid}
        known |= set(game.view(seat).discards)
        hand = after.view(seat).seats[seat].hand
        kept = [card for card in hand if card.name in known]
        assert counted(row["values"]) == shown_values(kept)
        assert counted(row["blue"]) == shown_values(card for card in kept if card.blue)
        assert (row["hand_size"], row["drawn"]) == (len(kept), len(hand) - len(kept))
        assert min(field.min() for field in row.values()) >= 0


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_in_the_middle_of_a_move_the_rows_are_those_that_it_began_with(players):
    middles, whole, taken = 0, None, []
    game, rng = Game(players, players, variant=True), random.Random(players)
    while game.round < 3 and game.winner is None:
        moves = moves_of(game)
        if whole is None or taken in spelt(whole):
            whole, taken = moves, []
        else:
            left = [row[: len(taken)] == taken for row in spelt(whole)]
            assert np.array_equal(moves.features, whole.features[left])
            assert np.array_equal(moves.context, whole.context)
            middles += 1
        taken.append(rng.choice(game.legal_actions()))
        game.apply(taken[-1])
    assert middles > 20


def test_a_policy_over_moves_makes_each_as_likely_through_the_actions():
    game = Game(2, seed=3)
    weights = np.random.default_rng(0).normal(size=moves_of(game).features.shape[1])

    def policy(moves):
        odds = np.exp(moves.features @ weights / 3)
        return odds / odds.sum()

    moves = moves_of(game)
    assert max(map(len, spelt(moves))) > 3
    for actions, wanted in zip(spelt(moves), policy(moves), strict=True):
        later, chance = game.copy(), 1.0
        for action in actions:
            here = moves_of(later)
            chance *= here.action_probabilities(policy(here))[0, action]
            later.apply(action)
        assert chance == pytest.approx(wanted)


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_redealing_what_a_seat_cannot_place_leaves_its_rows(players):
    batch, compared = BatchEnv(40, players, players, variant=None), 0
    step = batch.reset()
    for _ in range(150):  # the batch knows the true cards, and an observation does not
        true, imagined = batch.moves(), describe_moves(step.observation)
        for name in ("counts", "features", "context", "actions"):
            assert np.array_equal(getattr(true, name), getattr(imagined, name)), name
        compared += decode(true.features)["drawn"].any()
        step = batch.step(batch.sample())
    assert compared > 50


@pytest.mark.parametrize("players", [2, 5])
def test_playing_a_row_is_playing_its_move(players):
    settings = {"variant": True, "episode": "round"}
    batch, rng = BatchEnv(6, players, 1, history=8, **settings), np.random.default_rng(0)
    step, ended = batch.reset(), 0
    games = [Game(players, seed, **settings) for seed in batch.seeds]
    for _ in range(120):
        for row, game in enumerate(games):
            assert np.array_equal(game.advance()["observation"], step.observation[row])
            assert np.array_equal(game.history(game.to_move, 8), step.history[row])
        indices, moving = rng.integers(batch.moves().counts), rng.random(6) < 0.9
        step = batch.play(np.where(moving, indices, -7), moving)
        for row in np.flatnonzero(moving):
            games[row].play(games[row].legal_moves()[indices[row]])
            if games[row].advance() is None:
                assert (step.terminated[row], step.winner[row]) == (True, games[row].winner)
                assert step.win_rewards[row] == pytest.approx(step.rewards[row])
                games[row], ended = Game(players, batch.seeds[row], **settings), ended + 1
    assert ended > 0


def watery_game():
    """The leader's hand is all water."""
    data = Edition.house().to_dict()
    data["blue"] = {suit: dict.fromkeys(sides, "water") for suit, sides in data["blue"].items()}
    data["rules"]["hand_size"] = 7
    game = Game(2, seed=1, abilities=False, edition=Edition(data | {"name": "wet"}))
    state = game._state
    state.blue[:] = state.public[:] = state.hands[state.seat] & ~np.array(ELEMENTS)
    list_answers(state, opened(game.edition.packed, PackedEdition))
    return game


def test_a_long_list_is_never_shortened_and_one_past_the_limit_is_refused(monkeypatch):
    game = watery_game()
    seen = game.observe(game.to_move)["observation"]
    counts = describe_moves([seen, seen, seen], game.edition).counts
    assert counts.tolist() == [len(game.legal_moves())] * 3
    monkeypatch.setattr(moves_module, "MAX_MOVES", 1000)
    with pytest.raises(SettingError, match="over 1,000 legal moves"):
        moves_of(game)


def test_threads_change_no_row():
    one, two = (BatchEnv(600, 3, seed=0, threads=threads) for threads in (1, 2))
    one.reset(), two.reset()
    for _ in range(3):
        first, second = one.moves(), two.moves()
        assert np.array_equal(first.features, second.features)
        assert np.array_equal(first.actions, second.actions)
        one.play(first.counts // 2), two.play(first.counts // 2)


def test_any_adapters_observation_will_do_and_nonsense_will_not():
    game = Game(3, seed=0)
    seen = game.observe(game.to_move)["observation"]
    assert np.array_equal(
        describe_moves(seen.astype(float).tolist()).features, moves_of(game).features
    )
    assert describe_moves(game.observe((game.to_move + 1) % 3)).counts.tolist() == [0]
    assert describe_moves(np.zeros((0, len(seen)))).features.shape[0] == 0
    for nonsense, message in [(seen / 2, "unscaled"), (seen[1:], "687 numbers"), ({}, "687")]:
        with pytest.raises(SettingError, match=message):
            describe_moves(nonsense)


def test_another_editions_observation_is_refused_once_a_blue_card_shows_it():
    game = dealt("fire-3 earth-3", "fire-4 earth-4")
    play(game, "single 3: fire-3", "single 4: fire-4", "pass")
    data = game.edition.to_dict()
    data["blue"]["fire"]["3"] = "2"
    with pytest.raises(SettingError, match="no position in the edition"):
        describe_moves(game.observe(game.to_move), Edition(data))


@pytest.mark.parametrize("indices", [[0, 999], [0, -1], [0], [0.0, 0.0]])
def test_a_bad_index_moves_no_game(indices):
    batch = BatchEnv(2, 2, seed=0)
    batch.reset()
    before = batch.state()
    batch.moves().actions[:] = 400  # the caller's arrays are the caller's
    with pytest.raises(IllegalMoveError):
        batch.play(indices)
    assert np.array_equal(batch.state(), before)
    assert not batch.play([0, 0]).terminated.any()
