"""The benchmark's arithmetic and plumbing. No test here depends on how fast anything is."""

import json
from functools import partial
from importlib.util import find_spec
from itertools import count
from pathlib import Path

import pytest

from pandaspin_env import Edition, extras, pandaspin_v0
from pandaspin_experiments.bench import ours, peers, run, start, strength, timing, training
from pandaspin_experiments.bench.report import RATES, RATIOS, report
from pandaspin_experiments.cli import main
from pandaspin_experiments.studies.training_jobs import training as training_of
from pandaspin_experiments.training import TrainOptions

ROOT = Path(__file__).parents[3]
ABOUT = {"processor": "A chip", "cores": 2, "versions": {"python": "3.11"}}


def rows(text):
    cells = [line.split("|")[1:-1] for line in text.splitlines() if line.startswith("|")]
    return {title.strip(): [cell.strip() for cell in rest] for title, *rest in cells}


def test_workloads_take_turns_and_a_warm_up_is_not_counted(monkeypatch):
    calls = []
    monkeypatch.setattr(timing, "perf_counter", lambda: len(calls))  # a call takes a second
    workloads = {
        "a": lambda: calls.append("a") or 10,
        "b": lambda: calls.append("b") or 3,
    }
    assert timing.by_turns(workloads, 2, 1.5) == {"a": [10, 10], "b": [3, 3]}
    assert "".join(calls) == "aaabbbbbbaaa"


def test_a_ratio_is_taken_round_by_round():
    measured = {"aec": [100, 200, 123_456], "holdem": [10, 10, 12_000], "copy": [500_000]}
    table = rows(report({"about": ABOUT, "measured": measured}))
    assert table[RATES["aec"]] == ["200 (100 to 123,000)"]
    assert table["AEC over Texas Hold'em"] == ["10.3 (10.0 to 20.0)"]
    assert table["Microseconds for `Game.copy()`"] == ["2.0"]
    assert "Two threads over one" not in table


def test_the_usual_loop_counts_decisions_and_not_the_last_empty_steps():
    env = pandaspin_v0.env(max_cycles=7)
    assert ours.usual_loop(env)() == 7
    assert env.agents == []


def test_a_game_in_a_batch_takes_under_4_kb():
    assert 687 + 409 < ours.bytes_a_game(Edition.house(), 1000) < 4000


def test_memory_grows_in_line_with_the_batch_with_moves_and_history():
    few, many = (ours.bytes_a_game(Edition.house(), games, moves=True) for games in (500, 5000))
    assert many == pytest.approx(few, rel=0.15)


def test_the_command_measures_what_is_installed_and_names_the_rest(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(run, "MANY", 10)
    monkeypatch.setattr(ours, "SETTLING_STEPS", 1)
    monkeypatch.setattr(extras, "find_spec", lambda name: name == "pyspiel" or None)
    out = tmp_path / "speed.json"
    options = "--parts ours peers training --rounds 2 --seconds 0.001 --out"
    assert main(["bench", *options.split(), str(out)]) == 0
    results, printed = json.loads(out.read_text()), capsys.readouterr()
    assert printed.out == report(results)
    timed = {name for name, figures in results["measured"].items() if len(figures) == 2}
    assert RATES.keys() - timed == {"holdem", "rlcard", "mahjong", "leduc", "leduc_usual"}
    assert "Moves described in one step of OpenSpiel Dou Dizhu" in rows(printed.out)
    assert 'pip install ".[bench]"' in printed.err
    assert 'pip install ".[train]"' in printed.err


@pytest.mark.skipif(not find_spec("rlcard"), reason="needs the bench extra")
def test_the_rlcard_peers_play_whole_games():
    assert peers.holdem()() >= 2
    assert peers.rlcard_dou_dizhu()() > 10


def test_the_training_share_counts_steps_and_masks(monkeypatch):
    small = partial(TrainOptions, games=4, steps=5, minibatch=20, hidden=(8,))
    monkeypatch.setattr(training, "TrainOptions", small)
    monkeypatch.setattr(training, "perf_counter", count().__next__)  # each reading is one tick
    assert training.environment_shares(Edition.house(), 2) == [10 / 21] * 2


def test_each_trainers_strength_is_reported_for_its_time(monkeypatch):
    small = {"games": 8, "steps": 8, "hidden": (8,)}
    monkeypatch.setattr(strength.training_jobs, "training", partial(training_of, **small))
    monkeypatch.setattr(strength, "DEALS", 20)
    monkeypatch.setattr(run, "ALGORITHMS", ["move-ppo", "dmc"])
    table = rows(report(run.run(["strength"], 1, 1, Edition.house(), minutes=0.001)))
    assert table["Trainer"][2:] == ["A second", "Wins against `heuristic`", "Wins against `ppo`"]
    ours, untrained = (float(table[f"`{algo}`"][3].split("%")[0]) for algo in run.ALGORITHMS)
    assert ours > untrained  # one begins with the heuristic's ratings


def test_the_first_start_has_an_empty_cache_and_later_ones_share_it():
    script = "import os; os.mkdir(os.environ['NUMBA_CACHE_DIR'] + '/compiled')"
    assert len(start.start_seconds(script, 0)) == 1
    with pytest.raises(start.subprocess.CalledProcessError):
        start.start_seconds(script, 1)


@pytest.mark.parametrize(
    "mistake",
    [
        "--rounds 0",
        "--seconds nan",
        "--minutes 0",
        "--parts",
        "--out .",
        "--edition nowhere.toml",
        "--minutes 2 --parts ours",
        "--rounds 9 --parts start",
        "--edition a.toml --parts peers",
        f"--out {__file__}",
    ],
)
def test_a_mistake_is_named_before_anything_is_measured(mistake, capsys):
    assert main(["bench", *mistake.split()]) == 2
    error = capsys.readouterr().err
    assert mistake.split()[0][2:] in error
    assert "Preparing" not in error


def test_the_manual_shows_the_committed_results_of_every_part():
    files = (ROOT / "results" / f"{name}.json" for name in ("speed", "solvers"))
    texts = [report(json.loads(file.read_text())) for file in files]
    assert all(text in (ROOT / "docs" / "speed.md").read_text(encoding="utf-8") for text in texts)
    assert rows("\n".join(texts)).keys() >= {*RATES.values(), *(r.title for r in RATIOS)}


def test_the_first_game_is_the_readmes():
    assert f"```python{start.FIRST_GAME}```" in (ROOT / "README.md").read_text(encoding="utf-8")


def test_processors_of_one_name_are_told_apart(monkeypatch):
    def named(text):
        monkeypatch.setattr(Path, "read_text", lambda _: text)
        return run.processor()

    listing = "processor\t: 0\ncpu family\t: {}\nmodel\t\t: 1\nmodel name\t: AMD EPYC\n"
    assert named(listing.format(23)) == "AMD EPYC (family 23, model 1)"
    assert named(listing.format(25)) == "AMD EPYC (family 25, model 1)"
    assert named("model name\t: ARMv7\n") == "ARMv7"
