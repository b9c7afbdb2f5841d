import json
import os
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from pandaspin_agents import Agent, Assessment, make
from pandaspin_env import Game, Move
from pandaspin_experiments.cli import main
from pandaspin_experiments.play.replay.odds import odds_of
from support.faulty import RAISING
from support.recorded import DATA, conformance_records
from support.remembering import plain_loop
from support.serving import MARKUP, saved
from support.stacking import dealt, play


class Even(Agent):
    def decide(self, observations, masks):
        return masks.argmax(axis=1)

    def assess(self, observation):
        mask = observation["action_mask"]
        return Assessment(mask / mask.sum(), 0.25)


def replay(capsys, *options, status=0):
    assert main(["replay", *map(str, options)]) == status
    return "".join(capsys.readouterr())


def test_a_game_from_a_file_of_many_is_told_to_its_end(capsys):
    record = conformance_records()[2]
    out = replay(capsys, DATA / "conformance.jsonl.gz", "--game", 3)
    assert out.count("The round ended,") == len(record["rounds"])
    assert f"Seat {record['winner']} won the game." in out


def test_a_moves_probability_is_the_product_of_its_actions():
    game = dealt("fire-3 earth-3 fire-9", "wood-4 wood-5 wood-6")
    odds = odds_of(Even(), game, Move.parse("single 3: earth-3"))
    assert {str(move): share for move, share in odds.moves.items()} == pytest.approx(
        {
            "single 9: fire-9": 1 / 3,
            "set 3x2: fire-3 earth-3": 1 / 3,
            "single 3: fire-3": 1 / 6,
            "single 3: earth-3": 1 / 6,
        }
    )
    assert np.all(np.diff(list(odds.moves.values())) <= 0)
    assert odds.value == 0.25


def test_an_agents_value_is_shown_at_decisions_only(capsys, tmp_path, monkeypatch):
    monkeypatch.setattr("pandaspin_agents.make", lambda *_: Even())
    game = dealt("fire-3 fire-9", "wood-4 wood-6")
    play(game, "single 9: fire-9", "pass")
    out = replay(capsys, saved(game, tmp_path), "--agent", "even")
    assert "[even for seat 0, value +0.25] 50% single 3: fire-3; 50% single 9: fire-9" in out
    assert "for seat 1" not in out


def test_a_seats_replay_tells_only_what_it_knew(capsys, tmp_path):
    game = dealt("fire-3 fire-7", "wood-4 wood-9", mandate="goat")
    play(game, "single 3: fire-3", "skip", "single 9: wood-9")
    options = [saved(game, tmp_path), "--tables", "--agent", "greedy"]
    everything, known = replay(capsys, *options), replay(capsys, *options, "--seat", 1)
    for secret in ("fire-7", "chose not to use the mandate", "greedy for seat 0"):
        assert secret in everything
        assert secret not in known
    assert "[greedy for you] 100% single 4: wood-4; 0% single 9: wood-9" in known
    assert known.count("Pile:") == 3


def test_a_name_cannot_steer_the_terminal(capsys, tmp_path):
    record = saved(dealt("fire-3", "wood-4"), tmp_path, agents=[MARKUP, "\x1b[2J"])
    assert f"seat 0 is {MARKUP}; seat 1 is ?[2J." in replay(capsys, record)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (["--game", 2], "holds 1 game, so no game 2"),
        (["--seat", 2], "seat must be"),
        (["--agent", "nobody"], "unknown agent"),
        (["--html", "."], "it is a folder"),
        (["--reviewer", "greedy"], "cannot review"),
        (["--html", "saved.json"], "is not a replay's page"),
        (["--html", "page.html", "--tables"], "--tables is for text"),
        (["--reviewer", "ppo", "--no-review"], "leave out --reviewer"),
        (["--seed", 0], "--seed is for an agent"),
    ],
)
def test_a_bad_option_is_named(capsys, tmp_path, monkeypatch, options, reason):
    monkeypatch.chdir(tmp_path)
    assert reason in replay(capsys, saved(dealt("fire-3", "wood-4"), tmp_path), *options, status=2)


