"""`compare`, its statistics, and the baselines that ship."""

import json
import shutil
from itertools import pairwise

import pytest
from matplotlib.figure import Figure

from pandaspin_agents import Agent, ForfeitError, make
from pandaspin_env import Edition, SettingError
from pandaspin_experiments.cli import main
from pandaspin_experiments.exact import SmallGame
from pandaspin_experiments.studies import Comparison, Trained, compare, comparison
from pandaspin_experiments.studies.suite import TASKS, evaluate
from pandaspin_experiments.training import TrainOptions, train
from pandaspin_experiments.training.algorithm import ALGORITHMS
from support.training import blank_curve, tiny  # noqa: F401


@pytest.fixture
def few_deals(monkeypatch):
    for task in ("two-player-v1", "small-v0"):
        monkeypatch.setitem(vars(TASKS[task]), "deals", 3)
    monkeypatch.setattr(comparison, "CURVE_DEALS", 2)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Begun from `master`, and trained against `heuristic`."""
    options = {"algo": "move-ppo", "start_from": "master", "opponents": ("heuristic",)}
    sizes = {"samples": 256, "games": 16, "steps": 8, "evaluate": (), "evaluations": 2}
    out = tmp_path_factory.mktemp("run")
    train(TrainOptions(**options, **sizes, keep=True, quiet=True, threads=1, out=out))
    return out


def cells(report, method):
    heading, _, *rows = (
        [cell.strip() for cell in line.split("|")[1:-1]]
        for line in report.markdown().split("\n\n")[1].splitlines()
    )
    return dict(zip(heading, next(row for row in rows if row[0] == method), strict=True))


def legend(figure):
    return [text.get_text() for text in figure.axes[0].get_legend().texts]


def small(methods, **options):
    return compare(methods, "small-v0", baselines=False, workers=1, **options)


@pytest.mark.usefixtures("few_deals")
def test_a_run_keeps_its_recorded_samples(run):
    report = small({"mine": run, "x": "greedy"}, samples=2_000_000)
    assert [cells(report, name)["decisions"] for name in ("mine", "x")] == ["256", "2,000,000"]
    with pytest.raises(SettingError, match="leave out samples"):
        small({"mine": run}, samples=2_000_000)
    with pytest.warns(UserWarning, match="records 256 samples"):
        report = small({"mine": [Trained(run, 9), run / "agent-128.safetensors"]})
    assert cells(report, "mine")["decisions"] == "128 to 256"


@pytest.mark.usefixtures("few_deals")
def test_a_row_says_where_its_run_began_and_whom_it_played(run, tmp_path):
    alone = shutil.copy(run / "agent.safetensors", tmp_path)
    report = small({"run": run, "file": alone})
    assert cells(report, "run")["notes"] == (
        "uses heuristic's ratings; began from master; trained against heuristic"
    )
    assert cells(report, "file")["notes"] == "began from master"
    assert " run (with help, from master)" in legend(report.plot())


@pytest.mark.usefixtures("few_deals")
def test_an_earlier_releases_run_is_marked_from_its_options_and_timed_by_the_wall(run, tmp_path):
    old = shutil.copytree(run, tmp_path / "old")
    (old / "progress.csv").write_text("samples,seconds,cpu_seconds\n0,0,0\n256,70,7\n")
    assert cells(small({"mine": old}), "mine")["CPU seconds"] == "7"
    (old / "progress.csv").write_text("samples,seconds\n0,0\n256,70\n")
    options = {"algo": "maskable-ppo", "opponents": [], "start_from": "ppo"}
    (old / "options.json").write_text(json.dumps({"options": options}))
    row = cells(small({"mine": old}), "mine")
    assert row["CPU seconds"] == "70 (wall time)"
    assert row["notes"] == "began from ppo; trained against greedy"


class Quitter(Agent):
    batched = False

    def decide(self, observations, masks):
        raise ForfeitError("no reply")


@pytest.mark.usefixtures("few_deals")
def test_forfeits_are_told_with_the_score():
    row = cells(small({"mine": Quitter}), "mine")
    assert (row["greedy"][:4], row["notes"]) == ("0.0%", "12 forfeits")
    with pytest.warns(UserWarning, match="the agent forfeited, and so lost, 6 games"):
        evaluate(Quitter, "small-v0")


@pytest.mark.parametrize("file", sorted(comparison.BASELINES.glob("*.json")), ids=lambda f: f.stem)
def test_shipped_baselines_have_references_and_learners_with_budgets(file):
    report = compare(task=file.stem)
    kinds = {row["method"]: row["kind"] for row in report.tables["runs"]}
    assert kinds["master"] == "reference"
    learners = {name for name, kind in kinds.items() if kind == "baseline"}
    assert learners == {row["method"] for row in report.tables["curves"]}
    assert learners == {row["method"] for row in report.tables["runs"] if row["seconds"]}


@pytest.mark.parametrize("file", sorted(comparison.BASELINES.glob("*.json")), ids=lambda f: f.stem)
def test_a_tasks_baselines_share_one_budget(file):
    runs = compare(task=file.stem).tables["runs"]
    budgets = [row["samples"] for row in runs if row["kind"] == "baseline"]
    assert not budgets or max(budgets) / min(budgets) < 1.05


@pytest.mark.parametrize(
    "task",
    ["pocket-small-v0", "pocket-medium-v0", "pocket-three-v0", "two-player-v1", "four-player-v1"],
)
def test_a_task_with_baselines_has_every_algorithm_under_its_protocol(task):
    runs = [row for row in compare(task=task).tables["runs"] if row["kind"] == "baseline"]
    seeds = {(row["method"], row["seed"]) for row in runs}
    assert seeds >= {(algo, seed) for algo in ALGORITHMS for seed in range(TASKS[task].seeds)}
    for row in runs:  # at four players, psro's first deals against 24 members are long
        most = 1.02 if (task, row["method"]) == ("four-player-v1", "psro") else 1.01
        assert 1 <= row["samples"] / TASKS[task].samples < most
    assert {row["method"] for row in runs if row["helped_by"]} == {"move-ppo"}


@pytest.mark.parametrize("task", ["two-player-v1", "four-player-v1"])
def test_a_whole_game_task_separates_its_algorithms_and_none_has_collapsed(task):
    report = compare(task=task)
    worst, *_, best = sorted(report.scores[algo, "heuristic"] for algo in ALGORITHMS)
    assert worst.high < best.low > report.scores["heuristic", "heuristic"].high
    runs = [row for row in report.tables["runs"] if row["method"] in ALGORITHMS]
    least = min(row["value"].low for row in runs if row["score"] == "heuristic")
    assert least > report.scores["greedy", "heuristic"].high


def test_reading_unseen_cards_is_worth_ten_points():
    scores = compare(task="unseen-cards-v0").scores
    reading, blind = (scores[f"move-ppo, {name}", "unseen"] for name in ("no ratings", "blind"))
    assert reading.low - blind.high > 0.1


@pytest.mark.parametrize(("kind", "shown"), [("baseline", "15"), ("yours", "")])
def test_only_a_baseline_is_timed_by_some_of_its_runs(kind, shown):
    shipped = compare()
    row = shipped.tables["runs"][0] | {"method": "mine", "score": "heuristic", "samples": 9}
    runs = [
        row | {"kind": kind, "seed": seed, "seconds": seconds}
        for seed, seconds in enumerate([10.0, None, 20.0])
    ]
    report = Comparison(shipped.about, {"runs": runs, "curves": []})
    assert f"| mine | 3 | 9 | {shown} |" in report.markdown()


@pytest.mark.usefixtures("few_deals")
def test_a_score_that_a_method_lacks_is_left_blank():
    shipped = compare()
    runs = [
        row for row in shipped.tables["runs"] if (row["method"], row["score"]) != ("ppo", "greedy")
    ]
    table = Comparison(shipped.about, {"runs": runs, "curves": []}).markdown()
    (line,) = (line for line in table.splitlines() if line.startswith("| ppo "))
    assert ["%" in cell for cell in line.split("|")[5:9]] == [False, True, True, True]


@pytest.mark.usefixtures("few_deals")
def test_the_command_puts_runs_beside_the_baselines_with_their_budgets(tmp_path, capsys):
    seeds = [
        train(tiny(tmp_path / f"seed{seed}", algo="dmc", seed=seed, keep=True)) for seed in (0, 1)
    ]
    entries = [f"_a&b={file.parent}" for file in seeds] + ["plain=random"]
    assert main(["compare", *entries, "--out", str(tmp_path / "out"), "--workers", "1"]) == 0
    report = Comparison.load(tmp_path / "out")
    assert str(report) in capsys.readouterr().out
    assert report.scores.items() > compare().scores.items()

    budgets = {row["method"]: row["samples"] for row in report.tables["runs"]}
    assert budgets["_a&b"] == make(seeds[1]).checkpoint.samples
    assert budgets["plain"] is None
    curve = [row["samples"] for row in report.tables["curves"] if row["method"] == "_a&b"]
    assert (curve[0], curve[-1]) == (0, budgets["_a&b"])
    assert report.improvement("move-ppo", "_a&b").mean == 1
    assert r"\_a\&b & 2 &" in (tmp_path / "out" / "table.tex").read_text()
    assert (tmp_path / "out" / "plot.pdf").read_bytes().startswith(b"%PDF")
    assert " _a&b" in legend(report.plot())


@pytest.mark.filterwarnings("ignore::pandaspin_agents.EditionWarning")
def test_a_pocket_task_scores_a_ppos_drawn_policy_exactly():
    task, run = "pocket-small-v0", Trained("ppo", 200, 1.5, {100: "greedy"})
    report, game = compare({"mine": run}, task, baselines=False, workers=1), SmallGame(task)
    drawn = make("ppo", edition=game.edition, temperature=1)
    wanted = [game.exploitability(agent).mean for agent in ("greedy", drawn)]
    assert [row["value"] for row in report.tables["curves"]] == pytest.approx(wanted)
    assert cells(report, "mine")["measured"] == "temperature 1"


@pytest.mark.parametrize("task", ["small-v0", "pocket-small-v0"])
def test_a_task_is_played_with_other_cards_and_then_has_no_baselines(task):
    def score(edition):
        report = compare({"mine": "heuristic"}, task, edition=edition, workers=1)
        assert not edition or {method for method, _ in report.scores} == {"mine"}
        return next(value for (method, _), value in report.scores.items() if method == "mine")

    cards = Edition.random(3)
    assert score(cards) != score(None)
    if task == "small-v0":
        assert score(cards) == pytest.approx(evaluate("heuristic", task, cards)["greedy"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"methods": ["greedy"]}, "a dict by name"),
        ({"methods": {"master": "greedy"}}, "names a baseline"),
        ({"methods": {"mine": []}}, "at least one agent"),
        ({"methods": {"mine": Trained("greedy", earlier={5: "random"})}}, "last agent's samples"),
        ({"methods": {"mine": Trained("greedy", -1)}}, "samples must be"),
        ({"task": "small-v0"}, "Baselines ship for"),
        ({"edition": Edition.random(0)}, "with the house cards"),
        ({"methods": {"mine": "ppo"}, "temperature": 1}, "on a pocket task"),
        ({"baselines": False}, "at least one method"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(arguments, message, tmp_path):
    with pytest.raises(SettingError, match=message):
        compare(**arguments, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("file", sorted(comparison.BASELINES.glob("*.json")), ids=lambda f: f.stem)
def test_the_labels_under_the_curves_stand_apart(file):
    figure = compare(task=file.stem).plot()
    figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in figure.axes[0].get_xticklabels()]
    assert min(right.x0 - left.x1 for left, right in pairwise(boxes)) > 10


def test_the_figure_has_a_log_scale_chosen_rows_and_a_colour_for_the_user_alone():
    run = Trained("greedy", 200, 1.5, {100: "random"})
    report = compare({"mine": run}, "pocket-small-v0", workers=1)

    def colours(figure):
        drawn = figure.axes[0].get_legend().legend_handles
        return dict(zip(legend(figure), (line.get_color() for line in drawn), strict=True))

    every, axes = colours(report.plot()), Figure().subplots()
    assert len(set(every.values())) == len(every) > 8
    assert every[" mine"] == "black"
    assert " selfplay-ppo(network='actions',\n epochs=1)" in every
    assert report.plot(["mine", "mmd"], axes) is axes.figure
    assert colours(axes.figure) == {name: every[name] for name in (" mine", " mmd")}
    assert (axes.get_yscale(), len(axes.lines), len(axes.collections)) == ("log", 2, 2)
    with pytest.raises(SettingError, match="did you mean 'mmd'"):
        report.plot(["mnd"])
