import json
import pickle
import warnings
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from threadpoolctl import ThreadpoolController

from pandaspin_agents import CheckpointError, EditionWarning, make
from pandaspin_agents.neural.checkpoints import ARCHITECTURES, SHIPPED, Checkpoint
from pandaspin_agents.neural.network import dense
from pandaspin_env import Game
from support.stacking import edition_with

DATA = Path(__file__).with_name("data")


def written(tmp_path, data):
    (tmp_path / "agent.safetensors").write_bytes(data)
    return tmp_path / "agent.safetensors"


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
@pytest.mark.parametrize("saved_again", [False, True])
def test_a_checkpoint_of_format_1_plays_as_it_did(kind, saved_again, tmp_path):
    path, game = DATA / f"{kind}-format-1.safetensors", Game(3, seed=0)
    expected = json.loads((DATA / "expected.json").read_text())[kind]
    if saved_again:
        path = written(tmp_path, Checkpoint.load(path).to_bytes())
    agent, values = make(path), []
    for move in expected["moves"]:
        values.append(agent.assess(game.observe(game.to_move)).value)
        assert str(agent.choose(game)) == move
        game.play(move)
    assert values == pytest.approx(expected["values"], abs=1e-4)


def test_no_damage_goes_unnoticed(tmp_path):
    whole = Checkpoint.load(DATA / "seats-format-1.safetensors").to_bytes()
    header = 8 + len(whole[8 : 8 + int.from_bytes(whole[:8], "little")].rstrip())
    zeroed = [whole[:at] + bytes(4096) + whole[at + 4096 :] for at in range(0, len(whole), 2048)]
    flipped = [
        whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]
        for at in [*range(0, header, 3), *range(header + 8, len(whole), 211)]
    ]
    for damaged in [*zeroed, *flipped, whole.replace(b'format\\": 3', b'format\\": 1')]:
        with pytest.raises(CheckpointError):
            Checkpoint.load(written(tmp_path, damaged[: len(whole)]))
    with pytest.raises(CheckpointError, match="is damaged: its checksum does not match"):
        Checkpoint.load(written(tmp_path, zeroed[5]))


@dataclass
class Preferences:
    """A policy that ignores the position."""

    by_action: np.ndarray
    sign: int

    def scores(self, observations, masks, edition):
        return np.where(masks, self.sign * self.by_action, -np.inf)

    def to_stored(self):
        return {"by_action": self.by_action}, {"sign": self.sign}

    @classmethod
    def from_stored(cls, stored):
        return cls(stored.array("by_action", 409), stored.settings["sign"])


def test_a_new_architecture_needs_only_a_name(tmp_path, monkeypatch):
    checkpoint = Checkpoint(Preferences(np.arange(409), -1), None, "mine", 0, "", "")
    with pytest.raises(CheckpointError, match="a Preferences cannot be saved"):
        checkpoint.to_bytes()
    with monkeypatch.context() as patch:
        patch.setitem(ARCHITECTURES, "preferences", Preferences)
        as_critic = replace(checkpoint, critic=checkpoint.policy).to_bytes()
        with pytest.raises(CheckpointError, match="a critic needs the method values"):
            Checkpoint.load(written(tmp_path, as_critic))
        policy = Checkpoint.load(written(tmp_path, checkpoint.to_bytes())).policy
    assert (policy.sign, policy.by_action.tolist()) == (-1, list(range(409)))
    with pytest.raises(CheckpointError, match=r"architecture 'preferences'.*import the module"):
        Checkpoint.load(tmp_path)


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
        (lambda tensors, note: note.update(format=4), "has format 4.*upgrade"),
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


def test_a_network_multiplies_on_one_thread_and_leaves_the_others_as_they_were():
    blas, during = ThreadpoolController().select(user_api="blas"), []

    class Watched(np.ndarray):
        def __matmul__(self, other):
            during.append(min(pool["num_threads"] for pool in blas.info()))
            return super().__matmul__(other)

    layers = Checkpoint.load(SHIPPED).policy.layers
    with blas.limit(limits=2):
        dense(layers, np.zeros((1, len(layers[0].weight)), np.float32).view(Watched))
        assert {pool["num_threads"] for pool in blas.info()} == {2}
    assert during == [1] * len(layers)
