"""Jobs give the same results wherever they run, and a run outlives kills and a full disk."""

import errno
import itertools
import json
import os
import random
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import cloudpickle
import psutil
import pytest

from pandaspin_env import PandaSpinError, SettingError
from pandaspin_experiments.jobs import workers
from pandaspin_experiments.jobs.kept import KeptJobs
from pandaspin_experiments.jobs.runner import Job, JobRunner
from pandaspin_experiments.tournaments import Tournament, schedule, tournament

AGENTS = ["greedy", "random", "far_player:Dice"]
SMALL = {"deals": 60, "deals_per_job": 3, "episode": "round"}
# The same deals and more, so that it is still going whenever it is killed.
COMMAND = ["tournament", *AGENTS, "--deals", "900", "--deals-per-job", "3", "--episode", "round"]
PLAYER = """
import numpy as np
from far_helper import legal

class Dice:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
    def act(self, observation):
        from far_late import pick

        return pick(self.rng, legal(observation))
"""


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A current folder with a user's agent in three files."""
    (tmp_path / "far_player.py").write_text(PLAYER)
    (tmp_path / "far_helper.py").write_text("def legal(o): return o['action_mask'].nonzero()[0]")
    (tmp_path / "far_late.py").write_text("def pick(rng, legal): return rng.choice(legal)")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    yield tmp_path
    for module in ("far_player", "far_helper", "far_late"):
        sys.modules.pop(module, None)


@pytest.fixture
def expected(home):
    return figures(tournament(AGENTS, workers=1, **SMALL))


def figures(results):
    """All that is not a time."""
    return {
        name: [{key: row[key] for key in row if not key.startswith("ms_")} for row in rows]
        for name, rows in results.tables.items()
    }


def finished(folder):
    return {file: file.stat().st_mtime_ns for file in folder.glob("jobs/[!.]*")}


def wait_for(condition):
    deadline = time.monotonic() + 200
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@contextmanager
def running(*arguments, **options):
    with subprocess.Popen([sys.executable, "-m", *arguments], **options) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_killed_tournament_leaves_no_workers_and_resumes(home, expected):
    rng, out = random.Random(0), home / "run"
    for stop, processes in ((signal.SIGKILL, "2"), (signal.SIGINT, "1"), (signal.SIGKILL, "1")):
        enough = len(finished(out)) + rng.randint(1, 8)
        command = ["pandaspin_experiments", *COMMAND, "--out", "run", "--workers", processes]
        with running(*command, stderr=subprocess.PIPE, text=True) as process:
            wait_for(lambda: len(finished(out)) >= enough)  # noqa: B023
            time.sleep(rng.random() / 100)
            children = psutil.Process(process.pid).children(recursive=True)
            process.send_signal(stop)
            assert "Traceback" not in process.communicate(timeout=100)[1]
        wait_for(lambda: not any(map(is_alive, children)))  # noqa: B023
        assert all("result" in json.loads(file.read_text()) for file in finished(out))

    before = finished(out)
    assert figures(tournament(AGENTS, out=out, workers=1, **SMALL)) == expected
    assert before.items() <= finished(out).items()
    assert not list(out.glob("jobs/.*"))


def test_ctrl_c_while_workers_start_gives_one_line(home):
    def starting():
        children = psutil.Process(process.pid).children()
        return any("LokyProcess" in " ".join(c.cmdline()) and c.cpu_times().user for c in children)

    command = ["pandaspin_experiments", *COMMAND, "--workers", "2"]
    with running(*command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        wait_for(starting)
        os.killpg(process.pid, signal.SIGINT)  # as a terminal does
        assert process.communicate(timeout=100)[1].strip() == "pandaspin tournament: interrupted"


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_disk_that_fills_at_any_write_loses_nothing(tmp_path, monkeypatch):
    def play(deals):
        settings = {"deals_per_job": 2, "episode": "round", "records": True, "workers": 1}
        return tournament(["greedy", "random"], deals, out=tmp_path, **settings)

    def flush(file):
        if not next(room, False):
            os.ftruncate(file, 7)
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Tournament, "plot", lambda self: Blank)
    play(2)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", flush)
        for writes in range(9):
            room = itertools.repeat(True, writes)
            with pytest.raises(OSError, match=r"cannot write .*No space left"):
                play(8)
            assert Tournament.load(tmp_path).about["deals"] in (2, 8)
            assert all(file.stat().st_size > 7 for file in tmp_path.rglob("[!.]*"))
    unbroken = tournament(["greedy", "random"], 8, deals_per_job=2, episode="round", workers=1)
    assert figures(play(8)) == figures(unbroken)


