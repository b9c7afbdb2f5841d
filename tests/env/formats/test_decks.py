"""Editions that list a deck, random editions, and editions as arrays."""

import hashlib
import re

import numpy as np
import pytest

from pandaspin_env import Edition, EditionError, Game, SettingError
from pandaspin_env.constants import VALUE_NAMES
from pandaspin_env.formats.edition_arrays import LAYOUTS, CardRow, MandateRow
from pandaspin_env.formats.editions import HOUSE_FILE
from pandaspin_env.formats.names import ABILITY_NAMES, CARD_IDS
from support.designing import some_edition, with_deck

HOUSE, TEXT = Edition.house(), HOUSE_FILE.read_text(encoding="utf-8")
CARDS = ("fire-3", "fire-K", "fire-element", "wood-3", "wood-10")


def loaded(tmp_path, text):
    (tmp_path / "cards.toml").write_text(text, encoding="utf-8")
    return Edition.load(tmp_path / "cards.toml")


def test_an_edition_with_no_deck_is_still_format_1():
    assert (HOUSE.deck, HOUSE.to_dict()["format"]) == (None, 1)
    assert Edition(HOUSE.to_dict() | {"format": 2}) == HOUSE
    assert with_deck(CARDS).to_dict()["format"] == 2


@pytest.mark.parametrize(
    "written",
    [
        '["wood-10", "WOOD-3", "fire-k", "Fire - 3", "fire-element"]',
        '"fire-3 fire-K, fire-element wood-3 wood-10"',
        "[fire-3, fire-K,\n  fire-element, wood-3, wood-10,\n]",
        "[\u201cfire\u20133\u201d, \u201cfire-K\u201d, 'fire-element', 'wood-3', 'wood-10']",
    ],
)
def test_a_deck_is_the_same_however_it_is_typed(tmp_path, written):
    edition = loaded(tmp_path, TEXT.replace("hand_size = 12", f"deck = {written}\nhand_size = 2"))
    assert edition.deck == CARDS
    assert edition.fingerprint == with_deck(CARDS).fingerprint != with_deck(CARDS[1:]).fingerprint


@pytest.mark.parametrize(
    ("deck", "hand_size", "problem"),
    [
        (CARDS, 3, "5 cards are too few to deal 3 to each of 2 players"),
        ([], 1, "0 cards are too few"),
        ([*CARDS, "Fire-3"], 2, "fire-3 may be listed only once"),
        ([*CARDS, "fier-4"], 2, "unknown card 'fier-4'; did you mean 'fire-4'?"),
        ([*CARDS, ["fire-4"]], 2, "unknown card ['fire-4']"),
        (7, 2, "expected a list of cards"),
        (["fire-3", "wood-3", "fire-element"], 1, "hands of one card need two white values"),
    ],
)
def test_a_bad_deck_is_refused_by_name(deck, hand_size, problem):
    with pytest.raises(EditionError, match=re.escape(f"rules.deck: {problem}")):
        with_deck(deck, hand_size)


@pytest.mark.parametrize("quotes", ['""', "\u201c\u201d", "\u2018\u2019", "\u201e\u201c"])
@pytest.mark.parametrize("name", ["Zo\u00eb\u2019s", "the \u201cbest\u201d, no.\u00a02 = #1"])
def test_mending_quotes_leaves_the_name_as_typed(tmp_path, quotes, name):
    text = re.sub(r'"(.*?)"', "\u201c\\1\u201d", TEXT)
    edition = loaded(
        tmp_path, text.replace("\u201chouse-1\u201d", name.join(quotes) + " # it's mine")
    )
    assert (edition.name, edition.fingerprint) == (name, HOUSE.fingerprint)


def test_a_seed_gives_the_same_edition_for_ever():
    fingerprints = [Edition.random(seed).fingerprint for seed in (0, 1, np.int64(2), 2**64 - 1)]
    assert hashlib.sha256("".join(fingerprints).encode()).hexdigest()[:12] == "c6903942a068"


@pytest.mark.parametrize("seed", [-1, 2**64, 1.0, "1", True, None, np.arange(2)])
def test_a_bad_seed_is_refused(seed):
    with pytest.raises(SettingError, match="seed must be a whole number"):
        Edition.random(seed)


def test_random_editions_differ_but_keep_the_balance():
    def totals(arrays):
        cards = arrays["cards"].astype(int)
        blue = cards[:, CardRow.place("blue")]
        symbols = cards[:, CardRow.place("water").start : CardRow.place("fires").stop]
        by_suit = np.column_stack([blue.sum(1), symbols]).reshape(5, 14, -1).sum(1).tolist()
        return by_suit, blue.sum(0) @ np.arange(13) / blue.sum()

    counts, level = totals(HOUSE.arrays())
    for seed in range(20):
        arrays = Edition.random(seed).arrays()
        assert totals(arrays) == (counts, pytest.approx(level, abs=1))
        assert (arrays["cards"] != HOUSE.arrays()["cards"]).any(axis=1).sum() > 45
        assert (arrays["mandates"] != HOUSE.arrays()["mandates"]).any()
        assert (arrays["mandates"][:, MandateRow.place("ability")].sum(axis=0) == 1).all()


def test_the_arrays_say_what_the_file_says():
    arrays = with_deck(CARDS).arrays()
    metal, earth, fire = (
        CardRow(arrays["cards"][CARD_IDS[card]]) for card in ("metal-3", "earth-2", "fire-element")
    )
    assert (metal.white[0], metal.blue[VALUE_NAMES.index("7")], metal.in_deck) == (1, 3, 0)
    assert (earth.pandas, earth.fires, earth.blue.sum()) == (2, 0, 1)
    assert (fire.beats.tolist(), fire.white[-1], fire.in_deck) == ([1, 0, 0, 0, 0], 1, 1)
    ox = MandateRow(arrays["mandates"][1])
    assert (VALUE_NAMES[ox.value.argmax()], ABILITY_NAMES[ox.ability.argmax()]) == ("K", "match")
    assert arrays["rules"].tolist() == [2, 1, 15, 7, 2, 0]
    for name, layout in LAYOUTS.items():
        for column, field in layout.fields.items():
            assert arrays[name][..., layout.place(column)].max() <= field.high


@pytest.mark.parametrize("seed", range(4))
def test_an_edition_is_written_as_it_is_read(tmp_path, seed):
    edition = Edition(some_edition(seed).to_dict() | {"name": 'Zo\u00eb\u2019s "a\\b" \U0001f43c'})
    assert loaded(tmp_path, edition.to_toml()) == edition


def test_a_record_with_a_straightened_name_opens_with_the_editions_file():
    edition = Edition(HOUSE.to_dict() | {"name": "Zo\u00eb's"})
    given = Edition(HOUSE.to_dict() | {"name": "Zo\u00eb\u2019s"})
    assert Game.from_record(Game(edition=edition).record(), given).edition == edition
