"""Training runs that take a moment."""

from pathlib import Path

import pytest
from matplotlib.figure import Figure

from pandaspin_experiments.training import TrainOptions
from pandaspin_experiments.training.runtime import report
from pandaspin_experiments.training.runtime.folder import Folder

ALGOS = ["maskable-ppo", "selfplay-ppo", "dmc", "move-ppo"]
TINY = {"hidden": (8,), "games": 16, "steps": 8, "threads": 1, "evaluate": (), "evaluations": 1}
FLAGS = ["--hidden", "8", "--games", "16", "--steps", "8", "--threads", "1", "--evaluations", "1"]
LEARNERS = [*((algo, "moves") for algo in ALGOS), *((algo, "actions") for algo in ALGOS[:3])]
every_learner = pytest.mark.parametrize(("algo", "network"), LEARNERS)
every_algo = pytest.mark.parametrize("algo", ALGOS)


def tiny(out, **options):
    usual = {"algo": "selfplay-ppo", "samples": 256, "quiet": True}
    if "start_from" in options:  # it decides the widths
        usual["hidden"] = None
    return TrainOptions(**TINY | usual | options, out=out)


def state(out):
    return Folder(Path(out)).load()


@pytest.fixture(autouse=True)
def blank_curve(request, monkeypatch):
    """Drawing is most of a tiny run's time. A test that has the fixture `drawn` does draw."""
    if "drawn" not in request.fixturenames:
        monkeypatch.setattr(report, "curve", lambda *_: Figure(figsize=(0.1, 0.1)))


@pytest.fixture
def drawn(monkeypatch):
    """The figures that were drawn."""
    figures, curve = [], report.curve
    monkeypatch.setattr(
        report, "curve", lambda *given: figures.append(curve(*given)) or figures[-1]
    )
    return figures
