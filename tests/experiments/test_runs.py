"""A run's folder: it is never overwritten, and it outlives kills, Ctrl-C and a full disk."""

import errno
import os
import random
import shlex
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from textwrap import dedent

import pytest
import torch
from filelock import FileLock

from pandaspin_agents import CheckpointError, make
from pandaspin_env import SettingError
from pandaspin_experiments.cli import main
from pandaspin_experiments.training import TrainOptions, train
from pandaspin_experiments.training.folder import Folder
from support.stacking import edition_with

DATA = Path(__file__).with_name("data") / "runs-format-1"
TINY = {"hidden": (8,), "games": 16, "steps": 8, "threads": 1, "evaluate": (), "evaluations": 1}
FLAGS = shlex.split("--algo selfplay-ppo --hidden 8 --games 16 --steps 8 --threads 1 --evaluate")


def tiny(out, **options):
    return TrainOptions(**{**TINY, "algo": "selfplay-ppo", "samples": 256, **options}, out=out)


def state(out):
    return Folder(Path(out)).load()


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_an_existing_run_is_never_overwritten(tmp_path):
    train(tiny(tmp_path))
    before = contents(tmp_path)
    with pytest.raises(SettingError, match="holds a run: add --resume"):
        train(tiny(tmp_path))
    with pytest.raises(SettingError, match="begun with players 2, not 3"):
        train(tiny(tmp_path, resume=True, players=3))
    with pytest.raises(SettingError, match="another edition"):
        train(tiny(tmp_path, resume=True, edition=edition_with(hand_size=9)))
    with FileLock(tmp_path / ".lock"), pytest.raises(SettingError, match="another process"):
        train(tiny(tmp_path, resume=True))
    assert contents(tmp_path) == before


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    with pytest.raises(SettingError, match="not an empty folder"):
        train(tiny(tmp_path))
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.tex"]


@pytest.mark.parametrize("algo", ["maskable-ppo", "selfplay-ppo", "dmc"])
def test_resuming_restores_the_optimiser_the_counters_and_the_random_state(algo, tmp_path):
    options = tiny(tmp_path / "a", algo=algo, episode="round", samples=1024)
    train(options)
    before = state(options.out)
    train(replace(options, resume=True))  # its budget is spent, so it only loads and saves
    after = state(options.out)
    assert before["optimisers"][0]["state"]
    for part in ("model", "optimisers"):
        tensors = [
            [each["state"] for each in saved[part]] if part == "optimisers" else saved[part]
            for saved in (before, after)
        ]
        torch.testing.assert_close(*tensors, rtol=0, atol=0)
    assert after["samples"] == 1024

    shutil.copytree(options.out, tmp_path / "b")
    longer = [replace(options, resume=True, samples=2048, out=tmp_path / name) for name in "ab"]
    assert train(longer[0]).read_bytes() == train(longer[1]).read_bytes()
    assert [row["samples"] for row in state(options.out)["rows"]] == [0, 1024, 2048]


@pytest.mark.parametrize("algo", ["maskable-ppo", "selfplay-ppo", "dmc"])
def test_a_run_of_format_1_resumes(algo, tmp_path):
    shutil.copy(DATA / f"{algo}.pt", tmp_path / "trainer.pt")
    assert main(["train", "--resume", "--out", str(tmp_path), "--samples", "1280"]) == 0
    assert make(tmp_path).checkpoint.samples == 1280


