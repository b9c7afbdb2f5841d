"""A run's folder: it is never overwritten, and it outlives kills, Ctrl-C and a full disk."""

import csv
import errno
import itertools
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest
import torch
from filelock import FileLock

from pandaspin_agents import CheckpointError, make
from pandaspin_env import SettingError
from pandaspin_experiments import storage
from pandaspin_experiments.cli import main
from pandaspin_experiments.training import agents_of, train
from pandaspin_experiments.training.runtime import evaluation
from support import training
from support.stacking import edition_with
from support.training import blank_curve, drawn, every_algo, state, tiny  # noqa: F401

RELEASES = Path(__file__).with_name("data")
DATA = RELEASES / "runs-of-2d5e201"
QUICK = {"algo": "dmc", "network": "actions", "episode": "round"}
FLAGS = [*training.FLAGS, "--algo", "selfplay-ppo", "--evaluate"]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_an_existing_run_is_never_overwritten(tmp_path):
    train(tiny(tmp_path))
    before = contents(tmp_path)
    with pytest.raises(SettingError, match="holds a run: add --resume"):
        train(tiny(tmp_path))
    with pytest.raises(SettingError, match="begun with players 2, not 3"):
        train(tiny(tmp_path, resume=True, players=3))
    with pytest.raises(SettingError, match="begun with start_from None, not 'master'"):
        train(tiny(tmp_path, resume=True, start_from="master"))
    with pytest.raises(SettingError, match="begun with algo_options"):
        train(tiny(tmp_path, resume=True, algo="selfplay-ppo(clip=0.3)"))
    with pytest.raises(SettingError, match="another edition"):
        train(tiny(tmp_path, resume=True, edition=edition_with(hand_size=9)))
    with FileLock(tmp_path / ".lock"), pytest.raises(SettingError, match="another process"):
        train(tiny(tmp_path, resume=True))
    assert contents(tmp_path) == before


def test_hidden_files_in_its_folder_are_left_alone(tmp_path):
    mine = {tmp_path / name: b"mine" for name in (".1.bak", ".gitignore", ".2024.notes.txt")}
    for path, data in mine.items():
        path.write_bytes(data)
    train(tiny(tmp_path))
    train(tiny(tmp_path, resume=True))
    assert mine.items() <= contents(tmp_path).items()


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    with pytest.raises(SettingError, match="not an empty folder"):
        train(tiny(tmp_path))
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.tex"]


@every_algo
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


def tensors_of(saved):
    states = [own for each in saved["optimisers"] for own in each["state"].values()]
    parts = [*saved["model"].values(), *(part for own in states for part in own.values())]
    return {part.float().numpy().tobytes() for part in parts if torch.is_tensor(part)}


@pytest.mark.parametrize(
    "file", sorted(RELEASES.glob("*/*.pt")), ids=lambda f: f"{f.parent.name}-{f.stem}"
)
def test_a_released_run_resumes_whole_on_its_own_network(file, tmp_path):
    shutil.copy(file, tmp_path / "trainer.pt")
    resume, before = ["train", "--resume", "--out", str(tmp_path)], torch.load(file)
    assert main([*resume, "--task", "pocket-small-v0"]) == 2
    assert main([*resume, "--samples", "1"]) == 0  # its budget is spent, so it only saves
    after = state(tmp_path)
    assert tensors_of(after) == tensors_of(before)
    assert after["options"]["network"] == ("moves" if file.stem == "move-ppo" else "actions")
    assert main([*resume, "--samples", "1792"]) == 0
    assert make(tmp_path).checkpoint.samples == 1792
    assert tensors_of(state(tmp_path)) != tensors_of(before)


def test_a_kill_at_any_write_loses_no_row_of_the_curve_and_no_kept_agent(tmp_path, monkeypatch):
    write = storage.write
    for writes in itertools.count(2, 2):  # by the second there is a run to resume
        options, left = (
            tiny(tmp_path / str(writes), keep=True, evaluations=2, **QUICK),
            iter(range(writes)),
        )
        with monkeypatch.context() as patch:
            patch.setattr(storage, "write", lambda *given: (next(left), write(*given)))  # noqa: B023
            try:
                train(options)
                break
            except StopIteration:
                pass
        train(replace(options, resume=True))
        with (options.out / "progress.csv").open() as file:
            assert [row["samples"] for row in csv.DictReader(file)] == ["0", "128", "256"]
        assert list(agents_of(options.out)) == [0, 128, 256]
    assert writes > 20


