"""One policy has one exploitability, wherever it is measured."""

from dataclasses import replace

import pytest
import torch

from pandaspin_agents import make
from pandaspin_env import SettingError
from pandaspin_env.constants import ACTIONS, OBSERVATION_SIZE
from pandaspin_experiments.cli import main
from pandaspin_experiments.exact import ExactExploits, SmallGame, exploit_exactly
from pandaspin_experiments.studies import compare, comparison
from support.small_games import tiny

GAME = tiny("ox")
pytestmark = pytest.mark.filterwarnings("ignore::pandaspin_agents.EditionWarning")


@pytest.fixture(scope="module")
def game():
    return SmallGame(**GAME)


def module():
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        return torch.nn.Sequential(torch.nn.Linear(OBSERVATION_SIZE, ACTIONS))


def saved(kind, folder):
    file = folder / "mine.safetensors"
    file.write_bytes(replace(make("ppo").checkpoint, kind=kind, algo="mine:train").to_bytes())
    return file


@pytest.mark.parametrize(
    ("given", "temperature", "said"),
    [
        (lambda folder: "master", 1, "temperature 1"),
        (lambda folder: saved("policy", folder), 1, "temperature 1"),
        (lambda folder: saved("action-values", folder), 0, "best action"),
        (lambda folder: module(), 1, "temperature 1"),
        (lambda folder: make("ppo"), 0, "best action"),
        (lambda folder: make("ppo", temperature=0.5), 0.5, "temperature 0.5"),
    ],
)
def test_every_way_to_measure_agrees(given, temperature, said, game, tmp_path, monkeypatch):
    def at(temperature):
        return game.exploitability(make(given(tmp_path), temperature=temperature)).mean

    def every_way(**options):
        (row,) = exploit_exactly(agent, **GAME, **options).tables["exploitability"]
        report = compare({"mine": agent}, "pocket-small-v0", baselines=False, workers=1, **options)
        (run,) = report.tables["runs"]
        figures = game.exploitability(agent, **options).mean, row["exploitability"]
        assert row["measured"] == run["measured"] in str(report)
        return [*figures, run["value"].mean], row["measured"]

    def on_the_tiny_deck(*_, **__):
        return game

    monkeypatch.setattr(comparison, "small_game", on_the_tiny_deck)
    agent = given(tmp_path)
    assert at(temperature) != pytest.approx(at(3))
    assert every_way() == (pytest.approx([at(temperature)] * 3), said)
    assert every_way(temperature=3) == (pytest.approx([at(3)] * 3), "temperature 3")
    assert getattr(agent, "temperature", temperature) == temperature


def test_a_temperature_is_for_the_networks_of_a_table(game, tmp_path):
    (cards := tmp_path / "tiny.toml").write_text(GAME["edition"].to_toml())
    flags = ["--edition", str(cards), "--mandate", "ox", "--panda", GAME["panda"]]
    command = ["exploit", "ppo", "greedy", "--exact", "--temperature", "0", *flags]
    assert main([*command, "--out", str(tmp_path / "out")]) == 0
    rows = ExactExploits.load(tmp_path / "out").tables["exploitability"]
    assert [row["measured"] for row in rows] == ["best action", "as it plays"]
    with pytest.raises(SettingError, match="takes no temperature"):
        game.exploitability("greedy", temperature=1)
