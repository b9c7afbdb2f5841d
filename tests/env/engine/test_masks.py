"""In every conformance position, the action sequences that the masks allow are the legal moves."""

import pytest

from pandaspin_env import Game
from pandaspin_env.engine.encoding.observation import Observation
from pandaspin_env.formats.names import ACTION_NAMES, CARD_NAMES, QUESTION_NAMES, SUIT_NAMES
from support.recorded import before_any_move, conformance_records

CARD_VERBS = {"turn": "play", "take": "take", "recover": "take", "give": "give", "spin": "spin"}
UNFINISHED = ("pay", "role", "declare")
QUESTION, HERALD = Observation.place("question"), Observation.place("herald")
PARTS = 8


def question(seen):
    return QUESTION_NAMES[seen["observation"][QUESTION].argmax()]


def sequences(game, seen):
    """Every path through the masks to the end of a move, as (observation, action's name) pairs."""
    seat, actions = game.to_move, seen["action_mask"].nonzero()[0].tolist()
    assert actions, "a dead end"
    for action in actions:
        after, step = game.copy(), (seen, ACTION_NAMES[action])
        after.apply(action)
        following = after.observe(seat)
        if question(following) in UNFINISHED:
            yield from ([step, *rest] for rest in sequences(after, following))
        else:
            yield [step]


def notation(steps, game, herald_value):
    """The move, written from the actions' names alone, so as not to trust the code under test."""
    (seen, first), *rest = steps
    if first == "heralds":
        roles = [
            f"{SUIT_NAMES[seen['observation'][HERALD].argmax()]}"
            f"-{herald_value}={name.removeprefix('as ')}"
            for seen, name in rest
            if name.startswith("as ")
        ]
        bet = rest[-1][1] if question(rest[-1][0]) == "declare" else "pass"
        return f"{bet}: {' '.join(roles)}"
    if rest:
        return f"{first}: {' '.join(name for _, name in rest)}"
    if first in CARD_NAMES:
        return f"{CARD_VERBS.get(question(seen), 'discard')} {first}"
    if first.startswith("target"):
        return f"target {(game.to_move + int(first[-1])) % game.players}"
    return first


@pytest.mark.parametrize("part", range(PARTS))
def test_sequences_and_legal_moves_are_one_to_one(part):
    for record in conformance_records()[part::PARTS]:
        game = Game.from_record(before_any_move(record))
        for round_ in record["rounds"]:
            herald_value = game.view().herald_value
            for move, legal in zip(round_["moves"], round_["legal"], strict=True):
                paths = sequences(game, game.observe(game.to_move))
                assert sorted(notation(path, game, herald_value) for path in paths) == legal
                game.play(move)
