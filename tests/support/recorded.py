"""The conformance games: records from a separate implementation, with every legal move listed."""

from functools import cache
from pathlib import Path

from pandaspin_env import Game, load_records

DATA = Path(__file__).parents[1] / "env" / "data"


@cache
def conformance_records():
    return load_records(DATA / "conformance.jsonl.gz") + leaflet_records()


def leaflet_records():
    return load_records(DATA / "leaflet_examples.jsonl")


def before_any_move(record):
    return {**record, "rounds": [{**round_, "moves": []} for round_ in record["rounds"]]}


def check_conformance(record):
    game = Game.from_record(before_any_move(record))
    for round_ in record["rounds"]:
        for move, legal, seat in zip(
            round_["moves"], round_["legal"], round_["seats"], strict=True
        ):
            assert game.to_move == seat
            assert sorted(map(str, game.legal_moves())) == legal
            game.play(move)
        assert game.scores == round_["scores"]
    assert game.winner == record["winner"]
    return game