def test_the_curve_has_its_own_deals_and_every_table_size(tmp_path, drawn, monkeypatch):  # noqa: F811
    rate, seeds = evaluation.win_rate, set()
    monkeypatch.setattr(evaluation, "win_rate", lambda *a, **k: seeds.add(a[3]) or rate(*a, **k))
    train(
        tiny(tmp_path, mixed=True, players=3, episode="round", evaluate=("random",), eval_deals=1)
    )
    assert len(seeds) == 1
    assert seeds != {0}
    row = state(tmp_path)["rows"][-1]
    columns = "random at 2 players", "random", "random at 4 players", "random at 5 players"
    assert [axes.lines[0].get_ydata()[-1] for axes in drawn[-1].axes] == [row[c] for c in columns]


def test_a_run_that_holds_code_or_a_newer_format_is_refused(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    for content, message in [({"format": Trap()}, "damaged"), ({"format": 3}, "upgrade")]:
        torch.save(content, tmp_path / "trainer.pt")
        with pytest.raises(CheckpointError, match=message):
            train(tiny(tmp_path, resume=True))
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize("written_by", ["release", "this version"])
def test_damage_to_a_run_is_refused_unless_it_changes_nothing(written_by, tmp_path):
    file = tmp_path / "trainer.pt"
    if written_by == "release":
        shutil.copy(DATA / "selfplay-ppo.pt", file)
    else:
        with torch.utils.serialization.config.patch({"save.compute_crc32": False}):
            train(tiny(tmp_path))
    whole, sound, rng = file.read_bytes(), state(tmp_path), random.Random(0)
    places = [rng.randrange(len(whole)) for _ in range(30)]
    zeroed = [(whole[:at] + bytes(4096) + whole[at + 4096 :])[: len(whole)] for at in places]
    flipped = [whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :] for at in places]
    messages = []
    for data in [*zeroed, *flipped, b"", whole[:-1000]]:
        file.write_bytes(data)
        try:
            loaded = state(tmp_path)
        except CheckpointError as error:
            messages.append(str(error))
        else:  # it hit padding, or weights that were 0
            torch.testing.assert_close(loaded["model"], sound["model"], rtol=0, atol=0)
            assert (loaded["options"], loaded["random"]) == (sound["options"], sound["random"])
    assert len(messages) > 45
    assert all("trainer.pt is damaged" in message for message in messages)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda saved: saved.pop("rows"), "is damaged"),
        (lambda saved: saved.update(options=None), "is damaged"),
        (lambda saved: saved["options"].update(colour=1), "options that this version lacks"),
        (lambda saved: saved["model"].popitem(), "does not fit"),
    ],
)
def test_a_run_with_parts_missing_is_refused_untouched(change, message, tmp_path, capsys):
    saved = torch.load(DATA / "dmc.pt")
    change(saved)
    torch.save(saved, tmp_path / "trainer.pt")
    before = contents(tmp_path)
    assert main(["train", "--resume", "--out", str(tmp_path)]) == 2
    assert message in capsys.readouterr().err
    assert {path: data for path, data in contents(tmp_path).items() if data} == before


def test_it_resumes_from_another_folder_and_after_a_move(tmp_path, monkeypatch):
    home, elsewhere = tmp_path / "home", tmp_path / "elsewhere"
    for folder in (home, elsewhere):
        folder.mkdir()
    house = files("pandaspin_env.formats").joinpath("house.toml").read_text(encoding="utf-8")
    (home / "cards.toml").write_text(house.replace("hand_size = 12", "hand_size = 9"), "utf-8")
    (home / "rival_at_home.py").write_text("def first(seen): return seen['action_mask'].argmax()")
    (elsewhere / "cards.toml").write_text(house, "utf-8")  # other cards
    monkeypatch.chdir(home)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    game = ["--edition", "cards.toml", "--episode", "round", "--eval-deals", "1"]
    assert main(["train", *FLAGS, *game, "--samples", "1", "--out", "first"]) == 0
    named = ["--opponents", "first", "rival_at_home.py:first", "--start-from", "first"]
    assert (
        main(["train", *FLAGS, "old=first", *game, *named, "--samples", "1", "--out", "run"]) == 0
    )

    monkeypatch.chdir(elsewhere)
    assert main(["train", "--resume", "--out", "../home/run", "--samples", "256"]) == 0
    monkeypatch.chdir(home.rename(tmp_path / "moved"))
    assert main(["train", "--resume", "--out", "run", "--samples", "384"]) == 0
    assert [(row["samples"], "old" in row) for row in state("run")["rows"]] == [
        (samples, True) for samples in (0, 128, 256, 384)
    ]


