"""A trainer of the user's, and a new algorithm of ours."""

import csv
import json
import subprocess
import sys
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from torch import nn

from pandaspin_agents import CheckpointError, make
from pandaspin_agents.neural.inputs import ramps
from pandaspin_agents.nn import Choices, MoveNet
from pandaspin_env import PandaSpinError, SettingError
from pandaspin_env.constants import ACTIONS
from pandaspin_experiments.cli import main
from pandaspin_experiments.training import Buffer, Samples, TrainOptions, defaults, train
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
    assert gain == pytest.approx(2 * options.filled().learning_rate, rel=0.01)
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


OWN = """
from torch import nn, optim
from pandaspin_agents import make, network_inputs
from pandaspin_agents.neural.inputs import ramps
from pandaspin_experiments.training import defaults

class Tanh(nn.Sequential):
    pass

@defaults(minibatch=64, entropy=0.2)
def train(run, kl=0.1, *, mode="a"):
    "A network with tanh."
    with run.seeded():
        model = Tanh(nn.Linear(len(ramps().index), 4), nn.Tanh(), nn.Linear(4, 409))
    export = lambda: make(model, inputs=network_inputs)
    run.attach(model, [optim.Adam(model.parameters())], export, {"kl": lambda _: kl})
    while run.going():
        run.descend(-model[-1].bias[0])
        run.count(128)
"""


@pytest.fixture
def own(tmp_path, monkeypatch):
    (tmp_path / "tanh_trainer.py").write_text(OWN)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.delitem(sys.modules, "tanh_trainer", raising=False)
    return [
        "train",
        "--evaluate",
        "--evaluations",
        "2",
        "--samples",
        "256",
        "--out",
        "run",
        "--algo",
    ]


def test_its_own_options_are_given_listed_recorded_and_resumed(own, tmp_path, capsys):
    with pytest.raises(SystemExit):
        main(["train", "--algo", "tanh_trainer:train", "--help"])
    said = capsys.readouterr().out
    assert "--algo tanh_trainer:train(kl=0.1, mode='a')\n    A network with tanh." in said
    assert "--minibatch 64" in said
    assert "--algo dmc(exploration=" in said

    assert main([*own, "tanh_trainer:train(kl=0.5, steps=3)"]) == 0
    assert main(["train", "--resume", "--out", "run", "--samples", "384"]) == 0
    recorded = json.loads((tmp_path / "run/options.json").read_text())["options"]
    assert recorded["algo_options"] == {"kl": 0.5, "mode": "a"}
    assert [recorded[name] for name in ("steps", "minibatch", "gae_lambda")] == [3, 64, None]
    assert {row["kl"] for row in rows(tmp_path / "run")} == {"0.5"}


def test_any_network_is_kept_and_played_from_its_folder(own, tmp_path, monkeypatch):
    assert main([*own, "tanh_trainer:train", "--keep"]) == 0
    (tmp_path / "tanh_trainer.py").unlink()
    command = [sys.executable, "-m", "pandaspin_experiments", "tournament", "--deals", "2"]
    names = [tmp_path / "run", tmp_path / "run/agent-128.safetensors", "--workers", "1"]
    done = subprocess.run([*command, *names], cwd=tmp_path / "run/tensorboard", capture_output=True)
    assert done.returncode == 0, done.stderr
    assert make("run/trainer.pt").kind == "policy"

    monkeypatch.setenv("PANDASPIN_KEY_FILE", str(tmp_path / "stranger"))
    with pytest.raises(CheckpointError, match=r"runs code\. If you trust it, name it 'pickle:run'"):
        make("run")
    assert make("pickle:run").kind == "policy"


def test_an_agent_that_cannot_be_pickled_is_still_rated(tmp_path):
    agent = make("greedy")
    agent.unpicklable = (each for each in ())
    options = tiny(tmp_path, algo=trainer(export=lambda: agent), evaluate=("random",), eval_deals=1)
    with pytest.raises(CheckpointError, match="cannot be saved"):
        train(replace(options, keep=True))
    with pytest.warns(UserWarning, match="only in trainer.pt"):
        train(options)
    assert "random" in rows(tmp_path)[-1]


def test_several_networks_have_their_own_rates_and_a_buffer_survives_a_resume(tmp_path):
    held = []

    def learn(run, step=1.0):
        net, other, buffer = MoveNet(hidden=(4,)), nn.Linear(1, 1), Buffer(5)
        nn.init.zeros_(other.bias)
        slow, quick = (torch.optim.SGD(each.parameters()) for each in (net, other))
        run.attach({"net": net, "other": other, "buffer": buffer}, {slow: 0.001, quick: 0.5})
        while run.going():
            number = torch.tensor([run.now.samples])
            buffer.add(
                Samples(choices=Choices(number, torch.tensor([1]), number), when=number),
                run.generator,
            )
            run.descend(-step * (other.bias + net.prior).sum(), quick)
            run.count(1)
        held.append(
            (buffer.samples, other.bias.item(), net.prior.item(), slow.param_groups[0]["lr"])
        )

    options = tiny(tmp_path, algo=partial(learn, step=0.5), samples=4, cooling=0)
    train(options)
    assert make(train(replace(options, resume=True, samples=7))).checkpoint.policy.hidden == (4,)
    samples, bias, prior, rate = held[-1]
    assert samples.when.tolist() == samples.choices.context.tolist() == [2, 3, 4, 5, 6]
    assert (bias, prior, rate) == (7 * 0.5 * 0.5, 4, 0.001)


def test_a_reservoir_holds_a_uniform_draw_of_all_that_was_added():
    buffer, generator = Buffer(2000, reservoir=True), torch.Generator().manual_seed(0)
    for part in torch.arange(30_000).split([1500, 20_000, 500, 8000]):
        buffer.add(Samples(number=part), generator)
    assert len(buffer.samples.number.unique()) == 2000
    assert (buffer.samples.number // 3000).bincount().tolist() == pytest.approx([200] * 10, abs=45)
    assert set(buffer.draw(9, generator).number.tolist()) <= set(buffer.samples.number.tolist())


def test_what_is_left_out_depends_on_the_algorithm_the_network_the_task_and_the_start():
    def filled(**options):
        return TrainOptions(**options).filled()

    assert TrainOptions().algo == filled().algo == filled(start_from="master").algo == "move-ppo"
    assert filled(start_from="ppo").algo == "selfplay-ppo"
    assert (filled(algo="dmc").hidden, filled(algo="dmc", network="actions").hidden) == (
        (128, 64),
        (256, 256),
    )
    assert filled().lookahead > filled(task="pocket-small-v0").lookahead == 0
    assert filled(task="pocket-small-v0", lookahead=0.2).lookahead == 0.2
    started = replace(TrainOptions(), start_from="master").filled()
    assert (started.learning_rate < filled().learning_rate, started.warmup > 0) == (True, True)
    assert filled(start_from="master", learning_rate=0.002).warmup == 0
    with pytest.raises(SettingError, match="did you mean 'entropy'"):
        filled(algo=defaults(entrpy=1)(lambda run: None))