def test_a_page_replaces_a_page_and_no_other_file(capsys, tmp_path):
    record, other, page = saved(dealt("fire-3", "wood-4"), tmp_path), tmp_path / "b.json", "a.html"
    other.write_text("another game")
    (tmp_path / "link.html").symlink_to(other)
    for path, status in ((other, 2), ("link.html", 2), (page, 0), (page, 0)):
        replay(capsys, record, "--html", path, "--no-review", status=status)
    assert other.read_text() == "another game"


def test_moves_are_numbered_as_a_records_errors_number_them(capsys, tmp_path):
    record = conformance_records()[2]
    moves = record["rounds"][1]["moves"]
    at = max(n for n, move in enumerate(moves) if move.startswith("single"))
    (path := tmp_path / "game.json").write_text(json.dumps(record))
    for options in ([], ["--seat", 0], ["--seat", 1]):
        second_round = replay(capsys, path, *options).split("Round 2 began")[1]
        assert re.search(
            rf"^ *{at + 1}\. .* bet a single .*{moves[at].split()[2]}", second_round, re.M
        )
    rounds = [record["rounds"][0], record["rounds"][1] | {"moves": [*moves[:at], "activate"]}]
    path.write_text(json.dumps(record | {"rounds": rounds}))
    assert f"round 2, move {at + 1}:" in replay(capsys, path, status=2)


def test_a_page_goes_down_a_pipe_which_stays_a_pipe(capsys, tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with ThreadPoolExecutor(1) as pool:
        page = pool.submit(pipe.read_text)
        replay(capsys, saved(dealt("fire-3", "wood-4"), tmp_path), "--html", pipe, "--no-review")
        assert page.result().endswith("</html>\n")
    assert pipe.is_fifo()


def test_an_agent_that_raises_is_named_and_no_page_is_written(capsys, tmp_path):
    game, page = dealt("fire-3 fire-9", "wood-4 wood-6"), tmp_path / "page.html"
    game.play("single 9: fire-9")
    options = ["--agent", f"m\udce9={RAISING}", "--html", page, "--no-review"]
    assert "agent 'm?' raised KeyError" in replay(capsys, saved(game, tmp_path), *options, status=2)
    assert not page.exists()


@pytest.mark.parametrize("agent", ["Historian", "PlainHistorian"])
def test_an_agent_with_memory_would_make_its_own_moves_again(capsys, tmp_path, agent):
    game = plain_loop(1, 2, historians=(0, 1), episode="round")
    out = replay(capsys, saved(game, tmp_path), "--agent", f"mine=support.remembering:{agent}")
    opinions = [line for line in out.splitlines() if "[mine for seat" in line]
    assert len(opinions) > 10
    assert all("] 100% " in line and ";" not in line for line in opinions)


def test_a_searchers_opinion_is_the_move_that_it_would_make():
    game, network, differed = Game(2, 0), make("ppo"), 0
    while not differed:
        searched = make("champion@16", 0).choose(game)
        differed += searched != network.choose(game)
        assert odds_of(make("champion@16", 0), game, searched).moves == {searched: 1}
        game.play(searched)


@pytest.mark.filterwarnings("ignore::pandaspin_agents.EditionWarning")
def test_a_reviewer_adds_the_costliest_moves_to_the_text(capsys, tmp_path):
    game = dealt("fire-9 earth-9", "wood-4 wood-K", target_score=2)
    play(game, "single 9: fire-9", "single K: wood-K")
    out = replay(capsys, saved(game, tmp_path), "--reviewer", "ppo", "--seat", 0)
    assert "Round 1, move 1. You chose to bet a single 9 with fire-9" in out
    assert "It was better to bet a pair of 9s" in out
    assert "Seat 1's costliest" not in out
