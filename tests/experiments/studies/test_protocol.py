"""A task as a protocol: training on it, its tuned settings, and `tune`."""

from contextlib import suppress

import pytest

from pandaspin_env import Edition, SettingError
from pandaspin_experiments.cli import main
from pandaspin_experiments.studies import Tuning, study_algorithms, tune
from pandaspin_experiments.studies import tuning as tuning_module
from pandaspin_experiments.studies.search_space import search_space
from pandaspin_experiments.studies.suite import TASKS
from pandaspin_experiments.training import Arena, TrainOptions, train
from pandaspin_experiments.training.algorithm import split_call
from pandaspin_experiments.training.tuned import TRIALS
from support.training import blank_curve  # noqa: F401

SMALL = "games=8, steps=4, hidden=(8,)"
every_tuning = pytest.mark.parametrize("file", sorted(TRIALS.glob("*.json")), ids=lambda f: f.stem)


@pytest.mark.parametrize("name", TASKS)
def test_a_run_on_a_task_has_its_game_and_budget_and_plays_itself(name):
    task, options = TASKS[name], TrainOptions(task=name, algo="maskable-ppo", games=512).filled()
    assert (options.sample_limit, options.opponents) == (task.samples, ("self",))
    assert options.game_settings().items() >= task.game_settings().items()
    cards = [edition for _, edition in Arena(options, [None], 0).editions]
    assert set(cards) == set(task.settings.get("editions", [task.edition()]))


@pytest.mark.parametrize(
    "other", [{"episode": "round"}, {"players": 3}, {"editions": ("random:1",)}, {"variant": True}]
)
def test_a_task_refuses_another_game(other):
    with pytest.raises(SettingError, match=f"leave out {next(iter(other))}"):
        TrainOptions(task="two-player-v1", **other).check()


@pytest.mark.parametrize("algo", ["mmd", "psro", "maskable-ppo"])
def test_train_makes_the_same_agent_as_a_study(algo, tmp_path):
    how = {
        "tasks": ["pocket-small-v0"],
        "baselines": False,
        "workers": 1,
        "out": tmp_path / "study",
    }
    study_algorithms(128, 1, algorithms=[algo := f"{algo}({SMALL})"], **how)
    flags = "--task pocket-small-v0 --samples 128 --evaluate random --evaluations 1 --quiet"
    assert main(["train", "--algo", algo, *flags.split(), "--out", str(tmp_path / "run")]) == 0
    one, other = (file.read_bytes() for file in tmp_path.rglob("agent.safetensors"))
    assert one == other


def test_a_run_on_other_cards_does_not_warn_of_its_usual_rivals(tmp_path, capsys):
    flags = "--task pocket-small-v0 --samples 32 --evaluations 1 --eval-deals 2"
    assert main(["train", "--algo", f"mmd({SMALL})", *flags.split(), "--out", str(tmp_path)]) == 0
    said = capsys.readouterr()
    assert "against ppo" in said.out
    assert "warning" not in said.err


@every_tuning
def test_every_algorithm_had_as_many_trials_and_a_task_takes_the_best(file):
    tuning, task = Tuning.load(file), TASKS[file.stem]
    assert len({len(tuning.ranked(name)) for name in tuning.best}) == 1
    assert min(row["seed"] for row in tuning.tables["trials"]) >= task.seeds
    for name, best in tuning.best.items():
        plain, spelt = (TrainOptions(algo=each, task=task.name).filled() for each in (name, best))
        assert plain == spelt
        assert split_call(best)[1].keys() >= search_space(name, task.name).keys()


@pytest.mark.parametrize("algo", ["selfplay-ppo", "move-ppo", "mmd", "rnad"])
def test_self_play_at_a_large_table_has_the_lambda_that_keeps_it_from_stalling(algo):
    def chosen(**options):
        return TrainOptions(algo=algo, **options).filled().gae_lambda

    large = [{"players": 4}, {"players": 5}, {"mixed": True}, {"task": "four-player-v0"}]
    assert {chosen(**options) for options in large} == {0.9}
    assert chosen(players=3) == chosen(players=4, opponents=("greedy",)) == 0.7
    assert chosen(players=4, gae_lambda=0.2) == 0.2
    assert "gae_lambda" in search_space(algo, "two-player-v1")
    assert "gae_lambda" not in search_space(algo, "four-player-v1")


def test_a_retry_at_a_large_table_keeps_that_lambda(monkeypatch):
    monkeypatch.setattr(tuning_module, "_trial", lambda *_: {"value": 0.5})
    earlier, names = TRIALS / "two-player-v1.json", ["mmd", "maskable-ppo"]
    before, after = Tuning.load(earlier), tune(names, "four-player-v1", 1, retry=earlier, workers=1)
    mmd, maskable = (split_call(before.best[name])[1] for name in names)
    assert max(mmd["gae_lambda"], maskable["gae_lambda"]) < 0.9
    expected = [mmd | {"gae_lambda": 0.9}, maskable]
    assert [split_call(after.best[name])[1] for name in names] == expected


