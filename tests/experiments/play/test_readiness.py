"""Once a command says that it is ready, nothing is left to compile or to load."""

import pytest

from support.processes import run_python

SCRIPT = """
import builtins, io, json, sys, uvicorn
from starlette.testclient import TestClient
from pandaspin_env.engine.jit.cache import EntryCache
from pandaspin_experiments.cli import main
from support.serving import saved
from support.stacking import dealt, play
from pathlib import Path

folder = Path({folder!r})
late = []

def ready():
    load = EntryCache.load_overload
    EntryCache.load_overload = lambda self, *args: late.append(self.name) or load(self, *args)

def serve(server, sockets):
    ready()
    client = TestClient(server.config.app, "http://127.0.0.1")
    url = "/api/games/" + client.post("/api/games", json={{"opponents": ["medium"]}}).json()["key"]
    while (state := client.get(url).json())["to_move"] is not None:
        move = client.get(url + "/hint").json() if state["made"] % 2 else {{}}
        if state["moves"]:
            client.post(url + "/move", json=move or state["moves"][0])
        else:
            client.post(url + "/advance", json={{"stand_in": state["made"] == 1}})
    assert client.get(url + "/review").status_code == 200

class Requests(io.BytesIO):
    def readline(self, size):
        self.tell() or ready()
        return super().readline(size)

requests = [{{"command": "new", "players": 3}}, {{"command": "choose", "agent": "easy"}}]
requests += [{{"command": name}} for name in ("choose", "hint", "moves", "record")]
requests += [{{"command": name, "seat": 0}} for name in ("view", "prompt", "picture")]
lines = iter(["hint", "1", "1", "hint", "undo", "quit"])
uvicorn.Server.run, builtins.input = serve, lambda prompt: next(lines)
if {command!r} == "engine":
    sys.stdin = io.TextIOWrapper(Requests("\\n".join(map(json.dumps, requests)).encode()))
    sys.stdout = io.StringIO()
    options = []
elif {command!r} == "play":
    from pandaspin_experiments.play.terminal.conversation import Terminal
    run = Terminal.run
    Terminal.run = lambda self: ready() or run(self)
    options = ["--save", str(folder / "game.json")]
else:
    record = saved(dealt("fire-3 fire-4 fire-9", "wood-4 wood-5 wood-6", target_score=2), folder)
    options = ["--port", "0", "--games", str(folder), "--resume", str(record), "--agents", "easy"]
assert main([{command!r}, "--seed", "0", *options]) == 0
print(f"late: {{late}}", file=sys.__stdout__)
"""


@pytest.mark.parametrize("command", ["serve", "play", "engine"])
def test_no_entry_is_first_used_after_the_start(command, tmp_path):
    printed = run_python(SCRIPT.format(command=command, folder=str(tmp_path)))
    assert printed.endswith("late: []\n")
