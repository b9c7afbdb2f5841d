import io
import json
import os
import sys

import pexpect
import pytest

from pandaspin_env import Game
from pandaspin_experiments.cli import main
from support.serving import MARKUP, saved
from support.stacking import dealt

QUICK = ["--opponents", "greedy", "--adviser", "greedy", "--seed", "1"]
SAVE = "pandaspin-game-1.json"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "200")


@pytest.fixture
def type_in(monkeypatch, capsys):
    """Run the command on these lines of input, and return what it printed."""

    def run(*lines, options=QUICK, status=0):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        assert main(["play", *map(str, options)]) == status
        return "".join(capsys.readouterr())

    return run


def spawn(*options):
    command = ["-m", "pandaspin_experiments", "play", *options]
    env = os.environ | {"TERM": "dumb"}
    child = pexpect.spawn(sys.executable, command, encoding="utf-8", env=env, timeout=300)
    child.delaybeforesend = None
    return child


def follow_hint(child):
    child.sendline("hint")
    child.expect(r"Hint: (\d+),")
    number = child.match[1]
    child.expect("\n> ")
    child.sendline(number)


def moves_in(path):
    with open(path) as file:
        return [move for round_ in json.load(file)["rounds"] for move in round_["moves"]]


def test_a_whole_game_in_a_real_terminal_survives_ctrl_c(tmp_path):
    child = spawn(*QUICK, "--seat", "1")
    for _ in range(3):
        child.expect("\n> ")
        follow_hint(child)
    child.expect("\n> ")
    child.sendintr()
    child.expect(f"pandaspin play --resume {SAVE}")
    assert "Traceback" not in child.read()
    begun = moves_in(SAVE)

    child = spawn("--resume", SAVE, "--adviser", "greedy", "--seed", "1")
    child.expect("Seat 0, greedy")
    while child.expect(["\n> ", r"(You|Seat 0) won the game"]) == 0:
        follow_hint(child)
    winner = 1 if child.match[1] == "You" else 0
    child.expect(pexpect.EOF)
    assert child.wait() == 0
    game = Game.from_record(json.loads((tmp_path / SAVE).read_text()))
    assert (game.winner, max(game.scores) >= 15) == (winner, True)
    assert len(begun) > 3
    assert moves_in(SAVE)[: len(begun)] == begun


def test_a_mistake_gets_its_reason_and_the_prompt_again(type_in, tmp_path):
    record = saved(dealt("fire-3 earth-3 fire-9", "wood-4 earth-4 wood-5"), tmp_path)
    mistakes = {
        "snigle 3: fire-3": "did you mean 'single'?",
        "single 4: wood-4": "does not hold wood-4",
        "pass": "the leader cannot pass",
        "99": "no such move",
        "-1": "no such move",
        "9" * 5000: "no such move",
        "undo": "no move to undo",
        "save saved.json": "already exists",
        "save \0": "no file's name",
    }
    out = type_in(*mistakes, "SET 3x2 : earth-3 Fire-3", options=[*QUICK, "--resume", record])
    for answer, reason in zip(out.split("\n> ")[1:], mistakes.values(), strict=False):
        assert reason in answer
    assert "Seat 1 bet a pair of 4s with earth-4 and wood-4." in out
    assert moves_in(SAVE) == ["set 3x2: fire-3 earth-3", "set 4x2: earth-4 wood-4"]
    assert moves_in(record) == []


def test_undo_goes_back_to_your_last_move_even_after_a_resume(type_in):
    type_in("1", "save one.json", "1")
    assert len(moves_in(SAVE)) > len(moves_in("one.json"))
    type_in("undo", "quit", options=[*QUICK, "--resume", SAVE])
    assert moves_in(SAVE) == moves_in("one.json")


def test_the_table_shows_your_cards_and_the_rules_but_no_hidden_card(type_in, tmp_path):
    record = saved(dealt("fire-3 fire-Q", "wood-4 wood-5", mandate="tiger"), tmp_path)
    out = type_in("rules", options=[*QUICK, "--resume", record])
    for words in ("spins to 7 fire", "fire-Q herald", "passes at once", "Fire beats any single."):
        assert words in out
    assert "wood-4" not in out


def test_a_new_game_never_overwrites_a_saved_one(type_in):
    type_in("1")
    before = moves_in(SAVE)
    assert "pandaspin-game-2.json" in type_in()
    assert "already exists" in type_in(options=[*QUICK, "--save", SAVE], status=2)
    assert moves_in(SAVE) == before


@pytest.mark.parametrize("name", ["this:Agent", "greedy@1:Agent", MARKUP])
def test_a_saved_game_cannot_choose_code_to_run(type_in, tmp_path, name):
    record = saved(Game(2, 0), tmp_path, agents=["person", name])
    assert "not a built-in agent" in type_in(options=["--resume", record], status=2)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("--opponents greedy random", "2 players means 1 opponent, but 2 are named"),
        ("--opponents gredy", "did you mean 'greedy'"),
        ("--seat 2", "seat must be a whole number from 0 to 1"),
        ("--resume missing.json", "missing.json cannot be read"),
        ("--resume missing.json --players 3", "keeps its settings"),
        ("--edition missing.toml", "missing.toml"),
    ],
)
def test_a_bad_option_is_named(type_in, options, reason):
    assert reason in type_in(options=options.split(), status=2)
