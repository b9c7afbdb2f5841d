import io
import json
import os
import sys

import pexpect
import pytest

from pandaspin_env import Game
from pandaspin_experiments.cli import main
from pandaspin_experiments.play.advice import Adviser
from pandaspin_experiments.play.options import SessionOptions
from support.faulty import ILLEGAL, RAISING
from support.remembering import plain_loop
from support.serving import MARKUP, saved
from support.stacking import dealt

QUICK = ["--opponents", "greedy", "--adviser", "greedy", "--seed", "1"]
SAVE = "pandaspin-game-1.json"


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
    for words in (
        "spins to 7 fire",
        "fire-Q herald",
        "passes at once",
        "The fire element beats any single.",
    ):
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
        ("--players 3 --opponents a=greedy a=random", "the name 'a' is taken"),
        ("--opponents person=greedy", "the name 'person' is taken"),
        ("--seat 2", "seat must be a whole number from 0 to 1"),
        ("--resume missing.json", "missing.json cannot be read"),
        ("--resume missing.json --players 3", "keeps its settings"),
        ("--resume missing.json --players 2", "leave out --players"),
        ("--game 2", "give that too"),
        ("--mandate ox --no-abilities", "there is no --mandate"),
        ("--edition missing.toml", "missing.toml"),
    ],
)
def test_a_bad_option_is_named(type_in, options, reason):
    assert reason in type_in(options=options.split(), status=2)


@pytest.mark.parametrize(("agent", "reason"), [(RAISING, "KeyError"), (ILLEGAL, "illegal move")])
def test_an_agent_that_fails_loses_no_game(type_in, tmp_path, agent, reason):
    record = saved(dealt("fire-3 fire-4", "wood-5 wood-6"), tmp_path)
    options = ["--resume", record, "--opponents", f"mine={agent}", "--adviser", agent]
    hint, move = type_in("hint", "single 3: fire-3", options=options, status=2).split("\n> ")[1:]
    assert reason in hint
    assert reason in move.partition("pandaspin play: agent 'mine'")[2]
    assert f"pandaspin play --resume {SAVE} --opponents mine={agent}" in move
    assert moves_in(SAVE) == ["single 3: fire-3"]
    assert "Seat 1 bet a single 5" in type_in(options=[*QUICK, "--resume", SAVE])


@pytest.mark.parametrize("last", [KeyboardInterrupt, "single 4: fire-4"])
def test_a_second_window_never_overwrites_the_first_ones_moves(tmp_path, monkeypatch, last):
    game = dealt("fire-3 fire-4 fire-5", "wood-5 wood-6 wood-7")
    record = saved(game, tmp_path, agents=["person", "greedy"])
    command = ["play", *QUICK, "--resume", str(record)]
    lines = ["wait", "single 3: fire-3", "quit", last, "quit"]

    def read(prompt):
        if lines[0] == "wait":  # while the other window plays
            del lines[0]
            main(command)
        if (line := lines.pop(0)) is KeyboardInterrupt:
            raise line
        return line

    monkeypatch.setattr("builtins.input", read)
    main(command)
    assert moves_in(record)[0] == "single 3: fire-3"
    assert os.path.exists(SAVE) == (last is not KeyboardInterrupt)
    assert last is KeyboardInterrupt or moves_in(SAVE)[0] == last


def test_a_name_is_shown_saved_and_resumed_whatever_its_bytes(type_in):
    options = ["--opponents", "b\udce9a=greedy", "--adviser", "me=greedy", "--save", "\udce9.json"]
    assert "Seat 1, b?a" in type_in("hint", options=options)
    assert "Seat 1, b?a" in type_in(options=["--resume", "\udce9.json", "--adviser", "greedy"])


def test_a_built_in_name_for_a_class_is_not_resumed_as_the_built_in_agent(type_in):
    type_in(options=[*QUICK, "--opponents", "greedy=support.remembering:Plain"])
    assert "not a built-in agent" in type_in(options=["--resume", SAVE], status=2)


def test_the_levels_are_offered_and_resumed(type_in):
    assert "--opponents easy, medium or hard" in type_in(options=["--opponents", "easy"])
    assert "Seat 1, easy" in type_in(options=["--resume", SAVE])


def test_a_rounds_result_comes_before_the_next_deal(type_in, tmp_path):
    record = saved(dealt("fire-9", "wood-4"), tmp_path)
    out = type_in("1", options=[*QUICK, "--resume", record])
    assert out.index("Round 1 is over") < out.index("+1 this round") < out.index("Round 2 began")
    assert "When a round ends with someone on 15 points or more, the most points wins." in out


@pytest.mark.parametrize("agent", ["Historian", "PlainHistorian"])
def test_memory_is_right_after_hints_an_undo_and_a_resume(tmp_path, agent):
    """The agents play as in a plain loop over the environment, where any stray call shows."""
    record = plain_loop(3, 3, historians=(0, 1, 2), episode="round").record()
    (round_,), name = record["rounds"], f"support.remembering:{agent}"
    begun = Game.from_record(record | {"rounds": [round_ | {"moves": round_["moves"][:9]}]})
    session = SessionOptions(resume=saved(begun, tmp_path), opponents=(name,)).session()
    adviser = Adviser(name, None, None)

    def play_on(move):
        session.play(move)
        while session.now.waiting:
            session.advance()

    while session.now.waiting:
        session.advance()
    while session.game.to_move is not None:
        hinted = adviser.hint(session.game)
        if session.now.moves_made % 4 == 0:
            play_on(session.now.legal_moves()[-1])
            assert session.undo()
            assert adviser.agent.choose(session.game) == hinted
        play_on(hinted)
    assert session.game.record() == record
