import mimetypes
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import httpx
import pexpect
import pytest
from starlette.testclient import TestClient

import pandaspin_agents
from pandaspin_env import Game
from pandaspin_env.constants import SKIP
from pandaspin_env.formats.names import CARD_NAMES
from pandaspin_experiments.cli import main
from pandaspin_experiments.play.web import games, kept, lobby
from support.designing import with_deck
from support.faulty import ILLEGAL, RAISING, SLOW, Slow
from support.remembering import plain_loop
from support.serving import quick_app, saved
from support.stacking import dealt

HANGS = """
import time

class Hangs:
    def act(self, observation):
        print("thinking", flush=True)
        time.sleep(999)
"""


@pytest.fixture(autouse=True)
def _wait_for_each_turn(monkeypatch):
    monkeypatch.setattr(games, "POLL_SECONDS", 120)


def client_of(**options):
    return TestClient(quick_app(**options), "http://127.0.0.1:8000")


def begin(client, **choices):
    return f"/api/games/{client.post('/api/games', json=choices).json()['key']}"


def move_on(client, url, state):
    if not state["moves"]:
        return client.post(f"{url}/advance", json={})
    return client.post(f"{url}/move", json=client.get(f"{url}/hint").json())


def test_the_seat_is_sent_the_same_whatever_the_hidden_cards_are(tmp_path):
    """One opponent holds a herald, and so is asked about the mandate; the other holds none."""

    class Modest(pandaspin_agents.Agent):
        def decide(self, observations, masks):
            return [SKIP if mask[SKIP] else mask.nonzero()[0][-1] for mask in masks]

    def answers(hand, pile):
        game = dealt("fire-3 fire-4 fire-5", hand, pile=pile, mandate="pig")
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("pandaspin_agents.make", lambda *_: Modest())
            client = client_of(resume=saved(game, tmp_path))
            url = begin(client)
        return [
            client.get(url).text,
            client.post(f"{url}/move", json={"move": "single 5: fire-5"}).text,
            client.post(f"{url}/move", json={"move": "skip"}).text,
            client.get(f"{url}/hint").text,
            client.post(f"{url}/move", json={"move": "single 9: wood-9"}).text,
            client.post(f"{url}/advance", json={}).text,
            client.get(f"{url}/record").text,
            client.get("/api/setup").text,
        ]

    first = answers("wood-9 wood-3 earth-4", "earth-K")
    assert first == answers("wood-9 wood-4 earth-5", "earth-2")
    assert "Seat 1 bet a single 9" in first[5]


def test_no_answer_names_a_hidden_card_and_the_record_waits_for_the_end(tmp_path):
    client = client_of(resume=saved(Game(4, 1, variant=True, episode="round"), tmp_path))
    url = begin(client)
    answers = [client.get(url)]
    while (state := answers[-1].json())["to_move"] is not None:
        for route in ("record", "review"):
            assert client.get(f"{url}/{route}").status_code == 403
        answers.append(move_on(client, url, state))

    record = client.get(f"{url}/record").json()
    (round_,) = record["rounds"]
    game = Game.from_record(record | {"rounds": [round_ | {"moves": []}]})
    moves, known = iter(round_["moves"]), known_to_seat_0(game)
    for answer in answers:
        assert known >= set(re.findall(r"\w+-\w+", answer.text)) & set(CARD_NAMES)
        mover = game.to_move
        for move in moves:  # one of the person's moves, or an opponent's whole turn
            game.play(move)
            known |= known_to_seat_0(game)
            if mover == 0 or game.view().question == "turn":
                break
    assert game.winner is not None
    assert record["agents"] == ["person", "greedy", "greedy", "greedy"]


