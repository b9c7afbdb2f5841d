"""The disk cache and the machine code, tried on a small program so as not to compile the engine."""

import ast
import inspect
import os
import random
import sys
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path

import numpy as np
import pytest
from numba.core.caching import NullCache

import pandaspin_agents
import pandaspin_env
from pandaspin_env.engine.jit.cache import ENGINE, subpackage_of
from pandaspin_env.engine.jit.compiler import entry, quick_entry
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
from ..sibling.deeper.kernels import bonus

@entry
def second(legal, mask):
    mark_actions(legal, mask)
    return nth_action(legal, 1) + bonus()
"""
SCRIPT = """
import os, sys
import numba, numpy as np
numba.version_info = numba.version_info._replace(short={release} or numba.version_info.short)
sys.stderr = sys.stdout
if {read_only}:  # root may write anywhere
    os.access = lambda path, mode: not str(path).startswith(os.environ["NUMBA_CACHE_DIR"])
from package.compiled.own.program import second
mask = np.ones(409, np.int8)
print(second(np.array([1, 0, 0, -(2**63), 0, 0, 1 << 24]), mask), *mask.nonzero()[0])
print("pandaspin_env.engine.jit.linking" in sys.modules)
"""


@pytest.fixture
def run(tmp_path):
    own, deeper = (tmp_path / "package/compiled" / each for each in ("own", "sibling/deeper"))
    own.mkdir(parents=True), deeper.mkdir(parents=True)
    (own / "program.py").write_text(PROGRAM)

    def run_program(bonus, release=None, read_only=False):
        (deeper / "kernels.py").write_text(KERNELS.format(bonus=bonus))
        path = os.pathsep.join([str(tmp_path), *sys.path])
        variables = {"PYTHONPATH": path, "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        script = SCRIPT.format(release=release, read_only=read_only)
        return run_python(script, XDG_CACHE_HOME=str(tmp_path / "home"), **variables).splitlines()

    return run_program


def test_it_compiles_once_says_so_and_notices_a_change_in_a_sibling_folder(run):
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


def test_a_read_only_cache_is_used_and_what_it_lacks_goes_to_the_next(run, tmp_path):
    notice, answer, _ = run(0)
    assert run(0, read_only=True)[0] == answer
    assert run(1, read_only=True)[0] == notice != run(1, read_only=True)[0]
    assert [len(list(tmp_path.glob(f"{each}/**/*.bin"))) for each in ("cache", "home")] == [1, 1]


def test_an_untried_numba_compiles_without_the_shortcut(run):
    assert run(0, release=(9, 0))[1:] == ["255 0 255 408", "False"]


def compiled_functions(package):
    """Each kernel and entry, as its module, that module's syntax tree, and its own."""
    root = Path(package.__file__).parent
    for file in root.rglob("*.py"):
        tree = ast.parse(file.read_text(encoding="utf-8"))
        for node in tree.body:
            decorators = map(ast.unparse, getattr(node, "decorator_list", ()))
            if {"kernel", "entry", "quick_entry"} & {*decorators}:
                name = ".".join(file.relative_to(root.parent).with_suffix("").parts)
                yield import_module(name), tree, node


@pytest.mark.parametrize("package", [pandaspin_env, pandaspin_agents])
def test_every_name_that_a_kernel_imports_is_from_a_file_in_its_caches_key(package):
    functions = list(compiled_functions(package))
    assert len(functions) > 20
    for module, tree, node in functions:
        own = subpackage_of(inspect.unwrap(getattr(module, node.name)))
        used = {each.id for line in node.body for each in ast.walk(line) if type(each) is ast.Name}
        for line in tree.body:
            if type(line) is ast.ImportFrom and used & {n.asname or n.name for n in line.names}:
                source = resolve_name("." * line.level + (line.module or ""), module.__package__)
                if source.startswith("pandaspin"):
                    assert {ENGINE, own} & {*Path(import_module(source).__file__).parents}, source


def indexing(cube, flags, small, found):
    for index in range(-2, 2):
        plane = cube[index]
        row, flags[index] = cube[index, -1], not flags[index + 1]
        found[index, 0] = plane[0, index] + cube[index, 0, np.uint8(3)] + row[small[index]]
        found[index, 1] = plane.size + len(row) + row[1:][0] + flags[0]
        cube[index, -1][index] += small[-1]


@pytest.mark.parametrize("decorator", [entry, quick_entry])
def test_indexing_is_as_in_python(decorator):
    def outcome(function):
        # An axis of one item may have any stride.
        cube, small = np.arange(12).reshape(3, 4)[:, None], np.array([-1, 2, -3], np.int8)
        arrays = cube, np.array([True, False, False]), small, np.zeros((4, 2), np.float32)
        function(*arrays)
        return [each.tolist() for each in arrays]

    compiled = decorator(indexing)
    compiled._cache = NullCache()
    assert outcome(compiled) == outcome(indexing)


def test_nth_action_counts_through_every_word():
    rng = random.Random(0)
    for size in (1, 2, 30, ACTIONS):
        actions = sorted(rng.sample(range(ACTIONS), size))
        members = sum(1 << action for action in actions)
        legal = np.frombuffer(members.to_bytes(8 * ACTION_WORDS, "little"), "<i8")
        assert [nth_action(legal, index) for index in range(size)] == actions
