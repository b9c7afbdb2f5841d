"""A seat's history: all that it has seen in the round, and nothing else."""

import pickle
import random

import numpy as np
import pytest

from pandaspin_env import BatchEnv, Edition, Game, SettingError, pandaspin_v0
from pandaspin_env.formats.names import CARD_NAMES, VERB_NAMES
from pandaspin_env.pandaspin_v0 import decode
from support.designing import with_deck
from support.positions import by_actions
from support.stacking import dealt, play


def told(game, seat):
    """Each event in a few words. A blue card is starred, and one that was not seen is `?`."""
    lines = []
    for event in map(decode, game.history(seat)):
        cards = [
            f"{CARD_NAMES[abs(card) - 1]}{'*' * int(card < 0)}" if card else "?"
            for card in event["cards"][: event["count"]]
        ]
        target = [f"@{event['target'] - 1}"] * int(event["target"] > 0)
        lines.append(
            " ".join([str(event["seat"] - 1), VERB_NAMES[event["verb"] - 1], *target, *cards])
        )
    return lines


def test_a_seat_sees_its_own_draws_and_skips_and_not_the_others():
    game = dealt(
        "fire-7 earth-3 wood-3", "fire-element earth-4 wood-4", pile="wood-9 fire-5", mandate="goat"
    )
    play(game, "single 7: fire-7", "skip", "play fire-element")
    assert told(game, 0) == [
        "0 deal @0 fire-7 earth-3 wood-3",
        "0 bet fire-7",
        "0 skip",
        "1 play fire-element",
        "1 draw ? ?",
    ]
    assert told(game, 1) == [
        "0 deal @1 fire-element earth-4 wood-4",
        "1 bet fire-7",
        "0 play fire-element",
        "0 draw wood-9 fire-5",
    ]


@pytest.mark.parametrize(
    ("mandate", "herald", "answers", "ending"),
    [
        ("rooster", "5", [], ["2 reveal earth-4 wood-4"]),
        ("rabbit", "J", [], ["2 draw ?"]),
        (
            "monkey",
            "6",
            ["take hidden", "give earth-3"],
            ["1 take hidden @2 wood-4", "1 give @2 earth-3"],
        ),
    ],
)
def test_an_onlooker_sees_each_card_as_it_becomes_public(mandate, herald, answers, ending):
    game = dealt(f"fire-{herald} earth-3", "wood-4 earth-4", "wood-2 earth-2", mandate=mandate)
    play(game, f"single {herald}: fire-{herald}", "activate", "target 1", *answers)
    assert told(game, 2)[2:] == ["1 activate", "1 target @2", *ending]


def test_a_hand_too_large_for_one_event_is_revealed_in_two():
    others = " ".join(f"{suit}-{value}" for suit in ("earth", "wood") for value in "6789JQK")
    own = " ".join(f"fire-{value}" for value in [*"3456789JQKA2", 10]) + " wood-3"
    others = others.replace("earth-6", "fire-element")
    game = dealt(
        own, others, mandate="rooster", element_draw=5, pile="earth-3 earth-4 wood-4 earth-2 wood-2"
    )
    play(game, "single 3: fire-3", "skip", "play fire-element", "single 4: earth-4")
    play(game, "single 5: fire-5", "activate", "target 1")
    first, second = (line.split()[2:] for line in told(game, 0)[-2:])
    assert (len(first), len(second)) == (14, 3)
    assert {*first, *second} == {card.name for card in game.view().seats[1].hand}


def test_a_herald_that_is_not_used_is_not_betrayed():
    with_herald, without = (
        dealt(f"fire-3 earth-{value}", "fire-4 earth-4", mandate="goat") for value in "78"
    )
    play(with_herald, "single 3: fire-3", "skip")
    play(without, "single 3: fire-3")
    assert np.array_equal(with_herald.history(1), without.history(1))
    assert len(with_herald.history(0)) == len(without.history(0)) + 1


def replayed(record, moves):
    """The game with these moves, skipping wherever another seat is asked only in this deal."""
    game = Game.from_record({**record, "rounds": [{**record["rounds"][0], "moves": []}]})
    for seat, move in [*moves, (None, None)]:
        while game.view().question == "mandate" and (
            move not in ("activate", "offer", "skip") or seat != game.to_move
        ):
            if "skip" not in map(str, game.legal_moves()):
                return None
            game.play("skip")
        if move is not None:
            if game.to_move != seat or move not in map(str, game.legal_moves()):
                return None
            game.play(move)
    return game


@pytest.mark.parametrize("players", [2, 3, 4])
def test_exchanging_cards_that_a_seat_cannot_place_changes_nothing_that_it_sees(players):
    rng, compared, skips_changed = random.Random(players), 0, 0
    for seed in range(30):
        game, moves = Game(players, seed, variant=seed % 2 == 0, episode="round"), []
        while len(moves) < 12 or game.to_move != 0 or game.view().question != "turn":
            if game.to_move is None:
                break
            move = (game.to_move, str(rng.choice(game.legal_moves())))
            if move[0] == 0 or move[1] != "skip" or game.view().question != "mandate":
                moves.append(move)
            game.play(move[1])
        if game.to_move is None:
            continue
        view, record = game.view(0), game.record()
        known = {card.name for seat in view.seats for card in seat.hand + seat.laid}
        deck = record["rounds"][0]["deck"]
        places = [i for i, card in enumerate(deck) if card not in known | set(view.discards)]
        for place, card in zip(
            places, rng.sample([deck[i] for i in places], len(places)), strict=True
        ):
            deck[place] = card
        other = replayed(record, moves)
        if other is None or not np.array_equal(
            *(g.observe(0)["observation"] for g in (game, other))
        ):
            continue  # a move needed one of those cards, or a blind swap took another
        assert np.array_equal(game.history(0), other.history(0))
        compared += 1
        skips_changed += len(game.history(1)) != len(other.history(1))
    assert compared > 10
    assert skips_changed > 2


