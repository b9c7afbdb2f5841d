"""Every public name of release 0.1.0 is where it was, and can be called as it could."""

import inspect
import json
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name

import gymnasium
import pettingzoo
import pytest

import pandaspin_agents
from pandaspin_env import BatchEnv, Edition, EditionError, Game, Move, pandaspin_v0

SURFACE = Path(__file__).parent / "data" / "surface.json"
GYM = "pandaspin_env:PandaSpin-v0"
GAME = {
    "players": 2,
    "abilities": None,
    "variant": True,
    "mandate": ["rat", "ox"],
    "suits": ["fire", "wood", "metal"],
    "panda": "hungry",
    "edition": Edition.house(),
    "episode": "round",
}
ENV = GAME | {"reward": "points", "max_cycles": 500, "on_illegal": "lose"}


def begun(env):
    env.reset()
    return env


# Attributes that only an instance has, and classes that the manual reaches but never imports.
# The settings are all given, as a signature does not show what `**settings` accepts.
OBJECTS = {
    "Game": lambda: Game(**GAME),
    "Game.view()": lambda: Game().view(),
    "Game.view().seats[0]": lambda: Game().view().seats[0],
    "Game.view().seats[0].hand[0]": lambda: Game().view().seats[0].hand[0],
    "Move": lambda: Move.parse("pass"),
    "Edition": Edition.house,
    "EditionError": lambda: EditionError("mine.toml", ["a problem"]),
    "BatchEnv": lambda: begun(BatchEnv(2, **ENV)),
    "BatchEnv.reset()": lambda: BatchEnv(2).reset(),
    "aec": lambda: begun(pandaspin_v0.env(render_mode="ansi", **ENV)),
    "parallel": lambda: begun(pandaspin_v0.parallel_env(render_mode="ansi", **ENV)),
    "registered aec": lambda: begun(pettingzoo.make("aec", "pandaspin-v0")),
    "registered parallel": lambda: begun(pettingzoo.make("parallel", "pandaspin-v0")),
    "gymnasium": lambda: begun(gymnasium.make(GYM, render_mode="ansi", **ENV)),
    "vector": lambda: begun(gymnasium.make_vec(GYM, 2, **ENV)),
    "sb3": lambda: begun(resolve_name("pandaspin_env.sb3:PandaSpinVecEnv")(2, **ENV)),
    "Agent": lambda: pandaspin_agents.make("random"),
    "Task": lambda: resolve_name("pandaspin_experiments.suite:TASKS")["small-v0"],
    "AgentError": lambda: resolve_name("pandaspin_experiments.tournaments:AgentError")(
        "a", "b", {}
    ),
}


def parameters(function):
    """Each one's name, kind and default. A default that is not plain data is only said to exist."""
    found = []
    for each in inspect.signature(function).parameters.values():
        entry = {"name": each.name, "kind": each.kind.name}
        if each.default is not each.empty:
            plain = isinstance(each.default, int | float | str | tuple | None)
            entry["default"] = repr(each.default) if plain else "..."
        found.append(entry)
    return found


def check_call(function, released, place):
    now = parameters(function)
    kinds, by_name = {each["kind"] for each in now}, {each["name"]: each for each in now}
    for index, old in enumerate(released):
        name, kind = old["name"], old["kind"]
        if kind == "VAR_POSITIONAL":
            assert kind in kinds, f"{place} lost *{name}"
        elif kind == "VAR_KEYWORD":
            continue  # the keywords that it stood for are listed too
        elif name not in by_name:
            assert kind == "KEYWORD_ONLY", f"{place} lost {name}"
            assert "VAR_KEYWORD" in kinds, f"{place} lost {name}"
        else:
            new = by_name[name]
            assert new["kind"] in (kind, "POSITIONAL_OR_KEYWORD"), f"{place}: {name} changed kind"
            assert kind == "KEYWORD_ONLY" or now.index(new) == index, f"{place}: {name} moved"
            if "default" in old:
                assert "default" in new, f"{place} now requires {name}"
                assert old["default"] in ("...", new["default"]), f"{place}: {name}'s default"
    required = {each["name"] for each in now if "default" not in each and "VAR" not in each["kind"]}
    assert required <= {each["name"] for each in released}, f"{place} requires more"


def check(thing, released, place):
    if "parameters" in released:
        check_call(thing, released["parameters"], place)
    for base in released.get("bases", ()):
        assert issubclass(thing, resolve_name(base)), f"{place} is no longer a {base}"
    for name, method in released.get("methods", {}).items():
        check_call(getattr(thing, name), method, f"{place}.{name}")
    fields = getattr(thing, "__dataclass_fields__", ())
    for name in released.get("attributes", ()):
        assert name in fields or hasattr(thing, name), f"{place} lost {name}"
    if "fields" in released:  # a named tuple may be unpacked
        assert list(thing._fields) == released["fields"], place
    if "items" in released:
        kept = [item for item in thing if item in released["items"]]
        # The ladder's order is a measured result, which the ladder's own tests check.
        ordered = sorted if thing is pandaspin_agents.LADDER else list
        assert ordered(kept) == ordered(released["items"]), place


@pytest.fixture(scope="module")
def surface():
    return json.loads(SURFACE.read_text(encoding="utf-8"))


def pytest_generate_tests(metafunc):
    if "module" in metafunc.fixturenames:
        metafunc.parametrize("module", json.loads(SURFACE.read_text(encoding="utf-8"))["modules"])


def test_a_module_keeps_its_names(module, surface):
    imported = import_module(module)
    for name, released in surface["modules"][module].items():
        check(getattr(imported, name), released, f"{module}.{name}")
        if released.get("in_all"):
            assert name in getattr(imported, "__all__", [name]), f"{module}.__all__ lost {name}"


@pytest.mark.parametrize("name", OBJECTS)
def test_an_object_keeps_its_members(name, surface):
    check(OBJECTS[name](), surface["objects"][name], name)


def test_the_package_can_be_run_as_a_module():
    assert find_spec("pandaspin_experiments.__main__")


@pytest.mark.parametrize(
    "changed",
    [
        lambda b, a=1, *, c=2: None,
        lambda a, *, b=1, c=2: None,
        lambda a, b, *, c=2: None,
        lambda a, b=0, *, c=2: None,
        lambda a, b=1: None,
        lambda a, new=0, b=1, *, c=2: None,
        lambda a, b=1, *, c=2, new: None,
    ],
)
def test_the_check_refuses_a_change_that_breaks_callers(changed):
    released = parameters(lambda a, b=1, *, c=2: None)
    check_call(lambda a, b=1, new=0, *, c=2: None, released, "extended")
    with pytest.raises(AssertionError):
        check_call(changed, released, "changed")
