"""The docs' figures are those in results/, and every format that was ever stored still opens."""

import json
import re
import runpy
import shutil
from pathlib import Path

import pytest

from pandaspin_env import PandaSpinError, SettingError
from pandaspin_experiments.studies import AlgorithmStudy, Comparison
from pandaspin_experiments.tournaments import Tournament, tournament

ROOT = Path(__file__).parents[3]
STORED = Path(__file__).parents[1] / "data" / "measurements-format-1"
PUBLISH = runpy.run_path(str(ROOT / "experiments/reproduce/publish.py"))
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if re.search("<!-- (results|baselines|trials)/", page.read_text(encoding="utf-8"))
]


def read_json(file):
    return json.loads(file.read_text(encoding="utf-8"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_page_shows_the_committed_results(page):
    text = page.read_text(encoding="utf-8")
    assert PUBLISH["PLACE"].search(text)
    assert PUBLISH["NOT_MEASURED"] not in text
    assert PUBLISH["refreshed"](text) == text, "run: python experiments/reproduce/publish.py"


@pytest.mark.parametrize(
    "name", ["tournament/results", "exploit", "algorithms", "mandates", "compare", "exact"]
)
def test_stored_results_open_and_print(name):
    report = PUBLISH["report"](STORED / f"{name}.json")
    assert "greedy" in str(report)
    assert report.plot().axes


def test_a_stored_study_keeps_its_own_figures_and_says_how_they_were_made(tmp_path):
    stored, study = (read(STORED / "algorithms.json") for read in (read_json, AlgorithmStudy.load))
    for row in stored["tables"]["scores"]:
        rate = study.scores[row["method"], row["task"], row["score"]]
        assert rate._asdict() == row["win_rate"]
        assert f"{rate:.1%}" in str(study)
    assert "the mean," in str(study)
    assert "(wall time)" in str(study)
    assert "(wall time)" in str(Comparison.load(STORED / "compare.json"))
    study.save(tmp_path)
    assert AlgorithmStudy.load(tmp_path) == study


@pytest.mark.parametrize("name", ["results.json", "plot.png", "results.md", "standings.csv"])
def test_saving_replaces_no_file_of_the_users(name, tmp_path):
    (tmp_path / name).write_text("mine")
    with pytest.raises(SettingError, match="holds other results"):
        Tournament.load(STORED / "tournament").save(tmp_path)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {name: "mine"}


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
