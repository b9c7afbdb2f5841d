"""The mandate study."""

import csv
from pathlib import Path

import numpy as np
import pytest

from pandaspin_agents import make
from pandaspin_env import Edition, Game
from pandaspin_experiments.studies import (
    MandateStudy,
    study_mandates,
)
from pandaspin_experiments.studies.barred import Barred
from pandaspin_experiments.tournaments.matches import Match, deal_seeds


def edition(**rules):
    cards = Edition.house().to_dict()
    return Edition(cards | {"name": "changed", "rules": cards["rules"] | rules})


def uses(match, row):
    """By seat, how often it activated, offered or played heralds as symbols."""
    record = match.record(row)
    rounds = [round_ | {"moves": []} for round_ in record["rounds"]]
    game, counts = Game.from_record(record | {"rounds": rounds}), [0, 0]
    for move in record["rounds"][0]["moves"]:
        counts[game.to_move] += "=" in move or move in ("activate", "offer")
        game.play(move)
    return counts


@pytest.mark.parametrize("name", ["random", "greedy", "heuristic"])
@pytest.mark.parametrize("mandate", ["ox", "snake", "goat"])
def test_a_barred_seat_never_uses_the_ability_and_the_other_does(name, mandate):
    agent, seating = make(name, 0), np.tile([1, 0], (20, 1))
    players = [agent, Barred(agent, "abilities")]
    match = Match(players, seating, deal_seeds(0, 20), mandate=mandate, episode="round").play()
    barred, free = np.sum([uses(match, row) for row in range(20)], axis=0)
    assert barred == 0 < free


def test_a_seat_can_be_barred_from_the_variant():
    agent, seating = make("random", 0), np.tile([1, 0], (20, 1))
    settings = {"variant": True, "abilities": False, "episode": "round"}
    match = Match([agent, Barred(agent, "variant")], seating, deal_seeds(0, 20), **settings).play()
    barred, free = np.sum([uses(match, row) for row in range(20)], axis=0)
    assert barred == 0 < free


def test_the_mandate_study_finds_what_an_edition_is_built_to_show():
    # Showing out gives little and bamboo is on every wood card, so the goat and wood must tell.
    cards = edition(show_out_cap=1, target_score=6).to_dict()
    cards["blue"]["wood"] = {value: f"{value} bamboo bamboo" for value in cards["blue"]["wood"]}
    asked = {"mandate": ["Goat", "rooster"], "suits": ["fire", "wood", "metal"]}
    study = study_mandates("greedy", 100, **asked, edition=Edition(cards), workers=1)
    goat, rooster = study.mandates["goat"], study.mandates["rooster"]
    assert goat["worth"].low > 0.05
    assert goat["activated"].low > 1
    assert goat["offered"].mean == rooster["worth"].mean == 0  # greedy neither offers nor looks
    suits = {row["suit"]: row["worth"] for row in study.tables["suits"]}
    assert list(suits) == asked["suits"]
    assert suits["wood"].low > max(0, suits["metal"].high)
    assert "Not shown to be worth anything: rooster (reveal)." in str(study)


def test_each_row_of_the_csv_is_its_own_mandates(tmp_path, monkeypatch):
    monkeypatch.setattr("pandaspin_experiments.studies.mandates.OPENING_DEALS", 1)
    short = edition(start_score=0, target_score=5, hand_size=4)
    study_mandates("greedy", 2, mandate=["goat", "monkey"], edition=short, workers=1, out=tmp_path)
    with (tmp_path / "mandates.csv").open() as file:
        rows = [(row["mandate"], row["variant"]) for row in csv.DictReader(file)]
    assert rows == [("goat", "False"), ("monkey", "False"), ("all", "False"), ("variant", "True")]


def test_a_mandate_is_decisive_only_if_its_whole_interval_is():
    study = MandateStudy.load(Path(__file__).parents[3] / "results" / "mandates.json")
    worth = study.mandates["goat"]["worth"]
    (line,) = (line for line in str(study).splitlines() if line.startswith("Decisive"))
    assert worth.low < 0.25 < worth.mean
    assert ("goat" in line, "monkey" in line) == (False, True)