def known_to_seat_0(game):
    view = game.view(0)
    return {card.name for seat in view.seats for card in (*seat.hand, *seat.laid)} | {
        *view.discards
    }


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"origin": "http://127.0.0.1:8000"}, 201),
        ({"host": "localhost:8000", "origin": "http://localhost:8000"}, 201),
        ({"origin": "http://elsewhere.invalid"}, 403),
        ({"origin": "http://127.0.0.1:8001"}, 403),
        ({"origin": "null"}, 403),
        ({"host": "elsewhere.invalid", "origin": "http://elsewhere.invalid"}, 403),
        ({"host": "[oops"}, 403),
        ({"sec-fetch-site": "cross-site"}, 403),
        ({"content-type": "text/plain"}, 415),
    ],
)
def test_other_origins_are_refused(headers, status):
    answer = client_of().post("/api/games", json={}, headers=headers)
    assert answer.status_code == status
    assert "default-src 'self'" in answer.headers["content-security-policy"]


@pytest.mark.parametrize(
    ("body", "status", "reason"),
    [
        (" " * 5000 + "{}", 413, "4,096 bytes"),
        (iter([b" " * 3000, b" " * 3000, b"{}"]), 413, "4,096 bytes"),
        ("[" * 4000, 400, "JSON object"),
        ("[]", 400, "JSON object"),
        ('{"players": 6}', 400, "from 2 to 5"),
        ('{"players": [2]}', 400, "from 2 to 5"),
        ('{"mandate": "\\ud800"}', 400, "unknown mandate"),
        ('{"opponents": ["random"]}', 400, "unknown agent 'random'"),
        ('{"opponents": ["this:Agent"]}', 400, "unknown agent"),
        ('{"opponents": [{}]}', 400, "unknown agent"),
        ('{"opponents": []}', 400, "1 opponent"),
        ('{"edition": "house.toml"}', 400, "unknown setting"),
        ('{"seed": 1}', 400, "unknown setting"),
    ],
)
def test_a_bad_request_gets_its_reason(body, status, reason):
    headers = {"content-type": "application/json"}
    answer = client_of().post("/api/games", content=body, headers=headers)
    assert (answer.status_code, reason in answer.json()["error"]) == (status, True)


def test_a_bad_or_stale_move_changes_nothing(tmp_path):
    client = client_of(resume=saved(dealt("fire-3 fire-4", "wood-5 wood-6"), tmp_path))
    url = begin(client)
    before = client.get(url).text
    for body, status in [
        ({"move": "pass"}, 400),
        ({"move": ["pass"]}, 400),
        ({}, 400),
        ({"move": "single 3: fire-3", "made": 1}, 409),
    ]:
        assert client.post(f"{url}/move", json=body).status_code == status
    assert client.get(url).text == before


def played(client):
    url = begin(client)
    assert move_on(client, url, client.get(url).json()).status_code == 200
    return url


def test_memory_and_the_folder_are_bounded_and_a_game_in_play_is_kept(monkeypatch, tmp_path):
    monkeypatch.setattr(lobby, "MAX_OPEN", 1)
    monkeypatch.setattr(kept, "MAX_UNPLAYED", 1)
    monkeypatch.setattr(kept, "MAX_PLAYED", 2)
    client = client_of(resume=saved(dealt("fire-3 fire-4", "wood-5 wood-6"), tmp_path))
    urls = [played(client), begin(client), played(client)]
    assert [client.get(url).status_code for url in urls] == [200, 404, 200]
    assert client.post("/api/games", json={}).status_code == 429
    assert sorted(os.listdir("pandaspin-games")) == [f"pandaspin-game-{n}.json" for n in (1, 2)]


def test_a_restart_gives_every_answer_as_before(tmp_path):
    options = {"resume": saved(dealt("fire-3 fire-9", "wood-4 wood-5"), tmp_path)}
    client = client_of(**options)
    url = begin(client)
    state = client.get(url).json()
    while not state["round_result"]:
        assert client_of().get(url).json() == state
        step = {"stand_in": True} if state["to_move"] else client.get(f"{url}/hint").json()
        state = client.post(f"{url}/{'advance' if state['to_move'] else 'move'}", json=step).json()
    assert client_of().get(url).json() == state
    client.post(f"{url}/go-on", json={"round": 1})
    assert client_of().get(url).json() == state | {"round_result": None}


