"""Agents' files of one name in different folders, each with its own neighbours."""

import copy
import pickle
import sys

import pytest

from pandaspin_agents import make
from pandaspin_agents.adapters.loading import forget_edited
from pandaspin_env import Game, SettingError

AGENT = """
import importlib, pathlib, pickle, sys
import twin_early
from twin_package.part import NAME

sys.path.insert(0, str(pathlib.Path(__file__).parent / "twin_lib"))

class Mine:
    def __init__(self, depth=0, path=None):
        self.given = depth, path

    def act(self, observation):
        import twin_late, twin_deep
        by_string = importlib.import_module("twin_string")
        unpickled = pickle.loads(b"ctwin_pickled\\nNAME\\n.")
        modules = twin_early, twin_late, twin_deep, by_string
        self.saw = {"VERSION", NAME, unpickled, *(module.NAME for module in modules)}
        return observation["action_mask"].argmax()
"""
NEIGHBOURS = [
    "early",
    "late",
    "string",
    "pickled",
    "package/__init__",
    "package/part",
    "lib/twin_deep",
]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for version in ("v1", "v2", "."):
        for name in NEIGHBOURS:
            file = tmp_path / version / f"twin_{name}.py"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(f"NAME = {version!r}")
        (tmp_path / version / "twin_agent.py").write_text(AGENT.replace("VERSION", version))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [place for place in sys.path if place])
    yield tmp_path
    for module in [name for name in sys.modules if name.startswith("twin_")]:
        del sys.modules[module]


def seen_by(agent):
    agent.choose(Game(seed=0))
    return agent.player.saw


@pytest.mark.parametrize("order", [1, -1])
def test_each_file_gets_its_own_neighbours_however_it_imports_them(order):
    names = ["v1/twin_agent.py:Mine", "v2/twin_agent.py:Mine", "twin_agent:Mine"]
    agents = [make(name) for name in names[::order]][::order]
    for _ in range(2):
        assert [*map(seen_by, agents)] == [{"v1"}, {"v2"}, {"."}]


def test_the_first_is_an_ordinary_module_and_a_copy_of_the_second_is_still_its_own():
    first, second = make("v1/twin_agent.py:Mine"), make("v2/twin_agent.py:Mine")
    assert type(first.player) is sys.modules["twin_agent"].Mine
    for copied in (copy.deepcopy(second), pickle.loads(pickle.dumps(second))):
        assert (seen_by(first), seen_by(copied)) == ({"v1"}, {"v2"})


def test_a_missing_file_is_not_taken_for_its_namesake():
    make("v1/twin_agent.py:Mine")
    with pytest.raises(SettingError, match=r"there is no module 'twin_agent' in .*v3"):
        make("v3/twin_agent.py:Mine")


@pytest.mark.parametrize("name", ["random", "numpy", "twin_agent.v2", "twin_package"])
def test_a_file_may_have_any_name(name, home):
    (home / "v2" / "twin_agent.py").rename(home / "v2" / f"{name}.py")
    assert seen_by(make(f"v2/{name}.py:Mine")) == {"v2"}
    assert hasattr(sys.modules["random"], "choice")


def test_an_edited_file_is_read_again_when_asked(home):
    old = make("v1/twin_agent.py:Mine")
    (home / "v1" / "twin_early.py").write_text("NAME = 'v9'")
    forget_edited()
    assert (seen_by(make("v1/twin_agent.py:Mine")), seen_by(old)) == ({"v1", "v9"}, {"v1"})


def test_a_class_takes_arguments():
    agent = make("v1/twin_agent.py:Mine(depth=-2.5, path='c:/a@b (1).safetensors')")
    assert agent.player.given == (-2.5, "c:/a@b (1).safetensors")
    assert make("v1/twin_agent.py:Mine(depth=1)", path=[2]).player.given == (1, [2])


@pytest.mark.parametrize(
    "text", ["(2)", "(depth=two)", "(depth=1", "(depth=1, depth=2)", "(**{})", "()(depth=1)"]
)
def test_other_arguments_than_named_literals_are_refused(text):
    with pytest.raises(SettingError, match="once, by name, as a Python literal"):
        make(f"twin_agent:Mine{text}")
