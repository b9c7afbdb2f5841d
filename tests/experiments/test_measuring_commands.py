"""A measuring command and its function have the same defaults, and no option goes unused."""

import inspect
from dataclasses import MISSING, fields

import pytest

from pandaspin_experiments.cli import main
from pandaspin_experiments.cli.compare import CompareOptions
from pandaspin_experiments.cli.exploit import ExploitOptions
from pandaspin_experiments.cli.solve import SolveOptions
from pandaspin_experiments.cli.study import Algorithms, Mandates
from pandaspin_experiments.cli.tournament import TournamentOptions
from pandaspin_experiments.exact import exploit_exactly, solve
from pandaspin_experiments.studies import compare, study_algorithms, study_mandates
from pandaspin_experiments.studies.exploit import exploit
from pandaspin_experiments.tournaments import tournament


@pytest.mark.parametrize(
    ("options", "function"),
    [
        (TournamentOptions, tournament),
        (ExploitOptions, exploit),
        (ExploitOptions, exploit_exactly),
        (SolveOptions, solve),
        (CompareOptions, compare),
        (Algorithms, study_algorithms),
        (Mandates, study_mandates),
    ],
)
def test_a_function_has_its_commands_defaults(options, function):
    flags = {each.name: each.default for each in fields(options) if each.default is not MISSING}
    given = inspect.signature(function).parameters.values()
    defaults = {each.name: each.default for each in given if each.default is not each.empty}
    for name in defaults.keys() - {"progress", "methods"}:
        assert (defaults[name] or None) == (flags[name] or None), name


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("study algorithms --algorithms --agents greedy --seeds 5", "leave out --seeds"),
        ("study mandates --workers 1 --scheduler bad://127.0.0.1:1", "leave out --workers"),
        ("compare x=greedy --task pocket-small-v0 --temperature 0", "leave out temperature"),
        ("compare --samples 5", "leave out samples"),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(line, problem, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(line.split()) == 2
    assert problem in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
