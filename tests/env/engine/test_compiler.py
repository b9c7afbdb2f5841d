"""The disk cache and the machine code, tried on a small program so as not to compile the engine."""

import random

import numpy as np
import pytest

from pandaspin_env.engine.rules.actions import ACTION_WORDS, ACTIONS, nth_action
from support.processes import run_python

KERNELS = """
from pandaspin_env.engine.jit.compiler import kernel

@kernel
def bonus():
    return {bonus}
"""
PROGRAM = """
from pandaspin_env.engine.rules.actions import mark_actions, nth_action
from pandaspin_env.engine.jit.compiler import entry
from deeper.kernels import bonus

@entry
def second(legal, mask):
    mark_actions(legal, mask)
    return nth_action(legal, 1) + bonus()
"""
SCRIPT = """
import sys
import numba, numpy as np
numba.version_info = numba.version_info._replace(short={release} or numba.version_info.short)
sys.stderr = sys.stdout
from program import second
mask = np.ones(409, np.int8)
print(second(np.array([1, 0, 0, -(2**63), 0, 0, 1 << 24]), mask), *mask.nonzero()[0])
print("pandaspin_env.engine.jit.linking" in sys.modules)
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "deeper").mkdir()
    (tmp_path / "program.py").write_text(PROGRAM)

    def run_program(bonus, release=None):
        (tmp_path / "deeper" / "kernels.py").write_text(KERNELS.format(bonus=bonus))
        variables = {"PYTHONPATH": str(tmp_path), "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return run_python(SCRIPT.format(release=release), **variables).splitlines()

    return run_program


def test_it_compiles_once_says_so_and_notices_a_change_in_a_subfolder(run):
    notice, answer, _ = run(0)
    assert "compiling" in notice
    assert answer == "255 0 255 408"
    assert run(0)[0] == answer
    assert run(1000)[:2] == [notice, "1255 0 255 408"]


@pytest.mark.parametrize("damage", [lambda data: data[:100], lambda data: data[:-99] + bytes(99)])
def test_a_damaged_cache_heals_itself(run, tmp_path, damage):
    notice, answer, _ = run(0)
    (file,) = tmp_path.glob("cache/**/*.bin")
    whole = file.read_bytes()
    file.write_bytes(damage(whole))
    assert run(0)[:2] == [notice, answer]
    assert len(file.read_bytes()) == pytest.approx(len(whole), rel=0.01)
    assert not file.read_bytes().endswith(bytes(99))


def test_a_cache_that_cannot_be_written_stops_nothing(run, tmp_path):
    first = run(0)
    (file,) = tmp_path.glob("cache/**/*.bin")
    file.unlink()
    file.mkdir()  # in the way, even for root
    assert run(0) == first
    assert list(file.parent.iterdir()) == [file]


def test_an_untried_numba_compiles_without_the_shortcut(run):
    assert run(0, release=(9, 0))[1:] == ["255 0 255 408", "False"]


def test_nth_action_counts_through_every_word():
    rng = random.Random(0)
    for size in (1, 2, 30, ACTIONS):
        actions = sorted(rng.sample(range(ACTIONS), size))
        members = sum(1 << action for action in actions)
        legal = np.frombuffer(members.to_bytes(8 * ACTION_WORDS, "little"), "<i8")
        assert [nth_action(legal, index) for index in range(size)] == actions
