"""Several ranks, and the choice of device. No GPU is needed: torch's answers are mocked."""

import os
import subprocess
import sys
from datetime import timedelta
from types import SimpleNamespace

import pytest
import torch
import torch.distributed as dist

from pandaspin_agents import make
from pandaspin_env import SettingError
from pandaspin_experiments.training import Run, TrainOptions
from pandaspin_experiments.training.runtime import devices
from pandaspin_experiments.training.runtime.ranks import Ranks
from support.training import FLAGS

# Each rank works in a folder of its own, as on machines that share no disk.
SCRIPT = """
import json, os, sys, torch
from pandaspin_experiments.cli import main
from pandaspin_experiments.training import Run

os.mkdir(os.environ["RANK"]), os.chdir(os.environ["RANK"])
descend, seen = Run.descend, {}

def watched(run, loss):
    descend(run, loss)
    seen[run.options.algo] = run._model.state_dict(), loss.item()

class Illegal:
    def act(self, observation):
        return observation["action_mask"].argmin()

def alone(run):
    model = torch.nn.Linear(1, 1)
    run.attach(model, [optimiser := torch.optim.SGD(model.parameters())], lambda: run.opponents[0])
    optimiser.step()

Run.descend = watched
torch.distributed.init_process_group("gloo")
train = ["train", *sys.argv[1:], "--episode", "round", "--evaluate"]
statuses = [
    main([*train, "--algo", "selfplay-ppo", "--out", "run", "--samples", "512"]),
    main(["train", "--resume", "--out", "run", "--samples", "1024"]),
    main([*train, "--algo", "dmc", "--out", "dmc", "--samples", "2048", "--minibatch", "16"]),
    main([*train, "__main__:Illegal", "--algo", "dmc", "--out", "evaluated"]),
    main([*train, "--algo", "__main__:alone", "--opponents", "random", "--out", "alone"]),
    main([*train, "--algo", "maskable-ppo"]),
]
torch.distributed.destroy_process_group()
torch.save([seen, statuses], "seen.pt")
"""


def test_two_ranks_keep_equal_weights_resume_and_fail_together(tmp_path):
    (tmp_path / "ranks.py").write_text(SCRIPT)
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    loopback = ["--rdzv-backend", "c10d", "--rdzv-endpoint", "127.0.0.1:0"]
    result = subprocess.run(
        [*torchrun, *loopback, "--local-addr", "127.0.0.1", "ranks.py", *FLAGS],
        cwd=tmp_path,
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert result.returncode == 0, result.stderr
    (first, statuses), (second, others) = (torch.load(tmp_path / n / "seen.pt") for n in "01")
    assert statuses == others == [0, 0, 0, 2, 2, 2], result.stderr
    for reason in ("played an illegal move", "step by run.descend", "cannot train under torchrun"):
        assert result.stderr.count(reason) == 2
    for algo, head in [
        ("selfplay-ppo", "critic.head.weight"),
        ("dmc", "actor.move.layers.2.weight"),
    ]:
        (weights, loss), (other_weights, other_loss) = first[algo], second[algo]
        torch.testing.assert_close(weights, other_weights, rtol=0, atol=0)
        assert weights[head].any()
        assert loss != other_loss  # each played its own games
    assert result.stdout.count("Resuming at 512 samples") == 1
    assert make(tmp_path / "0/run").checkpoint.samples == 1024
    assert [path.name for path in (tmp_path / "1").iterdir()] == ["seen.pt"]


@pytest.fixture
def gpus(monkeypatch):
    """Four GPUs and four ranks. Gives the devices that were made current."""
    current = []
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 4)
    monkeypatch.setattr(torch.cuda, "set_device", current.append)
    monkeypatch.setattr(devices, "_tried", lambda device: device)
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "4")
    monkeypatch.setenv("LOCAL_RANK", "3")
    return current


@pytest.mark.parametrize("name", ["auto", "cuda"])
def test_each_rank_takes_its_own_gpu(name, gpus):
    assert [devices.choose_device(name, ranks=8)] == gpus == [torch.device("cuda", 3)]


def test_ranks_may_not_share_a_gpu(gpus, monkeypatch):
    assert devices.choose_device("cuda:1") == torch.device("cuda", 1)
    with pytest.raises(SettingError, match="all 4 ranks would share cuda:1"):
        devices.choose_device("cuda:1", ranks=4)
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "5")
    with pytest.raises(SettingError, match="5 ranks need a GPU each, and there are 4"):
        devices.choose_device("cuda", ranks=5)


def test_a_baselines_run_stays_on_the_cpu_unless_a_gpu_is_named(gpus):
    def device(**options):
        with Run(TrainOptions(evaluate=(), **{"task": "two-player-v1"} | options)) as run:
            return run.device.type

    assert device(algo="mmd") == "cpu"
    assert device(device="cuda") == device(task=None) == device(algo=lambda run: None) == "cuda"


def test_auto_passes_over_apples_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert devices.choose_device("auto") == torch.device("cpu")


def test_a_device_that_lacks_an_operation_is_refused_at_once(monkeypatch):
    def lacking(*_):
        raise NotImplementedError("aten::repeat_interleave is not implemented")

    monkeypatch.setattr(torch, "repeat_interleave", lacking)
    with pytest.raises(SettingError, match=r"cannot be used.*repeat_interleave"):
        devices.choose_device("cpu")


def test_ranks_wait_for_an_evaluation_on_the_cpu_and_for_days(monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "2")
    assert Ranks().count == 1  # a cluster may set this for every job
    monkeypatch.setenv("RANK", "1")
    waits = []
    monkeypatch.setattr(dist, "new_group", SimpleNamespace)
    monkeypatch.setattr(dist, "broadcast_object_list", lambda box, rank, group: waits.append(group))
    Ranks().agreed(pytest.fail)
    assert [(group.backend, group.timeout > timedelta(days=1)) for group in waits] == [
        ("gloo", True)
    ]