def test_a_run_that_holds_code_or_a_newer_format_is_refused(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    for content, message in [({"format": Trap()}, "damaged"), ({"format": 2}, "upgrade")]:
        torch.save(content, tmp_path / "trainer.pt")
        with pytest.raises(CheckpointError, match=message):
            train(tiny(tmp_path, resume=True))
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize("writes", [0, 1, 2, 5, 6, 7])
def test_a_full_disk_leaves_the_run_whole(writes, tmp_path, monkeypatch):
    train(tiny(tmp_path))
    write, left = Path.write_bytes, iter(range(writes))

    def filling(path, data):
        if next(left, None) is None:
            write(path, data[: len(data) // 2])
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, data)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", filling)
        with pytest.raises(OSError, match=r"cannot write .*No space left"):
            train(tiny(tmp_path, resume=True, samples=512))
    assert make(tmp_path).checkpoint.samples in (256, 512)
    assert make(train(tiny(tmp_path, resume=True, samples=768))).checkpoint.samples == 768


def test_it_goes_on_after_kills_at_random_moments_and_after_ctrl_c(tmp_path):
    # With so many evaluations, most of its time goes on writing files.
    budget = ["--samples", "1000000", "--evaluations", "10000"]
    command = [sys.executable, "-m", "pandaspin_experiments", "train", "--out", str(tmp_path)]
    rng, samples = random.Random(0), 0
    for attempt, stop in enumerate([signal.SIGKILL, signal.SIGKILL, signal.SIGINT]):
        flags = ["--resume"] if attempt else [*FLAGS, *budget]
        with subprocess.Popen([*command, *flags], stderr=subprocess.PIPE, text=True) as process:
            while not (tmp_path / "trainer.pt").exists() or state(tmp_path)["samples"] <= samples:
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.1)
            time.sleep(rng.random() / 2)
            process.send_signal(stop)
            said = process.stderr.read()
        assert make(tmp_path).checkpoint.samples >= samples
        samples = state(tmp_path)["samples"]
    assert process.returncode == 130
    assert f"pandaspin train --resume --out {tmp_path}" in said
    assert "Traceback" not in said


def test_two_ranks_keep_equal_weights_and_resume(tmp_path):
    script = tmp_path / "ranks.py"
    script.write_text(
        dedent(f"""
            import os, torch
            from pandaspin_experiments.cli import main
            from pandaspin_experiments.training.algorithms import selfplay_ppo

            rank, collect = os.environ["RANK"], selfplay_ppo.collect

            def watched(model, *rest):
                samples = collect(model, *rest)
                torch.save([model.state_dict(), samples.positions], f"rank-{{rank}}.pt")
                return samples

            selfplay_ppo.collect = watched
            torch.distributed.init_process_group("gloo")
            assert main(["train", *{FLAGS}, "--out", "run", "--samples", "1024"]) == 0
            torch.distributed.barrier()
            assert main(["train", "--resume", "--out", "run", "--samples", "2048"]) == 0
            torch.distributed.destroy_process_group()
        """)
    )
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    loopback = ["--rdzv-backend", "c10d", "--rdzv-endpoint", "127.0.0.1:0"]
    result = subprocess.run(
        [*torchrun, *loopback, "--local-addr", "127.0.0.1", script],
        cwd=tmp_path,
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("Resuming at 1,024 samples") == 1
    (weights, games), (others, other_games) = (torch.load(tmp_path / f"rank-{n}.pt") for n in "01")
    torch.testing.assert_close(weights, others, rtol=0, atol=0)
    assert weights["head.weight"].any()
    assert not torch.equal(games, other_games)
    assert make(tmp_path / "run").checkpoint.samples == 2048


def test_the_command_names_its_own_folder_and_resumes_the_latest(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for _ in range(2):
        assert main(["train", *FLAGS, "random", "--eval-deals", "4", "--samples", "128"]) == 0
    assert main(["train", "--resume", "--samples", "256"]) == 0
    assert [state(f"runs/selfplay-ppo-{run}")["samples"] for run in (1, 2)] == [128, 256]
    said = capsys.readouterr().out
    assert "against random, it wins" in said
    assert str(Path("runs/selfplay-ppo-2/curve.png")) in said


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--players 6", "players must be"),
        ("--opponents gredy", "did you mean 'greedy'"),
        ("--evaluate nobody", "unknown agent 'nobody'"),
        ("--samples 0", "samples must be"),
        ("--minutes nan", "minutes must be"),
        ("--hidden 0", "each of hidden"),
        ("--mixed", "maskable-ppo"),
        ("--device abacus", "device 'abacus'"),
        ("--start-from nowhere", "nowhere"),
        ("--resume", "no run to resume"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(
    flags, message, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    assert main(["train", *flags.split()]) == 2
    assert message in capsys.readouterr().err
    assert not any(tmp_path.iterdir())
