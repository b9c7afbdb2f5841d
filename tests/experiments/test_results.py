"""The docs' figures are those in results/, and every format that was ever stored still opens."""

import re
import runpy
import shutil
from pathlib import Path

import pytest

from pandaspin_env import PandaSpinError
from pandaspin_experiments.tournaments import Tournament, tournament

ROOT = Path(__file__).parents[2]
STORED = Path(__file__).parent / "data" / "measurements-format-1"
PUBLISH = runpy.run_path(str(ROOT / "experiments/reproduce/publish.py"))
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if re.search("<!-- (results|baselines)/", page.read_text(encoding="utf-8"))
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_page_shows_the_committed_results(page):
    text = page.read_text(encoding="utf-8")
    assert PUBLISH["PLACE"].search(text)
    assert PUBLISH["NOT_MEASURED"] not in text
    assert PUBLISH["refreshed"](text) == text, "run: python experiments/reproduce/publish.py"


@pytest.mark.parametrize("name", ["tournament/results", "exploit", "algorithms", "mandates"])
def test_stored_results_open_and_print(name):
    report = PUBLISH["report"](STORED / f"{name}.json")
    assert "greedy" in str(report)
    assert report.plot().axes


def test_a_stored_tournaments_folder_is_taken_up_and_gives_the_same_results(tmp_path):
    out = shutil.copytree(STORED / "tournament", tmp_path / "run")
    (out / "jobs").mkdir()
    (out / "job.json").rename(out / "jobs" / f"{'0' * 16}.json")
    resumed = tournament(["greedy", "random"], deals=4, out=out, workers=1)
    stored = Tournament.load(STORED / "tournament")
    for key in ("win_rate", "points"):
        assert resumed.standings["greedy"][key] == pytest.approx(stored.standings["greedy"][key])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format": 2, "kind": "tournament"}', "has format 2"),
        ('{"format": 1, "kind": "exploit"}', "does not hold the results of 'tournament'"),
        ('{"format": 1, "kind": "tournament"}', "is damaged"),
        ('{"format": 1, "kind": "tournament", "about": {}, "tables": {}}', "is damaged"),
        ('{"format": 1, "ki', "cannot read"),
        ("[]", "no format number"),
    ],
)
def test_other_files_are_refused_clearly(text, message, tmp_path):
    (tmp_path / "results.json").write_text(text)
    with pytest.raises(PandaSpinError, match=message):
        Tournament.load(tmp_path)
