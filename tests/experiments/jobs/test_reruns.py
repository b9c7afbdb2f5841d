"""A rerun uses kept results only while they are true, and leaves no file that is not."""

import pickle
import sys
import threading

import pytest
import torch

from pandaspin_agents import make
from pandaspin_env import Edition, load_records
from pandaspin_experiments.cli import main
from pandaspin_experiments.jobs.runner import BEHAVIOUR, Job, JobRunner
from pandaspin_experiments.reporting.reports import PaperReport, Report
from pandaspin_experiments.studies import (
    Trained,
    compare,
    comparison,
    study_algorithms,
    study_mandates,
    suite,
    training_jobs,
)
from pandaspin_experiments.studies.exploit import exploit
from pandaspin_experiments.tournaments import AgentError, Tournament, tournament
from pandaspin_experiments.tournaments.entrants import enter
from pandaspin_experiments.training import TrainOptions
from support.designing import some_edition
from support.training import blank_curve  # noqa: F401

SHORT = some_edition(0, start_score=0, target_score=5, hand_size=4)
QUICK = {"episode": "round", "workers": 1, "deals_per_job": 2}
LAZY = """
import pathlib

class Lazy:
    pick = None

    def act(self, observation):
        import rerun_helper

        if self.pick is None:
            self.pick = int(pathlib.Path(__file__).with_name("weights.txt").read_text())
        return rerun_helper.legal(observation)[self.pick]
"""


