"""The notebooks run, at a small size, and are committed with their output."""

import shutil
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))
# In place of a notebook's parameters. One core saves starting torch in each of several processes.
SMALL = """
SAMPLES, SEEDS, DEALS, GAMES, UPDATES, EPOCHS, TOLERANCE = 4, 1, 5, 8, 2, 1, 0.1
from pandaspin_experiments.jobs import runner
from pandaspin_experiments.studies import comparison, suite
runner.cores = lambda: 1
vars(suite.TASKS["two-player-v1"])["deals"] = comparison.CURVE_DEALS = DEALS
"""


def shown(notebook):
    """For each cell of code, the kinds of picture and table that it shows."""
    rich = {"image/png", "image/svg+xml", "text/markdown"}
    return [
        [rich & output.get("data", {}).keys() for output in cell.outputs if "data" in output]
        for cell in notebook.cells
        if cell.cell_type == "code"
    ]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_and_shows_what_its_committed_copy_does(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    committed = shown(notebook)
    assert any(kind.startswith("image") for cell in committed for kinds in cell for kind in kinds)
    assert str(ROOT) not in path.read_text(encoding="utf-8")

    shutil.copytree(ROOT / "results", tmp_path / "results")
    (tmp_path / "notebooks").mkdir()
    for cell in notebook.cells:
        if "parameters" in cell.metadata.get("tags", ()):
            cell.source = SMALL
    folder = {"metadata": {"path": tmp_path / "notebooks"}}
    NotebookClient(notebook, timeout=600, startup_timeout=200, resources=folder).execute()
    assert shown(notebook) == committed


def test_there_are_six():
    assert len(NOTEBOOKS) == 6
