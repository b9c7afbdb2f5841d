"""A game's rounds as rows of data."""

from collections.abc import Iterator
from typing import Any

from pandaspin_env import Game
from pandaspin_env.constants import ACTIVATE, ANIMAL_NAMES, OFFER
from pandaspin_env.pandaspin_v0 import decode

from ..reporting.reports import Row


def rounds_of(played: Game) -> Iterator[Row]:
    """A row for each round that was finished."""
    game, decisions = played.rewound(), iter(played.decisions)
    while game.to_move is not None:
        # The next deal sweeps the table, so the round is read from a copy that ends with it.
        ended, before, activations = game.copy(), game.scores, [0] * len(game.scores)
        ended.end_with_round()
        while (seat := ended.to_move) is not None:
            legal = ended.legal_actions()
            if (action := next(decisions, None) if legal[1:] else legal[0]) is None:
                return
            activations[seat] += action in (ACTIVATE, OFFER)
            ended.apply(action)
            game.apply(action)
        yield {"round": ended.round, **opening(ended), **_by_seat(ended, before, activations)}


def opening(game: Game) -> Row:
    """What all the seats know as the present round begins."""
    seen = decode(game.observe(0)["observation"])
    return {
        "starter": int(seen["starter"].argmax()),
        "panda": "spinning" if seen["spinning"] else "hungry",
        "mandate": ANIMAL_NAMES[seen["mandate"].argmax()] if seen["mandate"].any() else None,
    }


def _by_seat(ended: Game, before: list[int], activations: list[int]) -> Row:
    places = decode(ended.observe(0)["observation"])["shown_out"][: len(before)].tolist()
    columns: dict[str, list[Any]] = {
        "points": [now - then for now, then in zip(ended.scores, before, strict=True)],
        "shown_out": [place or None for place in places],
        "activations": activations,
    }
    return {f"{name}_{seat}": v for name, own in columns.items() for seat, v in enumerate(own)}
