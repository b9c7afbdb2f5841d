"""Every name in the last release's manual is where it was, and can be called as it could."""

import inspect
import re
from importlib.util import find_spec
from pkgutil import resolve_name

import pytest

from support.released import LAST, parameters, stored

NAMES = stored(LAST, "surface.json")["names"]


def check_call(function, released, place):
    now = parameters(function)
    names, kinds = [name for name, _, _ in now], {kind for _, kind, _ in now}
    for index, (name, kind, optional) in enumerate(released):
        if kind.startswith("VAR"):
            assert kind in kinds, f"{place} lost *{name}"
        elif name not in names:
            assert kind == "KEYWORD_ONLY", f"{place} lost {name}"
            assert "VAR_KEYWORD" in kinds, f"{place} lost {name}"
        else:
            _, new_kind, still_optional = now[names.index(name)]
            assert new_kind in (kind, "POSITIONAL_OR_KEYWORD"), f"{place}: {name} changed kind"
            assert kind == "KEYWORD_ONLY" or names.index(name) == index, f"{place}: {name} moved"
            assert still_optional >= optional, f"{place} now requires {name}"
    required = {name for name, kind, optional in now if not optional and "VAR" not in kind}
    assert required <= {name for name, _, _ in released}, f"{place} requires more"


def has_attribute(cls, name):
    """On the class, as a field, or set by one of its methods."""
    if hasattr(cls, name) or name in getattr(cls, "__dataclass_fields__", ()):
        return True
    ours = [base for base in cls.__mro__ if base.__module__.startswith("pandaspin")]
    return any(re.search(rf"self\.{name}\b|^ +{name}:", inspect.getsource(b), re.M) for b in ours)


@pytest.mark.parametrize("module", sorted({path.partition(":")[0] for path in NAMES}))
def test_a_module_keeps_its_names(module):
    for path, released in NAMES.items():
        if path.startswith(f"{module}:"):
            thing = resolve_name(path)
            if "parameters" in released:
                check_call(thing, released["parameters"], path)
            for name, method in released.get("methods", {}).items():
                check_call(getattr(thing, name), method, f"{path}.{name}")
            for name in released.get("attributes", ()):
                assert has_attribute(thing, name), f"{path} lost {name}"
            if "fields" in released:  # a named tuple may be unpacked
                assert list(thing._fields) == released["fields"], path
            assert all(item in thing for item in released.get("items", ())), path


def test_the_package_can_be_run_as_a_module():
    assert find_spec("pandaspin_experiments.__main__")


@pytest.mark.parametrize(
    "changed",
    [
        lambda b, a=1, *, c=2: None,
        lambda a, *, b=1, c=2: None,
        lambda a, b, *, c=2: None,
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
