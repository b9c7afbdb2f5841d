"""Exact exploitability as a run's curve."""

import pytest

from pandaspin_agents import make
from pandaspin_agents.neural.checkpoints import Checkpoint
from pandaspin_env import SettingError
from pandaspin_experiments.cli import main
from pandaspin_experiments.exact import SmallGame
from pandaspin_experiments.training import train
from support.designing import with_deck
from support.training import blank_curve, state, tiny  # noqa: F401

DECK = ["wood-3", "wood-4", "wood-K", "metal-3", "metal-4"]


@pytest.mark.parametrize(("algo", "temperature"), [("selfplay-ppo", 1), ("dmc", 0)])
def test_the_column_is_that_of_the_policy_being_learned(algo, temperature, tmp_path):
    edition = with_deck(DECK)
    game = {"edition": edition, "episode": "round", "mandate": ("ox",), "panda": "hungry"}
    file = train(tiny(tmp_path, algo=algo, exact=True, **game))
    small, measured = SmallGame(**game), state(tmp_path)["rows"][-1]["exploitability"]
    own, other = (
        small.exploitability(make(file, 0, edition, temperature=each)).mean
        for each in (temperature, 1 - temperature)
    )
    assert measured == pytest.approx(own)
    assert measured != pytest.approx(other)
    assert measured == pytest.approx(small.exploitability(tmp_path).mean)


def test_a_task_sets_the_game_and_resumes(tmp_path):
    train(tiny(tmp_path, task="pocket-small-v0"))
    assert main(["train", "--resume", "--out", str(tmp_path), "--samples", "384"]) == 0
    checkpoint = Checkpoint.load(tmp_path)
    assert (checkpoint.edition, checkpoint.samples) == ("pocket-small-v0", 384)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"exact": True}, "episode='round'"),
        ({"exact": True, "episode": "round"}, "too large"),
        ({"exact": True, "mixed": True}, "mixed"),
        ({"task": "pocket-smal-v0"}, "did you mean 'pocket-small-v0'"),
        ({"task": "pocket-small-v0", "players": 3}, "leave out players"),
    ],
)
def test_another_kind_of_game_is_refused_before_any_file(options, message, tmp_path):
    with pytest.raises(SettingError, match=message):
        train(tiny(tmp_path / "run", **options))
    assert not any(tmp_path.iterdir())
