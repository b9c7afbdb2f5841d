"""`pandaspin engine`, as a client sees it."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pandaspin_agents import Agent, TextAgent, make
from pandaspin_env import Game
from pandaspin_env.game import telling
from pandaspin_env.render import events
from pandaspin_env.render.views import Card, Seat, View
from pandaspin_experiments.cli import main
from pandaspin_experiments.play.advice import Adviser
from pandaspin_experiments.play.engine.protocol import COMMANDS, MAX_LINE, Engine
from support.fuzzing import VALUES, seeded
from support.remembering import Historian, Recurrent
from support.stacking import dealt

PAGE = (Path(__file__).parents[4] / "docs" / "programs.md").read_text(encoding="utf-8")


def client(agent=None, **options):
    players = {"mine": agent or make("random", 0), "greedy": make("greedy")}
    engine = Engine(players, Adviser("greedy", 0, None), **options)

    def ask(command, **keys):
        if isinstance(command, bytes):
            return engine.reply(command)
        line = json.dumps({"command": command, **keys}).encode()
        return json.loads(json.dumps(engine.reply(line)))

    return ask


def run(monkeypatch, capsys, lines, *flags):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(lines)))
    assert main(["engine", "--adviser", "greedy", *flags]) == 0
    printed = capsys.readouterr()
    return [json.loads(line) for line in printed.out.splitlines()], printed.err


def test_a_program_plays_a_round_with_no_rules_of_its_own():
    ask, settings = client(), {"players": 3, "seed": 4, "variant": True, "episode": "round"}
    status, game = ask("new", **settings), Game(**settings)
    while status["to_move"] is not None:
        moves = ask("moves")
        assert moves["moves"] == [str(move) for move in game.legal_moves()]
        assert len(moves["words"]) == len(moves["moves"])
        move = ask("hint" if status["to_move"] == 0 else "choose")["move"]
        status = ask("play", move=move, viewer=0)
        game.play(move)
        assert (status["to_move"], status["scores"]) == (game.to_move, game.scores)
    assert status["winner"] == game.winner
    assert status["told"][-1].endswith("won the game.")
    assert ask("record") == {"record": game.record()}
    assert (ask("moves")["moves"], ask("moves")["question"]) == ([], None)
    assert ask("choose") == {"error": "the game is over, so there is no move to choose"}


def test_a_seat_is_shown_only_what_it_may_know():
    ask, game = client(), dealt("fire-3 fire-4", "wood-K wood-A")
    ask("new", record=game.record())
    assert ask("play", move="single 3: fire-3").keys() == {"to_move", "round", "scores", "winner"}
    game.play("single 3: fire-3")
    view = ask("view", seat=1)
    assert [card["name"] for card in view["view"]["seats"][1]["hand"]] == ["wood-K", "wood-A"]
    assert view["text"] == str(game.view(1))
    assert ask("picture", seat=1) == {"svg": game.svg(1)}
    assert ask("prompt", seat=1, rules=True) == {"prompt": game.prompt(1, rules=True)}
    for command in ("view", "picture", "prompt"):
        assert "fire-4" not in str(ask(command, seat=1))


@pytest.mark.parametrize("kind", [Recurrent, Historian])
def test_history_and_memory_are_the_same_in_play_and_from_a_record(kind):
    ask, stateless, agent, game = client(kind()), client(kind()), kind(), Game(2, 3)
    ask("new", players=2, seed=3)
    for count in range(25):
        move = str(agent.choose(game))
        if count % 6 == 0:
            ask("hint"), ask("choose")  # asking twice must do no harm
            assert stateless("choose", record=game.record()) == {"move": move}
        assert ask("choose") == {"move": move}
        ask("play", move=move)
        game.play(move)


def test_a_seed_repeats_the_deals_and_the_agents_choices():
    def opening(ask, **keys):
        ask("new", **keys)
        return ask("record"), [ask("choose")["move"] for _ in range(5)]

    ask = client()
    assert opening(ask, seed=1) == opening(ask, seed=1) != opening(ask, seed=2)
    one, other = client(seed=5), client(seed=5)
    first = opening(one)
    assert first == opening(other)
    assert first[0] != opening(one)[0]


RECORD = dealt("fire-4", "wood-3").record()
ENDED = RECORD | {"rounds": [RECORD["rounds"][0] | {"moves": ["single 4: fire-4", "pass"]}]}
BAD = [
    (b"\n", "one JSON object"),
    (b"[]", "one JSON object"),
    (b'{"command": "about"} {}', "one JSON object"),
    (b"new game", "not JSON"),
    (b'{"command": "new"', "not JSON"),
    (b'{"command": "n\xe9w"}', "not UTF-8"),
    (b'{"command": "about", "command": "new"}', "given twice"),
    (b"[" * 100_000, "32 levels"),
    ({}, "needs a 'command'"),
    ({"command": ["new"]}, "unknown command"),
    ({"command": "paly"}, "did you mean 'play'"),
    ({"command": "new", "format": 2}, "reads format 1"),
    ({"command": "new", "id": float("nan")}, "id must be"),
    ({"command": "new", "player": 2}, "did you mean 'players'"),
    ({"command": "new", "players": 9}, "players must be"),
    ({"command": "new", "seed": -1}, "seed must be"),
    ({"command": "new", "mandate": [["ox"]]}, "unknown mandate"),
    ({"command": "new", "edition": "cards.toml"}, "unknown key 'edition'"),
    ({"command": "new", "record": RECORD, "players": 2}, "its own settings"),
    ({"command": "new", "record": "game.json"}, "a record is a JSON object"),
    ({"command": "choose", "record": None}, "a record is a JSON object"),
    ({"command": "choose", "record": RECORD | {"rounds": []}}, "lacks the deal of round 1"),
    ({"command": "choose", "record": ENDED}, "lacks the deal of round 2"),
    ({"command": "new", "agent": "this:Agent", "seed": 1}, "unknown agent"),
    ({"command": "choose", "agent": ["greedy"]}, "unknown agent"),
    ({"command": "new", "viewer": 5, "seed": 1}, "viewer must be"),
    ({"command": "play"}, "needs the key 'move'"),
    ({"command": "play", "move": 3}, "must be a Move or text"),
    ({"command": "play", "move": "pass"}, "the leader cannot pass"),
    ({"command": "play", "move": "pass", "viewer": 0}, "the leader cannot pass"),
    ({"command": "play", "move": str(Game(2, 0).legal_moves()[0]), "viewer": 2}, "viewer must be"),
    ({"command": "view", "seat": None}, "needs the key 'seat'"),
    ({"command": "view", "seat": True}, "seat must be"),
    ({"command": "picture", "seat": 2}, "seat must be"),
    ({"command": "prompt", "seat": 0, "rules": "yes"}, "rules must be"),
]


@pytest.mark.parametrize(("request_", "reason"), BAD, ids=[reason for _, reason in BAD])
def test_a_bad_line_gets_an_error_and_changes_nothing(request_, reason):
    ask, undisturbed = client(seed=0), client(seed=0)
    for each in (ask, undisturbed):
        each("new", players=2, seed=0)
    reply = ask(request_ if isinstance(request_, bytes) else json.dumps(request_).encode())
    assert list(reply) == ["error"]
    assert reason in reply["error"]
    for command in ("record", "choose", "new", "record"):
        assert ask(command) == undisturbed(command)


KEYS = [(name, key) for name, each in COMMANDS.items() for key in (*each.required, *each.optional)]


@seeded(60)
@given(st.sampled_from(KEYS), VALUES)
def test_any_value_gets_a_reply(place, value):
    (command, key), ask = place, client()
    ask("new", record=RECORD)
    needed = {"seat": 0, "move": "single 4: fire-4"}
    request = {name: needed[name] for name in COMMANDS[command].required} | {key: value}
    reply = ask(json.dumps(request | {"command": command}, default=str).encode())
    assert reply
    assert "error" not in reply or ask("record") == {"record": RECORD}


def test_there_is_no_game_until_one_is_begun():
    ask = client()
    ask("choose", record=RECORD)
    assert "no game yet" in ask("moves")["error"]


def test_an_agent_that_raises_or_forfeits_is_an_error_line():
    class Broken(Agent):
        def decide(self, observations, masks):
            return 1 / 0

    record = Game(2, 0).record()
    reply = client(Broken())("choose", record=record, id="a")
    assert reply["error"].startswith("agent 'mine' raised ZeroDivisionError")
    assert reply.keys() == {"id", "error"}
    assert client(TextAgent(lambda prompt: "hm"))("choose", record=record)["forfeit"] is True


def test_every_line_gets_one_reply_until_quit(monkeypatch, capsys):
    lines = [
        b'\xef\xbb\xbf{"command": "about", "id": 1}\r\n',
        b" " * (MAX_LINE + 10) + b'{"command": "quit"}\n',
        b'{"command": "quit"}\n',
        b'{"command": "about"}\n',
    ]
    (about, long, last), _ = run(monkeypatch, capsys, b"".join(lines), "--agent", "me=greedy")
    assert (about["id"], about["format"], about["agent"]) == (1, 1, "me")
    assert about["agents"] == ["me", "greedy", "easy", "medium", "hard"]
    assert "longer than the limit" in long["error"]
    assert last == {}


CHATTY = """
import ctypes, os, subprocess, sys
print("loading")

