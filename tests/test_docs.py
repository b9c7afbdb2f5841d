"""The manual is true: its Python runs, its links lead somewhere and its command lines parse."""

import re
import shlex
from importlib import import_module
from itertools import takewhile
from pathlib import Path

import pytest
import tyro
from sb3_contrib import MaskablePPO

from pandaspin_experiments.cli import COMMANDS
from support.tables import MARKED, TABLES, brought_up_to_date

ROOT = Path(__file__).parent.parent
PAGES = [
    ROOT / "README.md",
    ROOT / "CONTRIBUTING.md",
    ROOT / "CHANGELOG.md",
    *sorted((ROOT / "docs").glob("*.md")),
]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
RUN_ELSEWHERE = ("libraries.md", "api.md")  # by env/envs/test_libraries.py and test_reference.py
SHELLS = ("sh", "bash", "console")


def blocks(page, *languages):
    """Each fenced block, after as many empty lines as make a traceback's numbers the page's."""
    text = page.read_text(encoding="utf-8")
    return [
        "\n" * text.count("\n", 0, block.start(2)) + block[2]
        for block in FENCE.finditer(text)
        if block[1] in languages
    ]


def prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def links(page):
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    targets = re.findall(r"(?:\]\(|src=\")([^)\"\s]+)", text)
    return [target for target in targets if "://" not in target]


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def command_lines(page):
    """The words after `pandaspin`: in shell blocks, and in the text where they hold a flag."""
    shell = "".join(blocks(page, *SHELLS)).replace("\\\n", " ")
    start = r"(?:^(?:\$ |srun |\.venv/bin/)?pandaspin|-m pandaspin_experiments)"
    lines = re.findall(rf"{start} ([a-z].*)", shell, re.MULTILINE)
    lines += re.findall(r"`pandaspin ([a-z][^`]*--[^`]*)`", prose(page))
    return [list(takewhile(is_argument, shlex.split(line, comments=True))) for line in lines]


def is_argument(word):
    return word[:1] not in ("|", ">", "&", ";")


def pages_with(part):
    return pytest.mark.parametrize("page", list(filter(part, PAGES)), ids=lambda page: page.name)


@pages_with(lambda page: blocks(page, "python") and page.name not in RUN_ELSEWHERE)
def test_the_python_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    learn = MaskablePPO.learn  # one update of each run is enough here
    monkeypatch.setattr(MaskablePPO, "learn", lambda model, _, **given: learn(model, 1, **given))
    namespace = {"__name__": "__main__"}
    for block in blocks(page, "python"):
        exec(compile(block, str(page), "exec"), namespace)


def test_the_readmes_first_loop_repeats():
    first, second = {}, {}
    for names in (first, second):
        exec(blocks(PAGES[0], "python")[0], names)
    assert first["env"].game.record() == second["env"].game.record()


@pages_with(links)
def test_the_local_links_resolve(page):
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@pages_with(command_lines)
def test_the_command_lines_parse(page, tmp_path, monkeypatch):
    parse = tyro.cli

    def parse_and_stop(*args, **kwargs):
        parse(*args, **kwargs)
        raise SystemExit(0)

    monkeypatch.setattr(tyro, "cli", parse_and_stop)
    monkeypatch.chdir(tmp_path)
    for command, *arguments in command_lines(page):
        assert command in COMMANDS
        with pytest.raises(SystemExit) as stop:
            import_module(f"pandaspin_experiments.cli.{command}").main(arguments)
        assert stop.value.code == 0, shlex.join(["pandaspin", command, *arguments])


def test_the_generated_tables_are_current():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert sorted(found[2] for found in MARKED.finditer(text)) == sorted(TABLES)
    assert text.split("\n") == brought_up_to_date(text).split("\n"), (
        "run PYTHONPATH=tests python -m support.tables"
    )


def test_the_readme_links_to_every_page():
    linked = {(ROOT / link.partition("#")[0]) for link in links(PAGES[0])}
    assert [page.name for page in PAGES[1:] if page not in linked] == []