def test_a_kept_game_runs_no_code_that_the_command_line_does_not_name(tmp_path):
    record = saved(dealt("fire-3 fire-4", "wood-5 wood-6"), tmp_path)
    url = played(client_of(resume=record, opponents=(f"mine={RAISING}",)))
    assert "raised" in client_of(agents=(RAISING,)).post(f"{url}/advance", json={}).json()["error"]
    client = client_of()
    assert "'mine' is not here" in client.post(f"{url}/advance", json={}).json()["error"]
    assert client.post(f"{url}/advance", json={"stand_in": True}).json()["to_move"] == 0


def test_two_servers_share_a_folder_and_leave_the_users_files_alone(tmp_path):
    own = tmp_path / "pandaspin-games" / "pandaspin-game-1.json"
    own.parent.mkdir()
    own.write_text("my notes")
    one, other = (
        client_of(resume=saved(Game(2, 0), tmp_path), seat=Game(2, 0).to_move) for _ in "12"
    )
    url = played(one)
    for client in (other, one, other):
        state = move_on(client, url, client.get(url).json()).json()
    assert one.get(url).json() == state
    assert own.read_text() == "my notes"


def test_a_move_that_cannot_be_saved_is_not_made(tmp_path, monkeypatch):
    client = client_of(resume=saved(dealt("fire-3 fire-4", "wood-5 wood-6"), tmp_path))
    before = client.get(url := begin(client)).json()
    monkeypatch.setattr(kept, "write", Mock(side_effect=OSError("the disk is full")))
    assert "the disk is full" in move_on(client, url, before).json()["error"]
    assert client.get(url).json() == before


@pytest.mark.parametrize(("shared", "strangers"), [(False, 1), (True, 0)])
def test_on_a_network_a_browser_is_told_of_its_own_games_only(tmp_path, shared, strangers):
    client = client_of(
        resume=saved(dealt("fire-3 fire-4", "wood-5 wood-6"), tmp_path), shared=shared
    )
    played(client)
    assert len(client.get("/api/games").json()["games"]) == 1
    client.cookies.clear()
    assert len(client.get("/api/games").json()["games"]) == strangers


def test_the_command_listens_on_loopback_and_stops_on_ctrl_c_while_an_agent_hangs(capsys, tmp_path):
    record, adviser = (
        saved(dealt("fire-3 fire-4", "wood-5 wood-6"), tmp_path),
        tmp_path / "hangs.py",
    )
    adviser.write_text(HANGS)
    options = ["serve", "--resume", str(record), "--opponents", "greedy"]
    options += ["--adviser", f"{adviser}:Hangs", "--port"]
    command = ["-m", "pandaspin_experiments", *options, "0"]
    with pexpect.spawn(sys.executable, command, encoding="utf-8", timeout=300) as child:
        child.expect(r"(http://127\.0\.0\.1:(\d+)/)")
        url, port = child.match.groups()
        assert "<title>Panda Spin" in httpx.get(url, trust_env=False, timeout=60).text
        assert main([*options, port]) == 2
        assert f"cannot listen on 127.0.0.1, port {port}" in capsys.readouterr().err
        with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
            hint = ThreadPoolExecutor(1).submit(client.get, f"{begin(client)}/hint")
            child.expect("thinking")
            child.sendintr()
            assert hint.result().json() == {"error": "the server has stopped"}
        assert "Traceback" not in child.read()
        assert child.wait() == 0


