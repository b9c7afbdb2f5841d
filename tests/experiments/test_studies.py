"""The suite's tasks, the two studies and `exploit`."""

import numpy as np
import pytest

from pandaspin_agents import make
from pandaspin_env import BatchEnv, Edition, Game, PandaSpinError, SettingError
from pandaspin_env.engine.rules.cards import ANIMAL_NAMES
from pandaspin_experiments.cli import main
from pandaspin_experiments.studies import (
    AlgorithmStudy,
    algorithms,
    study_algorithms,
    study_mandates,
    suite,
)
from pandaspin_experiments.studies.barred import Barred
from pandaspin_experiments.studies.exploit import exploit
from pandaspin_experiments.tournaments.matches import Match, deal_seeds, win_rate
from support.training import blank_curve  # noqa: F401


class Meek:
    """Passes whenever it may."""

    def act(self, observation):
        return 70 if observation["action_mask"][70] else observation["action_mask"].argmax()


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


def test_the_unseen_mandates_are_scored_and_never_trained_on(monkeypatch):
    task, played = suite.TASKS["unseen-mandates-v0"], []
    monkeypatch.setattr(
        suite, "win_rate", lambda *_, **settings: played.append(settings["mandate"])
    )
    suite.evaluate("greedy", task.name)
    seen, unseen = played
    assert (seen, len(seen), len(unseen)) == (task.settings["mandate"], 8, 4)
    assert {*seen, *unseen} == set(ANIMAL_NAMES)


def test_a_task_scores_on_its_fixed_deals():
    scores = suite.evaluate("greedy", "small-v0")
    assert scores["greedy"].mean == 0.5
    settings = {"players": 2, "episode": "round", "mandate": "goat", "panda": "hungry"}
    agents, suits = (make("greedy"), make("heuristic", 900_001)), ("fire", "earth", "wood")
    assert scores["heuristic"] == win_rate(*agents, 2000, 900_001, suits=suits, **settings)


def test_the_algorithm_study_trains_scores_and_adds_agents(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(vars(suite.TASKS["small-v0"]), "deals", 50)
    monkeypatch.setattr(algorithms, "CURVE_DEALS", 10)
    command = "study algorithms --samples 10000 --seeds 2 --tasks small-v0 --algorithms dmc"
    command = [*command.split(), "--workers", "1"]
    assert main(command) == 0
    (out,) = tmp_path.glob("runs/*")
    trained = [f"again={file}" for file in sorted(out.glob("agents/*"))]
    assert main([*command, "--agents", *trained, "greedy"]) == 0
    assert "2 of 5 jobs are already done" in capsys.readouterr().err

    study = AlgorithmStudy.load(out)
    assert study.scores["again", "small-v0", "greedy"] == study.scores["dmc", "small-v0", "greedy"]
    assert study.scores["greedy", "small-v0", "greedy"].mean == 0.5
    curve = [row for row in study.tables["curves"] if row["score"] == "greedy"]
    assert curve[0]["samples"] == 0 < 10_000 <= curve[-1]["samples"]
    assert curve[-1]["win_rate"] == study.scores["dmc", "small-v0", "greedy"]
    assert r"greedy & 1 & 50.0\%" in (out / "table.tex").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"tasks": ["small"]}, "did you mean 'small-v0'"),
        ({"algorithms": ["ppo"]}, "unknown algo 'ppo'"),
        ({"algorithms": []}, "an algorithm or an agent"),
        ({"agents": {"dmc": "greedy"}}, "another name"),
        ({"seeds": 0}, "seeds must be"),
    ],
)
def test_a_study_refuses_a_mistake_before_it_makes_a_folder(arguments, message, tmp_path):
    with pytest.raises(SettingError, match=message):
        study_algorithms(**arguments, out=tmp_path / "study")
    assert not list(tmp_path.iterdir())


def test_exploit_exposes_greedy_and_keeps_the_response(tmp_path):
    found = exploit("greedy", samples=1, deals=100, out=tmp_path, workers=1)
    assert found.win_rates["greedy"].low > 0.7
    response = make(tmp_path / "response-1.safetensors")
    assert response.checkpoint.samples > 0
    assert type(response.checkpoint.critic) is type(make("ppo").checkpoint.critic)
    again = win_rate(response, make("greedy"), 100, 0, players=2)
    assert again.mean == pytest.approx(found.win_rates["greedy"].mean)


def test_exploit_trains_against_a_users_own_agent_as_a_stand_in():
    options = {"start_from": None, "episode": "round", "workers": 1}
    found = exploit(["greedy", Meek], samples=1, deals=20, stand_in=Meek, **options)
    assert [row["trained_against"] for row in found.tables["responses"]] == ["Meek", "Meek"]
    assert found.win_rates["Meek"].low > found.win_rates["greedy"].high


def test_an_agent_that_raises_while_it_is_exploited_is_named():
    class Broken:
        def act(self, observation):
            raise KeyError("oops")

    with pytest.raises(PandaSpinError, match="agent 'Broken' raised KeyError: 'oops'"):
        exploit(Broken, samples=1, start_from=None, workers=1)


@pytest.mark.parametrize(
    ("flags", "recipe"),
    [
        ("", ("move-ppo", "master")),
        ("--algo dmc", ("dmc", "ppo")),
        ("--start-from ppo", ("selfplay-ppo", "ppo")),
        ("--start-from None", ("move-ppo", None)),
    ],
)
def test_the_exploit_command_suits_the_trainer_and_its_weights_to_each_other(
    flags, recipe, monkeypatch
):
    asked = []
    monkeypatch.setattr("pandaspin_experiments.cli.exploit.measure", lambda *a: asked.append(a[1]))
    assert main(["exploit", "greedy", *flags.split()]) == 0
    assert (asked[0].algo, asked[0].start_from) == recipe


def test_the_exploit_command_refuses_a_task_of_many_editions(capsys):
    assert main(["exploit", "greedy", "--task", "unseen-cards-v0"]) != 0
    assert "has many editions" in capsys.readouterr().err


def test_a_response_from_master_exploits_the_heuristic():
    options = {"algo": "move-ppo", "start_from": "master", "workers": 1}
    assert exploit("heuristic", samples=1, deals=200, **options).bounds["heuristic"] > 0.15


def test_unseen_cards_trains_on_some_editions_and_is_scored_on_others():
    class Noting(type(make("greedy"))):
        def decide(self, observations, masks):
            met.add(self.edition.name)
            return super().decide(observations, masks)

    task, agent, met = suite.TASKS["unseen-cards-v0"], Noting(), set()
    trained = {edition.name for _, edition in BatchEnv(128, **task.settings).editions}
    task.measure(agent, Edition.house(), deals=4, only="seen")
    assert len(met) == 4
    assert met < trained
    met.clear()
    assert task.measure(agent, Edition.house(), deals=16, only="unseen")["unseen"].high < 0.5
    assert len(met - trained) == 16
    assert agent.edition == Edition.house()
    with pytest.raises(SettingError, match="own editions"):
        suite.evaluate("greedy", "unseen-cards-v0", Edition.random(0))
