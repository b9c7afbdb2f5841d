"""Every flag of the last release still parses. No command is run."""

import warnings

import pytest
import tyro

from pandaspin_experiments.cli import main
from support.released import LAST, stored


class Parsed(BaseException):
    """Stops a command once its arguments are read."""


def pytest_generate_tests(metafunc):
    if "command" in metafunc.fixturenames:
        commands = stored(LAST, "surface.json")["commands"]
        metafunc.parametrize(("command", "flags"), commands.items(), ids=list(commands))


@pytest.fixture
def parses(monkeypatch, tmp_path):
    parse = tyro.cli

    def parse_and_stop(*args, **kwargs):
        parse(*args, **kwargs)
        raise Parsed

    def parses(line):
        try:
            main(line.split())
        except Parsed:
            return True
        except SystemExit:
            return False
        pytest.fail(f"'pandaspin {line}' ran, as it was not parsed by tyro.cli")

    monkeypatch.setattr(tyro, "cli", parse_and_stop)
    monkeypatch.setattr(warnings, "formatwarning", warnings.formatwarning)  # main replaces it
    monkeypatch.chdir(tmp_path)
    assert parses("edition check mine.toml")  # a harmless command, in case stopping fails
    return parses


def test_every_flag_parses(command, flags, parses):
    """Parsing is slow, so each line has the next sample of every flag."""
    for turn in range(max(map(len, flags.values()), default=1)):
        samples = [each[turn] for each in flags.values() if turn < len(each)]
        assert parses(" ".join([command, *samples]))


def test_an_unknown_flag_does_not_parse(parses):
    assert not parses("edition check mine.toml --colour")
