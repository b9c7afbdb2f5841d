"""Every public name has a docstring, whose examples run, and the reference page shows them."""

import doctest
from importlib import import_module

import pytest

from support.reference import MODULES, PAGE, public_objects, reference


def documented_parts(public):
    yield public
    if public.is_class:
        members = public.members.items()
        yield from (each for name, each in members if each.is_function and name[0] != "_")


def test_the_page_is_current():
    assert PAGE.read_text(encoding="utf-8") == reference(), (
        "run PYTHONPATH=tests python -m support.reference"
    )


def test_every_public_class_function_and_method_has_a_docstring():
    parts = [
        part
        for objects in public_objects().values()
        for public in objects
        if not public.is_attribute
        for part in documented_parts(public)
    ]
    assert len(parts) > 150
    assert [part.path for part in parts if not part.docstring] == []


@pytest.mark.parametrize("name", MODULES)
def test_the_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    module, runner = import_module(name), doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    for public in (getattr(module, each) for each in module.__all__):
        if callable(public) and public.__module__.startswith("pandaspin"):
            names = vars(import_module(public.__module__))
            for test in doctest.DocTestFinder().find(public, globs=dict(names)):
                runner.run(test)
    assert runner.failures == 0