def test_what_is_given_comes_before_what_was_tuned():
    options = TrainOptions(algo="mmd(kl=3)", task="pocket-large-v0", entropy=7).filled()
    tuned = TrainOptions(algo="mmd", task="pocket-small-v0").filled()
    assert (options.algo_options["kl"], options.entropy) == (3, 7)
    assert (
        options.learning_rate
        == tuned.learning_rate
        != TrainOptions(algo="mmd").filled().learning_rate
    )


OWN = """
import torch
from pandaspin_experiments.training import Learner, defaults, ranges

@defaults(network="moves", hidden=(4,))
@ranges(bias=(-1.0, 1.0), shape=["flat", (1, 2)], learning_rate=None)
def train(run, bias=0.0, shape=None, fail=False):
    learner = Learner(run)
    run.attach(learner, [learner.optimiser()])
    with torch.no_grad():
        learner.actor.move.head.weight += 20 * bias
    while run.going():
        if fail:
            run.descend(learner.actor.prior.sum() * torch.inf)
        run.count(64)
"""


def test_a_users_trainer_is_tuned_within_its_ranges_and_a_rerun_adds_trials(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tuned_here.py").write_text(OWN)
    command = "tune tuned_here.py:train --task pocket-small-v0 --samples 64 --workers 1 --trials"
    assert main([*command.split(), "2"]) == main([*command.split(), "5"]) == 0
    assert "2 of 2 jobs are already done" in capsys.readouterr().err
    (out,) = tmp_path.glob("runs/*")
    tuning = Tuning.load(out)
    tried = [split_call(row["algo"])[1] for row in tuning.tables["trials"]]
    assert tried[0] == {"bias": 0, "shape": (1, 2)}
    assert len({each["bias"] for each in tried if -1 <= each["bias"] <= 1}) == 5
    best = min(tuning.tables["trials"], key=lambda row: row["value"])["algo"]
    assert tuning.best == {"tuned_here.py:train": best}

    how = {"samples": 64, "workers": 1}
    assert tune(["tuned_here.py:train"], "pocket-small-v0", 1, retry=out, **how).best == tuning.best
    failed = tune(["tuned_here.py:train(fail=True)"], "pocket-small-v0", 1, **how)
    assert failed.tables["best"][0]["value"] == 1
    other = tune(["tuned_here.py:train"], "pocket-small-v0", 1, edition=Edition.random(1), **how)
    assert other.tables["trials"][0]["value"] != tuning.tables["trials"][0]["value"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"algorithms": ["mmd(lk=1)"]}, "unknown option 'lk'"),
        ({"algorithms": ["dmc(learning_rate=0.1, exploration=0, points=1)"]}, "nothing to tune"),
        ({"algorithms": []}, "name an algorithm"),
        ({"algorithms": ["mmd"], "trials": 0}, "trials must be"),
        ({"algorithms": ["move-ppo"], "retry": TRIALS / "pocket-small-v0.json"}, "have 0 trials"),
    ],
)
def test_a_mistake_in_tuning_is_refused_before_any_work(arguments, message, tmp_path):
    with pytest.raises(SettingError, match=message):
        tune(**arguments, out=tmp_path / "out")
    assert not list(tmp_path.iterdir())


@pytest.mark.filterwarnings("error::pandaspin_agents.EditionWarning")
def test_a_run_does_not_warn_that_its_yardstick_knows_other_cards(tmp_path):
    how = {"task": "pocket-small-v0", "samples": 32, "evaluate": ("ppo",), "eval_deals": 2}
    assert train(TrainOptions(algo=f"dmc({SMALL})", out=tmp_path, quiet=True, **how)).exists()


def updates(algo, task, samples):
    options = TrainOptions(algo=algo, task=task, samples=samples).filled()
    return options.sample_limit / options.games, options.sample_limit / options.minibatch


@pytest.mark.parametrize("task", ["pocket-small-v0", "two-player-v1"])
def test_a_trial_makes_as_many_updates_as_a_whole_run(task):
    trial, half, run, long = (updates("mmd", task, n) for n in (500_000, 10**6, None, 10**7))
    assert updates("mmd", task, 100_000) < trial == half == run < long


def test_a_trainer_can_keep_its_own_sizes_on_a_small_game():
    assert updates("nfsp", "pocket-small-v0", None) == updates("mmd", "pocket-small-v0", 8_000_000)


def test_the_help_gives_those_special_defaults_as_flags_that_exist(capsys):
    with suppress(SystemExit):
        main(["train", "--help"])
    said = capsys.readouterr().out
    assert "On a small game: --games 1024 --minibatch 2048" in said
    assert "four seats or more: --gae-lambda 0.9" in said
    assert "--small-game" not in said