def test_options_given_as_numpy_numbers_resume_from_the_command(tmp_path):
    train(tiny(tmp_path, games=np.int64(16), hidden=[np.int32(8)], learning_rate=np.float64(0.01)))
    assert main(["train", "--resume", "--out", str(tmp_path), "--samples", "384"]) == 0
    assert state(tmp_path)["samples"] == 384


@pytest.mark.parametrize(
    ("algo", "name", "idle", "other"),
    [("move-ppo", "network", "moves", "actions"), ("dmc", "entropy", 0, 0.1)],
)
def test_a_run_resumes_with_an_option_that_its_algorithm_never_read(
    algo, name, idle, other, tmp_path
):
    options = tiny(tmp_path, algo=algo, **{name: idle})
    train(options)
    train(replace(options, resume=True, samples=384))
    assert state(tmp_path)["samples"] == 384
    with pytest.raises(SettingError, match=f"begun with {name}"):
        train(replace(options, resume=True, **{name: other}))


def test_a_disk_that_fills_under_tensorboard_gives_one_line(tmp_path, monkeypatch, capsys):
    opened, left = Path.open, iter(range(4))

    def filling(path, *arguments, **keywords):
        if "tfevents" in path.name and next(left, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")
        return opened(path, *arguments, **keywords)

    monkeypatch.setattr(Path, "open", filling)
    assert main(["train", *FLAGS, "--samples", "1024", "--out", str(tmp_path)]) == 2
    hint, error = capsys.readouterr().err.strip().splitlines()
    assert hint.endswith(f"pandaspin train --resume --out {tmp_path}")
    assert error.startswith(f"pandaspin train: cannot write {tmp_path / 'tensorboard'}")
    assert error.endswith("No space left on device")


@pytest.mark.parametrize("writes", [0, 1, 2, 5, 6, 7, 9])
def test_a_full_disk_leaves_the_run_whole(writes, tmp_path, monkeypatch):
    train(tiny(tmp_path))
    left = iter(range(writes))

    def filling(descriptor):
        if next(left, None) is None:
            os.ftruncate(descriptor, os.fstat(descriptor).st_size // 2)
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", filling)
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
        ("--device abacus", "device 'abacus'"),
        ("--device meta", "holds no numbers"),
        ("--device cuda:99", "device 'cuda:99'"),
        ("--games 1000000000", "games must be a whole number from 1 to"),
        ("--games 1000000 --steps 1000000", "games times steps"),
        ("--games 10000000", "games times steps"),
        ("--algo dmc --entropy 0.1", "dmc does not use entropy"),
        ("--algo maskable-ppo --critic seats", "maskable-ppo does not use critic"),
        ("--task pocket-three-v0 --players 2", "leave out --players"),
        ("--network actions", "move-ppo does not use network"),
        ("--algo selfplay-ppo --lookahead 0.5", "does not use lookahead"),
        ("--algo dmc --network actions --ratings", "only the network over moves"),
        ("--opponents greedy --lookahead 0.5", "lookahead is for self-play"),
        ("--start-from master --hidden 64", "leave out hidden"),
        ("--start-from master --no-ratings", "leave out ratings"),
        ("--start-from ppo --network moves", "leave out network"),
        ("--start-from master --algo dmc", "learns 'action-values'"),
        ("--algo dmc(exploraton=1)", "did you mean 'exploration'"),
        ("--algo dmc(exploration='a')", "exploration must be a number"),
        ("--algo dmc(exploration=2)", "from 0 to 1"),
        ("--algo dmc(horizon=game)", "as a Python literal"),
        ("--algo dmc(horizon='trick')", "horizon"),
        ("--algo dmc(games=0)", "games must be"),
        ("--algo dmc(games=8) --games 9", "games is given as both"),
        ("--threads 1000000000", "threads must be"),
        ("--eval-deals 1000000000", "eval_deals must be"),
        ("--evaluate samples=greedy", "two columns 'samples'"),
        ("--algo nowhere:train", "trainer 'nowhere:train': there is no module"),
        ("--algo json:lods", "did you mean 'loads'"),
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
