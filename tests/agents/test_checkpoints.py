import json
import pickle
import warnings
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from pandaspin_agents import CheckpointError, EditionWarning, make
from pandaspin_agents.neural.checkpoints import SHIPPED
from pandaspin_env import Game
from support.stacking import edition_with

DATA = Path(__file__).with_name("data")


def altered(tmp_path, change):
    """A small checkpoint, after `change(tensors, note)`."""
    with safetensors.safe_open(DATA / "seats-format-1.safetensors", "numpy") as stored:
        note = json.loads(stored.metadata()["pandaspin"])
        tensors = {name: stored.get_tensor(name) for name in stored.keys()}  # noqa: SIM118
    change(tensors, note)
    path = tmp_path / "agent.safetensors"
    safetensors.numpy.save_file(tensors, path, {"pandaspin": json.dumps(note)})
    return path


@pytest.mark.parametrize("kind", ["seats", "state", "dmc"])
def test_a_checkpoint_of_format_1_plays_as_it_did(kind):
    path, game = DATA / f"{kind}-format-1.safetensors", Game(3, seed=0)
    expected = json.loads((DATA / "expected.json").read_text())[kind]
    agent, values = make(path), []
    for move in expected["moves"]:
        values.append(agent.assess(game.observe(game.to_move)).value)
        assert str(agent.choose(game)) == move
        game.play(move)
    assert values == pytest.approx(expected["values"], abs=1e-4)


def test_the_shipped_weights_are_within_ten_megabytes():
    assert SHIPPED.stat().st_size <= 10_000_000


def test_a_pickle_is_refused_without_being_run(tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "sprung",)

    (tmp_path / "agent.safetensors").write_bytes(pickle.dumps(Trap()))
    with pytest.raises(CheckpointError, match="not a pandaspin checkpoint"):
        make(tmp_path)
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda tensors, note: note.update(format=3), "has format 3.*upgrade"),
        (lambda tensors, note: note.update(environment="pandaspin_v1"), "on 'pandaspin_v1'"),
        (lambda tensors, note: note.pop("edition"), "lacks 'edition'"),
        (lambda tensors, note: tensors.pop("policy.0.bias"), "lacks 'policy.0.bias'"),
        (lambda tensors, note: tensors.pop("policy.1.weight"), "outputs"),
        (lambda tensors, note: tensors["policy.0.weight"].fill(np.nan), "not finite"),
        # Past the observation lie the hidden cards.
        (lambda tensors, note: tensors["policy.index"].fill(700), "inputs do not fit"),
    ],
)
def test_an_unusable_checkpoint_says_why(tmp_path, change, message):
    with pytest.raises(CheckpointError, match=message):
        make(altered(tmp_path, change))


def test_a_missing_or_cut_file_is_named(tmp_path):
    path = tmp_path / "cut.safetensors"
    with pytest.raises(CheckpointError, match=r"cut\.safetensors"):
        make(str(path))
    path.write_bytes(SHIPPED.read_bytes()[:5000])
    with pytest.raises(CheckpointError, match=r"cut\.safetensors is not"):
        make(str(path))


def test_an_agent_says_once_that_it_learned_another_edition():
    game, agent = Game(2, seed=0, edition=edition_with(hand_size=9)), make("ppo")
    with pytest.warns(EditionWarning, match="trained on the edition 'house-1'.*'example'"):
        agent.choose(game)
    with warnings.catch_warnings(action="error"):
        agent.choose(game)