class Chatty:
    def act(self, observation):
        print("thinking", file=sys.__stdout__)
        os.write(1, b"raw")
        ctypes.CDLL(None).printf(b"buffered")
        subprocess.run("echo child; cat", shell=True)
        return observation["action_mask"].argmax()
"""


def test_nothing_that_an_agent_prints_or_reads_touches_the_protocol(tmp_path):
    (tmp_path / "chatty_bot.py").write_text(CHATTY)
    game = Game(2, 0)
    line = json.dumps({"command": "choose", "record": game.record()}) + " " * 10_000
    flags = ["engine", "--agent", "chatty_bot.py:Chatty", "--adviser", "greedy"]
    command = [sys.executable, "-m", "pandaspin_experiments", *flags]
    result = subprocess.run(command, input=f"{line}\n{line}", capture_output=True, text=True)
    assert result.stdout == (json.dumps({"move": str(game.legal_moves()[0])}) + "\n") * 2
    assert all(
        word in result.stderr for word in ("loading", "thinking", "raw", "buffered", "child")
    )


def test_a_game_or_one_request_may_name_its_agent():
    ask, game = client(make("heuristic")), Game(2, 3)
    own, greedy = ({"move": str(make(name).choose(game))} for name in ("heuristic", "greedy"))
    assert own != greedy
    ask("new", players=2, seed=3, agent="greedy")
    assert [ask("choose"), ask("choose", agent="mine"), ask("choose")] == [greedy, own, greedy]
    assert ask("choose", record=game.record()) == own
    ask("new", players=2, seed=3)
    assert [ask("choose"), ask("choose", agent="greedy")] == [own, greedy]


def test_events_come_beside_the_sentences():
    ask = client()
    (deal,) = ask("new", record=RECORD, viewer=1)["events"]
    assert [card["name"] for card in deal["cards"]] == ["wood-3"]
    assert ask("new", record=RECORD)["events"] == [deal | {"cards": []}]
    card = {"name": "fire-4", "blue": False, "face": ["4"]}
    bet = {"type": "bet", "seat": 0, "bet": "single 4", "cards": [card], "water": []}
    assert ask("play", move="single 4: fire-4", viewer=1)["events"] == [bet]


def test_the_manual_has_every_command_and_key():
    rows = dict(re.findall(r"^\| `(\w+)` \|([^|]*)\|", PAGE.split("\n## ")[2], re.MULTILINE))
    for name, command in COMMANDS.items():
        assert set(re.findall(r"`(\w+)`", rows[name])) == {*command.required, *command.optional}
    source = Path(events.__file__).read_text() + Path(telling.__file__).read_text()
    kinds = re.findall(r'(?:_event\(|"type": )"(\w+)"', source)
    assert set(kinds) == set(re.findall(r"^\| `(\w+)` ", PAGE.split("\n## ")[3], re.MULTILINE))
    view = PAGE.split("### A view")[1]
    assert [
        f.name for kind in (View, Seat, Card) for f in fields(kind) if f"`{f.name}`" not in view
    ] == []
    request, reply = re.findall(r"```json\n(.*)\n(.*)\n```", PAGE)[-1]
    assert client()(request.encode()) == json.loads(reply)


@pytest.mark.skipif(not (shutil.which("node") or os.environ.get("CI")), reason="needs node")
def test_the_manuals_client_plays_a_game(tmp_path):
    (source,) = re.findall(r"```js\n(.*?)```", PAGE, re.DOTALL)
    (tmp_path / "client.mjs").write_text(source)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    result = subprocess.run(
        ["node", "client.mjs"],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert result.returncode == 0, result.stderr
    assert result.stdout.endswith("Seat 1 won the game.\n")