@pytest.mark.parametrize("mandate", ["rabbit", "monkey", "rooster", "horse"])
def test_two_different_histories_never_give_the_same_array(mandate):
    """What a seat has seen is written down a second way, from the moves and its views."""
    value = Edition.house().to_dict()["animals"][mandate]["value"]
    cards = [f"{suit}-{value}" for suit in ("fire", "earth", "wood")]
    edition = with_deck([*cards, "fire-3", "earth-4", "fire-element"], hand_size=2)
    stories, visits = {}, 0
    for seed in range(120):
        game, rng = (
            Game(
                2,
                seed,
                mandate=mandate,
                panda="spinning",
                variant=True,
                edition=edition,
                episode="round",
            ),
            random.Random(seed),
        )
        story = (game.to_move, in_sight(game))
        while game.to_move is not None:
            move, mover = rng.choice(game.legal_moves()), game.to_move
            game.play(move)
            if mover == 0 or move.verb != "skip":
                story += ((mover, str(move)), in_sight(game))
            assert stories.setdefault(game.history(0).tobytes(), story) == story
            visits += 1
    assert 300 < len(stories) < visits - 50  # many arrays came up more than once


def in_sight(game):
    return tuple(
        frozenset(card.name for card in seat.hand + seat.laid) for seat in game.view(0).seats
    )


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_every_adapter_gives_the_same_last_events(players):
    settings = {"variant": True, "history": 6, "max_cycles": 250}
    env, batch = pandaspin_v0.env(players, **settings), BatchEnv(1, players, 5, **settings)
    parallel = pandaspin_v0.parallel_env(players, **settings)
    env.reset(seed=5)
    step, (seen, _) = batch.reset(), parallel.reset(seed=5)
    while not (step.terminated[0] or step.truncated[0]):
        own, seat = env.last()[0], step.seat[0]
        assert env.observation_space(env.agent_selection).contains(own)
        assert np.array_equal(own["history"], step.history[0])
        whole = env.game.history(seat)
        assert np.array_equal(whole[-6:], own["history"][-len(whole) :])
        assert decode(own)["history"]["dropped"] == (len(whole) > 6)
        assert np.array_equal(seen["player_1"]["history"], batch.observe(1)["history"][0])
        (action,) = batch.sample()
        env.step(action)
        step, seen = batch.step([action]), parallel.step({f"player_{seat}": action})[0]
    assert env.game.round > 1
    assert np.array_equal(batch.observe(1, final=True)["history"][0], seen["player_1"]["history"])


def test_all_is_enough_for_whole_rounds_and_changes_no_game():
    plain, batch = (BatchEnv(100, 5, 0, variant=True, history=size) for size in (0, "all"))
    first, step = plain.reset(), batch.reset()
    assert first.history is None
    assert len(step) == len(first) == 9
    for _ in range(400):
        first, step = plain.step(plain.sample()), batch.step(batch.sample())
        assert not decode(step.history)["dropped"].any()
    assert np.array_equal(first.observation, step.observation)
    copy, actions = pickle.loads(pickle.dumps(batch)), batch.sample()
    assert np.array_equal(copy.step(actions).history, batch.step(actions).history)


def test_asking_along_the_way_or_only_at_the_end_gives_the_same_history():
    asked, quiet = Game(3, 2), Game(3, 2)
    for game in by_actions(asked, 0, most=400):
        game.history(1)[:] = 99
    for _ in by_actions(quiet, 0, most=400):
        pass
    assert quiet.round > 1
    for game in (
        quiet,
        asked.copy(),
        pickle.loads(pickle.dumps(asked)),
        Game.from_record(asked.record()),
    ):
        assert np.array_equal(game.history(1), asked.history(1))


def test_a_redeal_keeps_its_seats_history_and_shows_that_the_others_are_lost():
    *_, game = by_actions(Game(3, 2), 0, most=40)
    guess = game.determinize(game.to_move, seed=0)
    seat, other, before = game.to_move, (game.to_move + 1) % 3, game.history(game.to_move)
    game.play(game.legal_moves()[0])
    assert np.array_equal(guess.history(seat), before)
    assert len(guess.history(other)) == 0
    *_, guess = by_actions(pickle.loads(pickle.dumps(guess)), 0, most=10)
    assert np.array_equal(guess.history(seat)[: len(before)], before)
    assert decode(guess.history(other))["dropped"]
    assert not decode(guess.history(seat))["dropped"]


@pytest.mark.parametrize("history", [-1, 10**6, "most", 2.5, True])
def test_a_bad_length_is_refused(history):
    with pytest.raises(SettingError, match="history must be 'all' or a whole number"):
        BatchEnv(1, history=history)
