"""Every entry of the table of moved modules leads somewhere."""

from importlib import import_module

import pytest

from pandaspin_env.aliases import MOVED


@pytest.mark.parametrize("package", MOVED)
def test_each_old_path_gives_the_new_objects(package):
    for old, new in MOVED[package].items():
        (old_path, _, old_name), (new_path, _, new_name) = old.partition(":"), new.partition(":")
        found, home = (import_module(f"{package}.{path}") for path in (old_path, new_path))
        if not old_name:
            old_name = new_name = [name for name in vars(home) if name[0] != "_"][-1]
        assert getattr(found, old_name) is getattr(home, new_name), old


def test_a_path_that_never_was_is_still_missing():
    with pytest.raises(ModuleNotFoundError):
        import_module("pandaspin_experiments.nowhere")
    assert not hasattr(import_module("pandaspin_env"), "nowhere")