class Blank:
    savefig = staticmethod(lambda file, format: file.write(b"no picture"))


def test_only_missing_damaged_or_outdated_jobs_are_played_again(home, expected, monkeypatch):
    played, play = [], schedule.play_table
    monkeypatch.setattr(schedule, "play_table", lambda *job: played.append(job) or play(*job))

    def rerun():
        played.clear()
        assert figures(tournament(AGENTS, out="run", workers=1, **SMALL)) == expected
        return len(played)

    assert rerun() == 60
    built_in = (file for file in finished(home / "run") if "Dice" not in file.read_text())
    lost, cut, altered, emptied, swapped, other, *_ = built_in
    lost.unlink()
    cut.write_text(cut.read_text()[:20])
    altered.write_text(altered.read_text().replace('"scores":[[', '"scores":[[1'))
    emptied.write_text('{"format": 1, "result": {}}')
    swapped.write_text(other.read_text())
    assert rerun() == 5 + 1  # and one to check the user's agent
    with (home / "far_helper.py").open("a") as file:
        file.write("\n# An edit.")
    assert rerun() == 40


def test_a_folder_that_holds_something_else_is_left_alone(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(SettingError, match="holds something else"), JobRunner(tmp_path).claim({}):
        pass
    assert [file.name for file in tmp_path.iterdir()] == ["thesis.txt"]

    out = tmp_path / "run"
    with JobRunner(out).claim({"seed": 1}), pytest.raises(SettingError, match="another process"):
        JobRunner(out).claim({"seed": 1}).__enter__()
    with pytest.raises(SettingError, match="differs in seed"), JobRunner(out).claim({"seed": 2}):
        pass
    (out / "plan.json").write_text('{"format": 2}')
    with pytest.raises(PandaSpinError, match="has format 2"), JobRunner(out).claim({"seed": 1}):
        pass


def test_workers_use_one_thread_each_and_a_crash_is_reported(monkeypatch):
    def threads():
        import numpy  # noqa: F401
        from threadpoolctl import threadpool_info

        return [pool["num_threads"] for pool in threadpool_info()]

    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    run = JobRunner(None, workers=2)
    with pytest.raises(workers.WorkerError, match="a worker died"):
        run.do([Job({}, threads)] * 6 + [Job({}, lambda: os._exit(1))])
    assert {count for counts in run.results.values() for count in counts} == {1}


def test_the_threads_of_one_worker_do_one_job_at_a_time():
    def work():
        began = time.monotonic()
        time.sleep(0.02)
        return began, time.monotonic()

    with ThreadPoolExecutor(3) as pool:
        times = sorted(pool.map(workers._perform, [None] * 3, [cloudpickle.dumps(work)] * 3))
    assert all(one[1] <= other[0] for one, other in itertools.pairwise(times))


def test_a_dask_cluster_with_its_own_disk_agrees_though_a_worker_is_killed(
    home, expected, tmp_path_factory
):
    far = tmp_path_factory.mktemp("cluster")
    quiet = {"cwd": far, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    local += ["--scheduler-file", "cluster.json"]
    with ExitStack() as stack:
        stack.enter_context(running("dask", "scheduler", *local, "--port", "0", **quiet))
        worker = [
            "dask",
            "worker",
            *local,
            "--nthreads",
            "1",
            "--no-nanny",
            "--local-directory",
            ".",
        ]
        victim, _ = (stack.enter_context(running(*worker, **quiet)) for _ in range(2))
        wait_for(
            lambda: (far / "cluster.json").exists() and "}" in (far / "cluster.json").read_text()
        )

        from distributed import Client

        client = stack.enter_context(Client(scheduler_file=far / "cluster.json"))
        client.wait_for_workers(2, timeout=200)
        keep, kept = KeptJobs.keep, itertools.count(1)

        def keep_and_kill(*arguments):
            keep(*arguments)
            if next(kept) == 20:
                victim.kill()

        patch = stack.enter_context(pytest.MonkeyPatch.context())
        patch.setattr(KeptJobs, "keep", keep_and_kill)
        address = client.scheduler.address
        assert figures(tournament(AGENTS, out="run", scheduler=address, **SMALL)) == expected
        assert victim.poll() == -signal.SIGKILL
        assert list(client.run(lambda: "far_player" in sys.modules).values()) == [False]

        patch.setattr(workers, "code_fingerprint", lambda: "another")
        with pytest.raises(workers.WorkerError, match="another version"):
            tournament(AGENTS, scheduler=address, **SMALL)
