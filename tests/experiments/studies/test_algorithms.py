"""`study algorithms`: training, and then `compare`."""

from dataclasses import replace

import pytest
from matplotlib.figure import Figure

from pandaspin_env import PandaSpinError, SettingError
from pandaspin_experiments.cli import main
from pandaspin_experiments.exact import SmallGame
from pandaspin_experiments.studies import (
    AlgorithmStudy,
    algorithms,
    compare,
    comparison,
    study_algorithms,
    suite,
    training_jobs,
)
from pandaspin_experiments.studies.training_jobs import sample_training, training
from pandaspin_experiments.training import train
from support.training import blank_curve  # noqa: F401


@pytest.fixture(autouse=True)
def tiny_runs(tmp_path, monkeypatch):
    check, tiny = training_jobs.training, {"games": 4, "steps": 4, "minibatch": 16, "hidden": (8,)}
    monkeypatch.setattr(training_jobs, "training", lambda game, **more: check(game, **more | tiny))
    monkeypatch.setattr(training_jobs, "sample_training", lambda options: {})
    for task in ("small-v0", "two-player-v1"):
        monkeypatch.setitem(vars(suite.TASKS[task]), "deals", 4)
    monkeypatch.setattr(comparison, "CURVE_DEALS", 2)
    monkeypatch.setattr(algorithms, "CURVE_POINTS", 1)
    monkeypatch.chdir(tmp_path)


def test_the_study_is_training_followed_by_compare(tmp_path, capsys):
    command = "study algorithms --samples 32 --seeds 2 --algorithms dmc --workers 1"
    command = [*command.split(), "--tasks", "small-v0", "two-player-v1"]
    assert main(command) == main([*command, "--agents", "greedy", "mine=greedy"]) == 0
    assert "4 of 4 jobs are already done" in capsys.readouterr().err
    (out,) = tmp_path.glob("runs/*")
    study, runs = AlgorithmStudy.load(out), sorted(out.glob("agents/two-player-v1-*"))
    again = compare({"again": runs}, workers=1)
    assert study.scores["dmc", "two-player-v1", "ppo"] == again.scores["again", "ppo"]
    assert study.scores["dmc (shipped)", "two-player-v1", "ppo"] == again.scores["dmc", "ppo"]
    assert study.scores["mine", "small-v0", "greedy"].mean == 0.5
    curves = study.comparisons["small-v0"].tables["curves"]
    assert [row["samples"] for row in curves] == [0, 32] * 2
    assert (out / "table.tex").read_text().count(r"\begin{tabular}") == 2


def test_on_a_pocket_task_it_measures_exploitability(tmp_path):
    options = {"tasks": ["pocket-small-v0"], "algorithms": ["dmc"], "workers": 1, "out": "out"}
    study = study_algorithms(16, 1, baselines=False, **options)
    exact = SmallGame("pocket-small-v0").exploitability(next(tmp_path.glob("out/agents/*"))).mean
    assert study.scores == {("dmc", "pocket-small-v0", "exploitability"): (exact,) * 3}


@pytest.mark.parametrize("out", [[], ["--out", "mine"]])
def test_a_second_study_destroys_nothing_of_the_first(out, tmp_path, monkeypatch):
    monkeypatch.setattr(AlgorithmStudy, "plot", lambda self: Figure(figsize=(0.1, 0.1)))
    command = "study algorithms --samples 16 --seeds 1 --tasks small-v0 --workers 1"
    command = [*command.split(), *out]

    def stored():
        files = (*tmp_path.rglob("*.safetensors"), *tmp_path.rglob("results*.json"))
        return {file.read_bytes() for file in files}

    assert main([*command, "--algorithms", "dmc"]) == 0
    first = stored()
    assert main([*command, "--algorithms", "move-ppo"]) == 0
    monkeypatch.setattr(training_jobs, "train", lambda options: train(replace(options, seed=7)))
    assert main([*command, "--algorithms", "dmc", "--fresh"]) == 0
    assert first < stored()
    assert len(list(tmp_path.rglob("small-v0-dmc-0*"))) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"tasks": ["small"]}, "did you mean 'small-v0'"),
        ({"algorithms": ["ppo"]}, "unknown algo 'ppo'"),
        ({"algorithms": []}, "an algorithm or an agent"),
        ({"agents": {"dmc": "greedy"}}, "another name"),
        ({"temperature": 1}, "on a pocket task"),
        ({"temperature": -1, "tasks": ["pocket-small-v0"]}, "temperature must be"),
        ({"algorithms": ["dmc", "os:getcwd"]}, "takes the run first"),
        ({"algorithms": ["dmc", "mmd(learning_rat=1)"]}, "mmd: .* did you mean 'learning_rate'"),
        ({"seeds": 0}, "seeds must be"),
    ],
)
def test_a_study_refuses_a_mistake_before_it_makes_a_folder(arguments, message, tmp_path):
    with pytest.raises(SettingError, match=message):
        study_algorithms(**arguments, out=tmp_path / "study")
    assert not list(tmp_path.iterdir())


def test_an_agent_that_cannot_be_scored_is_refused_before_any_training(monkeypatch):
    monkeypatch.setattr(training_jobs, "train", lambda options: pytest.fail("it trained"))
    with pytest.raises(PandaSpinError, match="plays at random"):
        study_algorithms(tasks=["pocket-small-v0"], agents=["search@2"], workers=1)


OWN = """
from torch import nn, optim
from pandaspin_agents import make
from pandaspin_env.constants import ACTIONS, OBSERVATION_SIZE

class Tanh(nn.Sequential):
    pass

def train(run, step=1.0):
    with run.seeded():
        model = Tanh(nn.Linear(OBSERVATION_SIZE, 4), nn.Tanh(), nn.Linear(4, ACTIONS))
    run.attach(model, [optim.SGD(model.parameters())], lambda: make(model))
    while run.going():
        run.descend(-step * model[-1].bias[0])
        run.count(128)
"""


def test_a_trainer_with_its_own_options_and_network_is_studied_and_kept(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(training_jobs, "training", training)
    monkeypatch.setattr(training_jobs, "sample_training", sample_training)
    (tmp_path / "studied.py").write_text(OWN)
    names = ["studied.py:train(step=0.5, games=8)", "studied.py:train(step=-1)"]
    options = {"tasks": ["small-v0"], "algorithms": names, "out": "out", "progress": True}
    first, again = (study_algorithms(128, 1, workers=1, **options) for _ in range(2))
    assert first == again
    assert "2 of 2 jobs are already done" in capsys.readouterr().err
    assert {(row["method"], row["samples"]) for row in first.tables["runs"]} == {
        (name, 128) for name in names
    }
    folder = min(tmp_path.glob("out/agents/*0.5*"))
    for name in (folder, folder / "trainer.pt", f"pickle:{folder}"):
        report = compare({"mine": name}, "small-v0", workers=1)
        assert report.scores["mine", "greedy"] == first.scores[names[0], "small-v0", "greedy"]
        assert [row["samples"] for row in report.tables["curves"]] == [0, 128]
