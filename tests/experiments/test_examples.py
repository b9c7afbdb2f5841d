"""The single files that a researcher copies."""

import ast
import runpy
from importlib import import_module
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from pandaspin_experiments.studies.suite import TASKS
from pandaspin_experiments.training import train
from support.reference import MODULES
from support.training import blank_curve, tiny  # noqa: F401

EXAMPLES = Path(__file__).parents[2] / "experiments" / "examples"


def example(name):
    return runpy.run_path(EXAMPLES / f"{name}.py")


@pytest.mark.parametrize("file", sorted(EXAMPLES.glob("*.py")), ids=lambda file: file.name)
def test_an_example_is_short_and_imports_only_public_names(file):
    text = file.read_text(encoding="utf-8")
    assert text.count("\n") < 200
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("pandaspin"):
            assert node.module in MODULES
            assert {each.name for each in node.names} <= set(import_module(node.module).__all__)


def test_self_play_ends_in_a_score_beside_the_baselines(monkeypatch):
    monkeypatch.setitem(vars(TASKS["two-player-v1"]), "deals", 2)
    report = example("selfplay_ppo")["main"](samples=512, games=8)
    assert {"this example", "move-ppo"} < {method for method, _ in report.scores}
    assert report.tables["runs"][-1]["samples"] == 512


def test_the_recurrent_policy_learns_to_predict_the_hand(monkeypatch, capsys):
    monkeypatch.setitem(vars(TASKS["small-v0"]), "deals", 4)
    losses = example("recurrent")["main"](samples=6000, games=32)
    assert losses[-1] < losses[0]
    assert "Wins against heuristic" in capsys.readouterr().out


def test_ppo_with_a_pull_is_short_and_stays_nearer_to_its_copy(tmp_path):
    file, distances = EXAMPLES / "ppo_kl.py", []
    assert file.read_text(encoding="utf-8").count("\n") < 80
    for kl in (0, 20):
        algo, out = f"{file}:train(kl={kl}, follow=0)", tmp_path / str(kl)
        train(tiny(out, algo=algo, task="pocket-small-v0", samples=2048, minibatch=32))
        logs = EventAccumulator(str(out / "tensorboard")).Reload()
        distances.append(logs.Scalars("train/kl")[-1].value)
    assert 0 < 10 * distances[1] < distances[0]
