"""A trainer of the user's, and a new algorithm of ours."""

import csv
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

from pandaspin_agents import CheckpointError, make
from pandaspin_agents.neural.inputs import ramps
from pandaspin_env import PandaSpinError, SettingError
from pandaspin_env.constants import ACTIONS
from pandaspin_experiments.cli import main
from pandaspin_experiments.cli import train as command
from pandaspin_experiments.training import TrainOptions, train
from pandaspin_experiments.training.algorithms import ALGORITHMS, Algo, Algorithm
from pandaspin_experiments.training.networks.export import layers_of, to_numpy
from support.training import blank_curve, drawn, state, tiny  # noqa: F401

INPUTS = len(ramps().index)


def trainer(*middle, export=None, **attached):
    """It raises the bias of action 0 by one step an update."""

    def learn(run):
        with run.seeded():
            model = nn.Sequential(nn.Linear(INPUTS, 4), *middle, nn.Linear(4, ACTIONS))
        learner = export or (lambda: (to_numpy(model), None))
        run.attach(model, [torch.optim.Adam(model.parameters())], learner, **attached)
        while run.going():
            run.descend(-model[-1].bias[0])
            run.count(128)

    return learn


def rows(folder):
    with (folder / "progress.csv").open() as file:
        return list(csv.DictReader(file))


def test_it_gets_a_checkpoint_evaluations_and_resuming(tmp_path):
    options = tiny(tmp_path, algo=trainer(nn.ReLU()), evaluate=("random",), eval_deals=1, cooling=0)
    first = make(train(options)).checkpoint
    second = make(train(replace(options, resume=True, samples=512))).checkpoint
    gain = second.policy.layers[-1].bias[0] - first.policy.layers[-1].bias[0]
    assert gain == pytest.approx(2 * options.learning_rate, rel=0.01)
    assert second.algo.endswith(":trainer.<locals>.learn")
    assert [(row["samples"], "random_low" in row) for row in rows(tmp_path)] == [
        (samples, True) for samples in ("0", "256", "512")
    ]


def test_any_model_is_rated_as_an_agent_and_can_add_a_measure(tmp_path, drawn):  # noqa: F811
    agent = make("greedy")
    measures = {"is greedy": lambda rated: 3 * (rated is agent)}
    algo = trainer(nn.Tanh(), export=lambda: agent, measures=measures)
    assert train(tiny(tmp_path, algo=algo, samples=1)) == tmp_path / "trainer.pt"
    assert state(tmp_path)["model"]["2.bias"].shape == (ACTIONS,)
    assert [row["is greedy"] for row in rows(tmp_path)] == ["3.0", "3.0"]
    (panel,) = drawn[-1].axes
    assert (panel.get_ylabel(), list(panel.lines[0].get_ydata())) == ("is greedy", [3, 3])


class Doubled(nn.Linear):
    def forward(self, rows):
        return 2 * super().forward(rows)


@pytest.mark.parametrize(
    ("middle", "named"),
    [
        ([nn.Tanh()], "Tanh"),
        ([nn.LayerNorm(4), nn.ReLU()], "LayerNorm"),
        ([], "Linear"),
        ([nn.ReLU(), Doubled(4, 4), nn.ReLU()], "Doubled"),
        ([nn.Sequential(nn.ReLU(), nn.BatchNorm1d(4))], "BatchNorm1d"),
    ],
)
def test_a_layer_that_cannot_be_exported_is_refused_before_any_file(middle, named, tmp_path):
    with pytest.raises(CheckpointError, match=f"the layer {named}.* cannot be exported"):
        train(tiny(tmp_path / "run", algo=trainer(*middle)))
    assert not any(tmp_path.iterdir())


def test_export_passes_over_dropout_but_not_a_last_relu():
    inner = nn.Sequential(nn.Linear(3, 4, bias=False), nn.ReLU(), nn.Dropout())
    first, last = layers_of([inner, nn.Linear(4, 2)])
    assert (first.weight.shape, first.bias.tolist(), last.weight.shape) == ((3, 4), [0] * 4, (4, 2))
    with pytest.raises(CheckpointError, match="ReLU"):
        layers_of(inner)


@pytest.mark.parametrize(
    ("algo", "message"),
    [
        (lambda run: 1 / 0, r"trainer .* raised ZeroDivisionError.*line \d+ of test_own_trainer"),
        (lambda run: None, "must call run.attach"),
        (lambda run: run.going(), "must call run.attach"),
        (trainer(export=lambda: "weights"), "export must give"),
        (trainer(export=lambda: (nn.ReLU(), None)), "a ReLU cannot be saved"),
        (trainer(nn.ReLU(), measures={"games": len}), "two columns 'games'"),
        ("selfplay_ppo", "did you mean 'selfplay-ppo'"),
    ],
)
def test_a_trainers_mistake_is_named(algo, message, tmp_path):
    with pytest.raises(PandaSpinError, match=message):
        train(tiny(tmp_path / "run", algo=algo))
    assert not any(tmp_path.iterdir())


def test_a_state_that_could_not_be_read_back_is_refused_at_the_start(tmp_path):
    def learn(run):
        model = nn.Linear(1, 1)
        run.attach(
            model, [torch.optim.Adam([model.bias], eps=np.float64(1))], lambda: make("random")
        )

    with pytest.raises(CheckpointError, match="could not be resumed"):
        train(tiny(tmp_path, algo=learn))


def test_weights_to_start_from_are_not_ignored(tmp_path):
    with pytest.raises(SettingError, match=r"does not read run\.start"):
        train(tiny(tmp_path, algo=trainer(nn.ReLU()), start_from="ppo"))


def test_a_changed_model_cannot_resume(tmp_path):
    train(tiny(tmp_path, algo=trainer(nn.ReLU())))
    with pytest.raises(CheckpointError, match="does not fit the trainer's model"):
        train(tiny(tmp_path, algo=trainer(nn.ReLU(), nn.Linear(4, 4), nn.ReLU()), resume=True))
    with pytest.raises(SettingError, match="begun with algo"):
        train(tiny(tmp_path, algo="dmc", resume=True))


def test_an_algorithm_has_defaults_of_its_own(monkeypatch):
    assert list(ALGORITHMS) == list(Algo.__args__)
    monkeypatch.setitem(ALGORITHMS, "new", Algorithm({"minibatch": 64, "hidden": (7,)}))
    monkeypatch.setattr(command, "train", (given := []).append)
    assert main(["train", "--algo", "new", "--minibatch", "2048"]) == 0
    assert given == [TrainOptions(algo="new", minibatch=2048)]
    assert (given[0].minibatch, given[0].hidden, given[0].games) == (2048, (7,), 512)
    assert (TrainOptions(algo="new").minibatch, TrainOptions().minibatch) == (64, 2048)