@pytest.mark.parametrize(
    ("agent", "reason"),
    [(RAISING, "raised KeyError: 'a card is not in my book'"), (ILLEGAL, "played an illegal move")],
)
def test_an_agent_that_fails_is_named_and_another_can_take_its_turn(tmp_path, agent, reason):
    record = saved(dealt("fire-3 fire-4", "wood-5 wood-6"), tmp_path)
    client = client_of(resume=record, opponents=(f"m\udce9={agent}",), adviser=agent)
    url = begin(client)
    assert reason in client.get(f"{url}/hint").json()["error"]
    before = client.post(f"{url}/move", json={"move": "single 3: fire-3"}).json()
    answer = client.post(f"{url}/advance", json={})
    assert answer.status_code == 424
    assert re.fullmatch(rf"agent 'm\?' {reason}( \(in act.*)?", answer.json()["error"])
    assert client.get(url).json() == before
    after = client.post(f"{url}/advance", json={"stand_in": True}).json()
    assert (after["to_move"], after["log"][2]) == (
        0,
        "The agent heuristic took this turn for seat 1.",
    )


def test_a_slow_agent_delays_nothing_but_its_own_turn(tmp_path):
    game = dealt("fire-3 fire-4", "wood-5 wood-6", "earth-7 earth-8")
    game.play("single 3: fire-3")
    Slow.thinking.clear(), Slow.done.clear()
    with (
        client_of(resume=saved(game, tmp_path), opponents=(SLOW,)) as client,
        ThreadPoolExecutor(2) as pool,
    ):
        url, other = begin(client), begin(client, opponents=[SLOW])
        told = {"told": len(client.get(url).json()["log"])}
        turns = [pool.submit(client.post, f"{url}/advance", json=told) for _ in range(2)]
        assert Slow.thinking.wait(60)
        assert client.get(url).json()["to_move"] == 1
        assert client.get(other).status_code == client.get("/pages/play.js").status_code == 200
        assert not any(turn.done() for turn in turns)
        Slow.done.set()
        assert [turn.result().json()["to_move"] for turn in turns] == [2, 2]


def test_two_games_at_once_keep_their_agents_memories_apart(tmp_path):
    record = plain_loop(2, 2, episode="round").record()
    (round_,), name = record["rounds"], "support.remembering:Plain"
    begun = Game.from_record(record | {"rounds": [round_ | {"moves": round_["moves"][:-12]}]})
    client = client_of(resume=saved(begun, tmp_path), opponents=(name,), adviser=name)
    states = {url: client.get(url).json() for url in (begin(client), begin(client))}
    while any(state["to_move"] is not None for state in states.values()):
        states = {url: move_on(client, url, state).json() for url, state in states.items()}
    for url in states:
        assert client.get(f"{url}/record").json()["rounds"] == record["rounds"]


def test_the_levels_are_always_offered():
    client = client_of(agents=("mine=random",))
    setup = client.get("/api/setup").json()
    assert setup["agents"] == [*setup["levels"], "greedy", "mine"]
    assert tuple(setup["levels"]) == pandaspin_agents.LEVELS
    assert client.get(begin(client, opponents=["hard"])).json()["choices"]["opponents"] == ["hard"]


@pytest.mark.filterwarnings("ignore::pandaspin_agents.EditionWarning")
def test_a_deck_too_small_for_three_is_served_and_reviewed():
    cards = ["wood-3", "wood-4", "wood-K", "metal-3", "metal-4"]
    client = client_of(edition=with_deck(cards, hand_size=2, target_score=2))
    url = begin(client)
    state = client.get(url).json()
    while state["to_move"] is not None:
        state = move_on(client, url, state).json()
    assert '"reviews":{"0":{"by":' in client.get(f"{url}/review").text


def test_a_files_type_is_not_taken_from_the_systems_table(monkeypatch):
    mimetypes.init()
    client, types = client_of(), {"js": "text/javascript", "css": "text/css", "html": "text/html"}
    for suffix, kind in types.items():
        monkeypatch.setitem(mimetypes.types_map, f".{suffix}", "text/plain")
        assert client.get(f"/pages/play.{suffix}").headers["content-type"].startswith(kind)
    assert client.get("/pages/server.py").status_code == 404
