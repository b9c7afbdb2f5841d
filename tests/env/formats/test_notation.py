import pytest
from hypothesis import given
from hypothesis import strategies as st

from pandaspin_env import IllegalMoveError, MalformedMoveError, Move, pandaspin_v0
from support.fuzzing import VALUES, damaged_text, seeded
from support.recorded import conformance_records
from support.stacking import dealt, legal, play

WRITTEN = sorted(
    {
        move
        for record in conformance_records()
        for round_ in record["rounds"]
        for move in round_["moves"]
    }
)


def test_every_recorded_move_reads_back_as_written():
    assert [str(Move.parse(text)) for text in WRITTEN] == WRITTEN


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("SET QX2: EARTH-Q FIRE-Q", "set Qx2: fire-Q earth-Q"),
        ("  set q x 2 :earth - q,\tfire-q\r\n", "set Qx2: fire-Q earth-Q"),
        ("set Q\u00d72:\u00a0fire\u2013Q earth\u2212Q", "set Qx2: fire-Q earth-Q"),
        ("Run 9 - j: fire-J fire-10 fire-9", "run 9-J: fire-9 fire-10 fire-J"),
        ("pass: wood-8 = Fire fire-8=BAMBOO", "pass: fire-8=bamboo wood-8=fire"),
        ("\ufeff\uff50\uff41\uff53\uff53", "pass"),
        ("Take  Hidden", "take hidden"),
        ("target: 2", "target 2"),
    ],
)
def test_order_case_and_spacing_do_not_matter(typed, meant):
    assert Move.parse(typed) == Move.parse(meant)
    assert str(Move.parse(typed)) == meant


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("", "it is empty"),
        ("pas", "did you mean 'pass'"),
        ("single 7", "after a colon"),
        ("single 7: fier-7", "did you mean 'fire-7'"),
        ("run K-2: fire-K fire-A fire-2", "no bet 'run k-2'"),
        ("set 7x2: fire-7 fire-7", "fire-7 is listed twice"),
        ("pass: fire-8", "gives each herald a symbol"),
        ("pass: fire-8=bambo", "did you mean 'bamboo'"),
        ("set Kx2: fire-4=water wood-4", "every card has a symbol"),
        ("target 5", "a seat from 0 to 4"),
        ("discard fire-3 fire-4", "takes one card"),
        ("skip it", "nothing follows"),
        pytest.param("pass" + " " * 1000, "longer than 1000", id="too long"),
        (7, "a Move or text"),
    ],
)
def test_a_malformed_move_gets_its_reason(typed, reason):
    with pytest.raises(MalformedMoveError, match=reason) as caught:
        Move.parse(typed)
    assert not isinstance(caught.value, IllegalMoveError)


@pytest.mark.parametrize(
    "move", [Move("spin", cards=(7,)), Move("pass", None, ("fire-8", "wood-8"), ("fire",))]
)
def test_a_move_built_wrongly_by_hand_is_malformed(move):
    with pytest.raises(MalformedMoveError):
        table().play(move)


def table():
    hands = ("fire-7 fire-3 fire-4 fire-element", "earth-5 earth-K wood-K earth-element")
    return dealt(*hands, mandate="goat")


@pytest.mark.parametrize(
    ("before", "move", "reason"),
    [
        ([], "pass", "the leader cannot pass"),
        ([], "single K: wood-K", "seat 0 does not hold wood-K"),
        ([], "single 4: fire-3", "fire-3 cannot be laid as single 4"),
        ([], "set 3x4: fire-3", "exactly 4 values, with water"),
        ([], "play fire-element", "only from a hand with nothing else"),
        ([], "activate", "seat 0 is to take a turn"),
        (["single 7: fire-7"], "pass", "seat 0 is to choose whether to use the mandate"),
        (["single 7: fire-7", "skip"], "single 5: earth-5", "takes a higher top value"),
        (["single 7: fire-7", "skip"], "single A: earth-5", "earth-5 cannot be laid as single A"),
        (["single 3: fire-3", "skip"], "set Kx2: earth-K wood-K", "the same kind and size"),
        (["single 3: fire-3", "skip"], "play earth-element", "does not beat single 3"),
        (["single 3: fire-3", "skip"], "pass: earth-5=fire", "the variant is off"),
    ],
)
def test_an_illegal_move_gets_its_reason_and_changes_nothing(before, move, reason):
    game = table()
    play(game, *before)
    record = game.record()
    with pytest.raises(IllegalMoveError, match=reason) as caught:
        game.play(move)
    assert not isinstance(caught.value, MalformedMoveError)
    assert game.record() == record


def test_every_action_goes_into_words_and_back():
    actions = range(pandaspin_v0.env().action_space("player_0").n)
    names = [pandaspin_v0.action_name(action) for action in actions]
    assert [pandaspin_v0.action_id(name.upper()) for name in names] == list(actions)


@seeded(400)
@given(st.sampled_from(WRITTEN[::25]).flatmap(damaged_text) | VALUES)
def test_anything_is_a_move_that_reads_back_or_is_malformed(text):
    try:
        move = Move.parse(text)
    except MalformedMoveError:
        return
    assert Move.parse(str(move)) == move


def test_a_game_accepts_just_the_moves_that_it_lists():
    game = dealt("fire-7 fire-3 fire-4", "earth-8 earth-K wood-8", mandate="horse", variant=True)
    game.play("single 7: fire-7")
    listed = legal(game)
    for text in [*listed, *WRITTEN[::15]]:
        try:
            game.copy().play(text)
        except IllegalMoveError:
            assert text not in listed
        else:
            assert text in listed