class NoPicture:
    savefig = staticmethod(lambda file, format: file.write(b"no picture"))


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Two folders with the same code, whose agents read other weights at their first move."""
    for folder, pick in (("v1", "0"), ("v2", "-1")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "rerun_agent.py").write_text(LAZY)
        helper = "def legal(seen): return seen['action_mask'].nonzero()[0]"
        (tmp_path / folder / "rerun_helper.py").write_text(helper)
        (tmp_path / folder / "weights.txt").write_text(pick)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    for report in (*Report.__subclasses__(), *PaperReport.__subclasses__()):
        monkeypatch.setattr(report, "plot", lambda self: NoPicture)
    yield tmp_path
    for module in ("rerun_agent", "rerun_helper"):
        sys.modules.pop(module, None)


V1, V2 = "v1/rerun_agent.py:Lazy", "v2/rerun_agent.py:Lazy"


def kept(out):
    return {(file.name, file.stat().st_ino, file.read_bytes()) for file in out.glob("jobs/*")}


def test_files_of_one_name_are_two_agents_here_and_on_workers(home):
    (home / "v2" / "weights.txt").write_text("0")
    (home / "v2" / "rerun_helper.py").write_text(
        "def legal(seen): return seen['action_mask'].nonzero()[0][::-1]"
    )
    here = tournament([V1, V2], 8, **QUICK)
    assert here.standings[V1]["points"] != here.standings[V2]["points"]
    assert (
        tournament([V1, V2], 8, **QUICK | {"workers": 2}).tables["tables"] == here.tables["tables"]
    )

    # As a cluster's worker gets them: with their code, since it has no such files.
    parcels = [pickle.dumps(enter(name, Edition.house(), remote=True)) for name in (V1, V2)]
    for file in home.glob("v?/*.py"):
        file.unlink()
    for module in ("rerun_agent", "rerun_helper"):
        del sys.modules[module]
    far = [pickle.loads(parcel).agent(0, Edition.house()) for parcel in parcels]
    assert (
        tournament({V1: far[0], V2: far[1]}, 8, **QUICK).tables["tables"] == here.tables["tables"]
    )


@pytest.mark.parametrize(
    "measure",
    [
        lambda **more: tournament([V1, "greedy"], 6, **QUICK, **more).tables["tables"],
        lambda **more: study_mandates(V1, 2, mandate="ox", edition=SHORT, workers=1, **more).tables,
        lambda **more: (
            study_algorithms(
                tasks=["small-v0"], algorithms=[], agents=[V1], workers=1, **more
            ).tables
        ),
    ],
)
def test_new_weights_that_only_play_can_show_are_noticed(measure, home, monkeypatch):
    monkeypatch.setitem(vars(suite.TASKS["small-v0"]), "deals", 10)
    monkeypatch.setattr("pandaspin_experiments.studies.mandates.OPENING_DEALS", 1)
    monkeypatch.setattr("pandaspin_experiments.tournaments.tables.SAMPLE_DEALS", 2)
    first, jobs = measure(out="run"), kept(home / "run")
    assert (measure(out="run"), kept(home / "run")) == (first, jobs)
    (home / "v1" / "weights.txt").write_text("-1")
    assert first != measure(out="run") == measure()


@pytest.mark.parametrize("earlier", [False, True])
def test_each_of_two_agents_of_one_name_is_checked(earlier, home, monkeypatch):
    class Reader:
        def __init__(self, folder):
            self.folder = folder

        def act(self, observation):
            pick = int((home / self.folder / "weights.txt").read_text())
            return observation["action_mask"].nonzero()[0][pick]

    def measure(**more):
        one, two = Reader("v1"), Reader("v2")
        seeds = Trained(one, 2, earlier={1: two}) if earlier else [one, two]
        return compare({"mine": seeds}, "small-v0", workers=1, **more).tables

    monkeypatch.setitem(vars(suite.TASKS["small-v0"]), "deals", 10)
    monkeypatch.setattr(comparison, "CURVE_DEALS", 10)
    monkeypatch.setattr("pandaspin_experiments.tournaments.tables.SAMPLE_DEALS", 2)
    first = measure(out="run")
    for folder, pick in (("v2", "0"), ("v1", "-1")):
        (home / folder / "weights.txt").write_text(pick)
        assert first != (first := measure(out="run")) == measure()


def test_jobs_from_before_and_after_a_change_are_never_mixed(tmp_path):
    def do(state, *places):
        runner, result = JobRunner(tmp_path / "run", workers=1), {BEHAVIOUR: {"games": state}}
        return runner.do([Job({"place": place}, result.copy, ("mine",)) for place in places])

    do("old", 1)
    do("new", 0)
    assert do("new", 0, 1) == [{BEHAVIOUR: {"games": "new"}}] * 2


def test_a_fingerprint_follows_an_agents_state_and_not_its_addresses():
    class Heavy:
        def __init__(self, weights=(1.0, 2.0), members=(0, 8), cards=1):
            self.held = torch.tensor(weights), {*members}, Edition.random(cards), threading.Lock()

        def act(self, observation): ...

    same = [Heavy(), Heavy(), Heavy(members=(8, 0))]
    others = [Heavy(weights=(1.0, 2.001)), Heavy(members=(0, 9)), Heavy(cards=2)]
    hashes = [enter(agent, Edition.house()).fingerprint for agent in (*same, *others)]
    assert (len({*hashes[:3]}), len({*hashes})) == (1, 4)


def test_fresh_plays_everything_again_and_deletes_only_our_jobs(home, capsys):
    command = [
        "tournament",
        "greedy",
        "random",
        "--deals",
        "2",
        "--episode",
        "round",
        "--workers",
        "1",
    ]
    assert main(command) == 0
    (out,) = home.glob("runs/*")
    (out / "jobs" / "notes.json").write_text("mine")
    before = kept(out)
    assert main([*command, "--fresh"]) == 0
    assert "already done" not in capsys.readouterr().err
    assert [name for name, *_ in before & kept(out)] == ["notes.json"]


def test_a_classs_name_does_not_change_its_results():
    def act(self, observation):
        return self.random.act(observation)

    def init(self, seed):
        self.random = make("random", seed)

    def points(name):
        agents = {"mine": type(name, (), {"__init__": init, "act": act}), "greedy": "greedy"}
        return tournament(agents, 7, episode="round", workers=1).tables["tables"]

    assert points("Bot") == points("SearchBot")


def test_an_earlier_runs_results_are_neither_lost_nor_left_beside_the_new_ones(home):
    def files():
        return {file.name for file in (home / "run").glob("[!.]*")}

    tournament([V1, "greedy"], 2, out="run", records=True, **QUICK)
    (home / "run" / "notes.txt").write_text("mine")
    tournament([V1, "greedy"], 4, out="run", **QUICK)
    records = load_records(home / "run" / "games.jsonl.gz")
    assert len(records) == 8
    (home / "v1" / "weights.txt").write_text("broken")
    with pytest.raises(AgentError, match="ValueError"):
        tournament([V1, "greedy"], 4, out="run", **QUICK)
    assert files() == {"plan.json", "jobs", "fault.json", "notes.txt", "earlier"}
    assert load_records(home / "run" / "earlier" / "games.jsonl.gz") == records
    earlier = map(Tournament.load, home.glob("run/earlier/results*.json"))
    assert sorted(results.about["deals"] for results in earlier) == [2, 4]


@pytest.fixture
def trainings(monkeypatch):
    """The options of each full training run, which are all made tiny."""
    runs, train, check = [], training_jobs.train, training_jobs.training
    tiny = {"games": 4, "steps": 4, "minibatch": 16, "hidden": (8,)}
    monkeypatch.setattr(training_jobs, "training", lambda game, **more: check(game, **more | tiny))

    def counted(options):
        if options.samples == 1:
            runs.append(options)
        return train(options)

    monkeypatch.setattr(training_jobs, "train", counted)
    monkeypatch.setitem(training_jobs.SAMPLE_RUN, "samples", 128)
    monkeypatch.setattr("pandaspin_experiments.tournaments.tables.SAMPLE_DEALS", 2)
    monkeypatch.setitem(vars(suite.TASKS["small-v0"]), "deals", 2)
    monkeypatch.setattr(comparison, "CURVE_DEALS", 2)
    return runs


@pytest.mark.parametrize(
    "measure",
    [
        lambda **more: study_algorithms(1, 1, tasks=["small-v0"], algorithms=["dmc"], **more),
        lambda **more: exploit(
            "greedy", 1, 2, algo="dmc", start_from=None, episode="round", **more
        ),
    ],
)
def test_an_edited_trainer_trains_again(measure, trainings, monkeypatch):
    from pandaspin_experiments.training.run import Run

    def runs_after():
        measure(out="run", workers=1, device="cpu")
        return len(trainings)

    assert (runs_after(), runs_after(), trainings[0].device) == (1, 1, "cpu")
    descend = Run.descend
    monkeypatch.setattr(Run, "descend", lambda run, loss: descend(run, -loss))
    assert runs_after() == 2
    monkeypatch.setattr(training_jobs, "trainer_fingerprint", lambda: "edited")
    assert runs_after() == 3


def test_exploit_trains_again_against_an_agent_that_has_changed(trainings, home):
    options = {"algo": "dmc", "start_from": None, "episode": "round", "out": "run", "workers": 1}
    for weights, runs in (("0", 1), ("0", 1), ("-1", 2)):
        (home / "v1" / "weights.txt").write_text(weights)
        exploit(V1, 1, 2, **options)
        assert len(trainings) == runs

    (response := home / "run" / "response-1.safetensors").write_text("trained further")
    (row,) = exploit(V1, 1, 2, **options).tables["responses"]
    assert (response.read_text(), row["response"]) == (
        "trained further",
        "response-1-2.safetensors",
    )


def test_a_users_trainer_is_known_by_its_files(home):
    def inputs(rate):
        (home / "v1" / "rerun_helper.py").write_text(f"RATE = {rate}")
        return training_jobs.trainer_inputs(TrainOptions(algo="v1/rerun_agent.py:train"))

    (home / "v1" / "rerun_agent.py").write_text("def train(run):\n    import rerun_helper")
    assert inputs(1) == inputs(1) != inputs(2)
