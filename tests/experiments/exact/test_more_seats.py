"""Exact answers for three seats and more."""

import copy
import json

import pyspiel
import pytest
from open_spiel.python.algorithms import exploitability

from pandaspin_agents import Mixture, make
from pandaspin_env import SettingError
from pandaspin_env.envs.openspiel import AgentPolicy
from pandaspin_experiments.cli import main
from pandaspin_experiments.exact import SmallGame, TooLargeError, exploit_exactly, solve
from pandaspin_experiments.training import train
from support.designing import with_deck
from support.training import blank_curve, state, tiny  # noqa: F401

SWAPS = ["fire-6", "wood-6", "wood-7", "wood-element"]
DRAWS = ["fire-J", "wood-J", "wood-K", "fire-K"]


def settings(players, cards, mandate, hand_size=1):
    edition = with_deck(cards, hand_size)
    return {"players": players, "edition": edition, "mandate": mandate, "panda": "hungry"}


THREE = settings(3, DRAWS, "rabbit")


@pytest.mark.parametrize(
    ("rules", "agent"),
    [
        (settings(3, SWAPS, "monkey"), "random"),
        (THREE, Mixture({"greedy": 0.7, "random": 0.3})),
        (settings(4, [*DRAWS, "fire-7"], "goat"), "random"),
    ],
)
def test_each_seats_gain_is_openspiels(rules, agent, tmp_path):
    (file := tmp_path / "tiny.toml").write_text(rules["edition"].to_toml())
    own = {"edition": str(file), "episode": "round", "chance": "cards", "history": 16}
    theirs, agent = pyspiel.load_game("pandaspin", rules | own), make(agent, 0, rules["edition"])
    wanted = exploitability.nash_conv(theirs, AgentPolicy(theirs, agent), False)
    found = SmallGame(**rules).exploitability(agent)
    assert found.gains == pytest.approx(wanted.player_improvements, abs=1e-9)
    assert 0.01 < found.nash_conv == pytest.approx(wanted.nash_conv, abs=1e-9)
    assert found.mean == found.nash_conv / rules["players"]
    assert copy.deepcopy(found).gains == found.gains


def test_solving_says_what_it_reached_and_that_is_true(tmp_path):
    solution = solve(**THREE, out=tmp_path)
    report = exploit_exactly({"solved": tmp_path, "random": "random"}, **THREE)
    solved, random = report.tables["exploitability"]
    assert solved["exploitability"] == pytest.approx(solution.about["exploitability"], abs=1e-6)
    assert solved["as_starter"] - solved["gain_as_starter"] == pytest.approx(solution.value)
    assert solved["nash_conv"] < 0.003 < random["nash_conv"]
    assert "no guarantee" in str(solution)
    assert f"NashConv of {solved['nash_conv']:.2g}" in str(solution)
    assert f"{random['gain_as_third']:.6f}" in str(report)


def test_what_cannot_be_done_is_refused():
    with pytest.raises(TooLargeError, match=r"about \de\+\d+ nodes"):
        SmallGame(players=3)
    with pytest.raises(SettingError, match="needs players=2"):
        SmallGame(**THREE).best_without_history()


def test_a_run_on_the_task_has_its_three_seats_and_resumes(tmp_path):
    options = tiny(tmp_path, task="pocket-three-v0", evaluate=("greedy",), eval_deals=2)
    train(options)
    assert main(["train", "--resume", "--out", str(tmp_path), "--samples", "384"]) == 0
    assert state(tmp_path)["rows"][0]["games"] == 2 * 3
    assert len(json.loads((tmp_path / "sample-game.json").read_text())["agents"]) == 3
