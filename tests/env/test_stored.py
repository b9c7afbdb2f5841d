"""What this version wrote must always open and play the same. Never rewrite these files."""

import pytest

from pandaspin_env import Edition, Game, load_records
from support.playthrough import FOLDER, PLAYTHROUGHS, playthrough
from support.recorded import DATA


@pytest.mark.parametrize("name", PLAYTHROUGHS)
def test_version_0_has_not_changed(name):
    kept = (FOLDER / f"{name}.txt").read_text()
    assert playthrough(PLAYTHROUGHS[name]).splitlines() == kept.splitlines()


def test_the_house_edition_has_not_changed():
    assert Edition.house().name == "house-1"
    assert Edition.house().fingerprint == "8c12d0b672d7"


def test_an_edition_of_format_1_opens():
    edition = Edition.load(DATA / "edition-format-1.toml")
    assert (edition.name, edition.fingerprint) == ("short", "156bb8a00a10")
    assert edition.blue_side("metal-3") == "A water bamboo"


def test_records_of_format_1_replay():
    house, custom = map(Game.from_record, load_records(DATA / "records-format-1.jsonl"))
    assert (house.scores, house.winner) == ([16, 10], 0)
    assert (custom.scores, custom.winner) == ([5, 5, 1], 0)
    assert custom.edition == Edition.load(DATA / "edition-format-1.toml")
