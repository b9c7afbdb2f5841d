import numpy as np
import pytest

from pandaspin_agents import Agent, Assessment
from pandaspin_env import Move
from pandaspin_experiments.cli import main
from pandaspin_experiments.play.odds import odds_of
from support.recorded import DATA, conformance_records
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
    assert out.count("The round ended.") == len(record["rounds"])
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
    assert "[greedy for seat 1] 100% single 4: wood-4; 0% single 9: wood-9" in known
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
        (["--html", "saved.json"], "would overwrite the record"),
    ],
)
def test_a_bad_option_is_named(capsys, tmp_path, monkeypatch, options, reason):
    monkeypatch.chdir(tmp_path)
    assert reason in replay(capsys, saved(dealt("fire-3", "wood-4"), tmp_path), *options, status=2)
