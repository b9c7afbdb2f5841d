import gzip
import json
from contextlib import suppress

import pytest
from hypothesis import given

from pandaspin_env import (
    Edition,
    Game,
    IllegalMoveError,
    MalformedMoveError,
    RecordError,
    load_records,
)
from pandaspin_env.formats.record_files import MAX_BYTES
from support.fuzzing import VALUES, damaged_bytes, damaged_data, damaged_text, seeded
from support.recorded import conformance_records
from support.saving import each_way_of_saving
from support.stacking import edition_with

OUR_ERRORS = (RecordError, MalformedMoveError, IllegalMoveError)
SHORT = edition_with(hand_size=3)


def played(moves, **settings):
    game = Game(2, seed=1, **settings)
    for _ in range(moves):
        game.play(game.legal_moves()[-1])
    return game.record()


RECORD, CUSTOM = played(6), played(14, edition=SHORT, mandate=["rat", "pig"])
TEXT = json.dumps(RECORD, indent=1)


def with_round(**changes):
    return RECORD | {"rounds": [RECORD["rounds"][0] | changes]}


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("records") / "games.json"

    def load(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_records(path)

    return load


def test_a_replayed_record_is_written_as_it_was_read():
    for record in conformance_records()[::10]:
        written = Game.from_record(record).record()
        rounds = [{key: round_[key] for key in written["rounds"][0]} for round_ in record["rounds"]]
        assert written == {key: record[key] for key in written} | {"rounds": rounds}


def test_rounds_with_no_moves_are_deals_to_come_and_then_the_seed_deals():
    first = {"mandate": "pig", "deck": CUSTOM["rounds"][0]["deck"], "moves": []}
    record = CUSTOM | {"rounds": [first, first]}

    def decks(seed):
        game = Game.from_record(record, seed=seed)
        while game.round < 3:
            game.play(game.legal_moves()[0])
        return [round_["deck"] for round_ in game.record()["rounds"]]

    assert decks(0)[:2] == decks(1)[:2] == [first["deck"]] * 2
    assert decks(0)[2] != decks(1)[2]


@each_way_of_saving
def test_a_record_reads_the_same_however_it_is_saved(load, save):
    assert load(save(TEXT)) == [RECORD]


@pytest.mark.parametrize(
    "content",
    [
        f"{json.dumps(RECORD)}\n{json.dumps(CUSTOM)}\n",
        json.dumps([RECORD, CUSTOM], indent=2),
        f"\ufeff{TEXT}\ufeff{json.dumps(CUSTOM)}",
        gzip.compress(TEXT.encode()) + gzip.compress(json.dumps(CUSTOM).encode()),
    ],
    ids=["one a line", "a list", "joined files", "joined gzips"],
)
def test_a_file_may_hold_many(load, content):
    assert load(content) == [RECORD, CUSTOM]


@pytest.mark.parametrize(
    "typed",
    [
        json.loads(TEXT.upper().replace("TRUE", "true").replace("FALSE", "false")),
        json.loads(TEXT.replace("-", " - ").replace("house - 1", " house-1 ")),
        RECORD | {"format": "1", "players": 2.0, "abilities": "True", "variant": "false"},
        RECORD | {"suits": RECORD["suits"][::-1], "Players": "Ann and Bo", "event": {"x": [1]}},
    ],
    ids=["upper case", "spaces", "values as text", "order and unknown keys"],
)
def test_a_record_replays_the_same_however_it_is_typed(typed):
    assert Game.from_record(typed).record() == RECORD


def test_a_record_carries_a_custom_edition_and_no_other():
    assert "edition_data" not in RECORD
    game = Game.from_record(json.loads(json.dumps(CUSTOM)))
    assert (game.edition, game.record()) == (SHORT, CUSTOM)
    assert Game.from_record(CUSTOM | {"edition_data": None}, SHORT).record() == CUSTOM


def test_other_cards_under_the_house_name_are_carried_too():
    impostor = Edition(SHORT.to_dict() | {"name": "house-1"})
    assert Game.from_record(played(2, edition=impostor)).edition == impostor
    with pytest.raises(RecordError, match="is named 'house-1', but is not the record's"):
        Game.from_record(RECORD, impostor)


@pytest.mark.parametrize(
    ("record", "edition", "reason"),
    [
        (RECORD, SHORT, "is of the edition 'house-1', not 'example'"),
        (CUSTOM, Edition.house(), "is of the edition 'example', not 'house-1'"),
        (CUSTOM, edition_with(hand_size=4), "is not the record's"),
        (CUSTOM | {"edition_data": None}, None, "needs the edition 'example'"),
        (CUSTOM | {"edition": "house-1"}, None, "is of the edition 'house-1', not 'example'"),
        (CUSTOM | {"edition_data": {}}, None, "'edition_data' is not a valid edition"),
    ],
)
def test_a_mismatch_of_editions_is_an_error(record, edition, reason):
    with pytest.raises(RecordError, match=reason):
        Game.from_record(record, edition)


DECK, MOVES = RECORD["rounds"][0]["deck"], RECORD["rounds"][0]["moves"]


@pytest.mark.parametrize(
    ("record", "error", "reason"),
    [
        ([RECORD], RecordError, "a record is a JSON object"),
        (RECORD | {"format": 2}, RecordError, "the format is 2, but .* reads format 1"),
        (RECORD | {"players": 6}, RecordError, "players must be .* 2 to 5, not 6"),
        (RECORD | {"starter": 2}, RecordError, "starter must be .* 0 to 1, not 2"),
        (RECORD | {"panda": None}, RecordError, "'panda' is missing"),
        (RECORD | {"suits": ["fire"]}, RecordError, "2 players need 3 suits"),
        (RECORD | {"abilities": False}, RecordError, "round 1: the base game has no mandate"),
        (RECORD | {"rounds": [{}] * 10_001}, RecordError, "may hold 10,000 rounds"),
        (RECORD | {"rounds": RECORD["rounds"] * 2}, RecordError, "round 2, move 1: .* not begun"),
        (with_round(mandate="hors"), RecordError, "round 1: .* did you mean 'horse'"),
        (with_round(deck=DECK[1:]), RecordError, f"round 1: the deck lacks {DECK[0]}$"),
        (with_round(deck=[*DECK, DECK[3]]), RecordError, f"has an extra {DECK[3]}$"),
        (with_round(moves="pass"), RecordError, "round 1: 'moves' must be a list"),
        (with_round(moves=[*MOVES, "pas"]), MalformedMoveError, "round 1, move 7: .* 'pass'"),
        (with_round(moves=["pass"]), IllegalMoveError, "round 1, move 1: .* leader cannot pass"),
    ],
)
def test_a_bad_record_is_reported_with_its_place_and_reason(record, error, reason):
    with pytest.raises(error, match=reason):
        Game.from_record(record)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (" \n", "holds no record"),
        (TEXT[:-20], "is not JSON records: .* line"),
        (f"{json.dumps(RECORD)}\npass", "Expecting a record: line 2"),
        (json.dumps([RECORD, 3]), "entry 2 is not a record"),
        ('{"rounds": [], "rounds": []}', "'rounds' is given twice"),
        ('{"players": ' + "1" * 5000 + "}", "is not JSON records"),
        (gzip.compress(TEXT.encode())[:-30], "cannot be read"),
        (b"\x89PNG\x81\x8d", "is not text"),
        ('{"a":' * 33 + "1" + "}" * 33, "limit of 32 levels"),
        ("{}" * 3 * 10**6, "limit of 2,000,000 lists and objects"),
        ("[" * 10**6, "limit of 32 levels"),
        (gzip.compress(bytes(MAX_BYTES // 64)) * 640, "limit of 134,217,728 bytes"),
    ],
    ids=lambda value: str(len(value)),
)
def test_a_bad_file_is_named_with_the_reason(load, content, reason):
    with pytest.raises(RecordError, match=rf"games\.json.* {reason}"):
        load(content)


def replays_or_is_refused(record):
    try:
        written = Game.from_record(record).record()
    except OUR_ERRORS:
        return
    assert Game.from_record(written).record() == written


@seeded(400)
@given(damaged_data(RECORD) | damaged_data(CUSTOM) | VALUES)
def test_a_damaged_record_replays_or_is_refused(record):
    replays_or_is_refused(record)


@seeded(200)
@given(damaged_text(TEXT) | damaged_bytes(gzip.compress(TEXT.encode(), mtime=0)))
def test_a_damaged_file_replays_or_is_refused(load, content):
    with suppress(RecordError):
        for record in load(content):
            replays_or_is_refused(record)
