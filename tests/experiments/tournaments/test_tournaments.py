"""Tournaments: who plays whom, what is reported, and what happens when an agent breaks."""

import csv
import json
import sys
import threading
from collections import Counter

import numpy as np
import pytest

from pandaspin_agents import make
from pandaspin_env import Edition, Game, SettingError, load_records
from pandaspin_env.formats.editions import HOUSE_FILE
from pandaspin_experiments.cli import main
from pandaspin_experiments.tournaments import AgentError, Tournament, tournament
from pandaspin_experiments.tournaments.tables import seating, tables_of

QUICK = {"episode": "round", "workers": 1}


class Lowest:
    def act(self, observation):
        return int(observation["action_mask"].argmax())


class Fussy(Lowest):
    """Fails with seven legal actions, the last of which is one particular bet."""

    def __init__(self, fault):
        self.fault = fault

    def act(self, observation):
        legal = np.flatnonzero(observation["action_mask"])
        if len(legal) == 7 and legal[-1] % 16 == 1:
            return self.fault(observation)
        return super().act(observation)


def read(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("players", [2, 3, 4, 5])
@pytest.mark.parametrize("agents", [2, 3, 6])
def test_every_agent_has_every_seat_equally_in_every_deal(agents, players):
    seats = np.stack([seating(table, 5) for table in tables_of(agents, players, False)], axis=1)
    for deal in seats:
        counts = Counter(
            (agent, seat) for game in deal.reshape(-1, players) for seat, agent in enumerate(game)
        )
        assert len(counts) == agents * players
        assert len(set(counts.values())) == 1


def test_an_agent_does_not_keep_its_neighbour():
    after_first = [turns[0, 1] for turns in seating((0, 1, 2, 3), 6)]
    assert Counter(after_first) == {1: 2, 2: 2, 3: 2}


def test_the_results_agree_with_the_recorded_games(tmp_path):
    agents = ["greedy", "random", Lowest]
    results = tournament(
        agents, 6, seed=3, players=3, variant=True, records=True, out=tmp_path, workers=1
    )
    records, wins, points, ahead = (
        load_records(tmp_path / "games.jsonl.gz"),
        Counter(),
        Counter(),
        0,
    )
    for record, line in zip(records, read(tmp_path / "games.csv"), strict=True):
        game, seated = Game.from_record(record), record["agents"]
        assert (game.winner, record["seed"]) == (int(line["winner"]), int(line["seed"]))
        wins[seated[game.winner]] += 1
        points.update(dict(zip(seated, game.scores, strict=True)))
        merit = {name: (seat == game.winner, game.scores[seat]) for seat, name in enumerate(seated)}
        ahead += (merit["random"] > merit["Lowest"]) + (merit["random"] == merit["Lowest"]) / 2

    assert len(records) == results.about["games"] == 18
    assert records[0]["rounds"][0]["deck"] == records[2]["rounds"][0]["deck"]
    assert results.head_to_head["random", "Lowest"].mean == pytest.approx(ahead / 18)
    assert next(iter(results.standings)) == "greedy"
    for line in read(tmp_path / "standings.csv"):
        assert float(line["win_rate"]) == pytest.approx(wins[line["agent"]] / 18)
        assert float(line["points"]) == pytest.approx(points[line["agent"]] / 18)
        assert float(line["ms_per_move"]) > float(line["ms_per_decision"]) > 0
        assert (line["run_seed"], line["variant"], line["edition"]) == ("3", "True", "house-1")
    assert Tournament.load(tmp_path) == results
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_alone_the_first_agent_faces_a_table_of_each_other():
    results = tournament(["greedy", "random", "greedy"], 20, players=4, alone=True, **QUICK)
    rates = {
        tuple(r["table"]): r["win_rate"] for r in results.tables["tables"] if r["agent"] == "greedy"
    }
    assert rates["greedy", "random", "random", "random"].low > 0.4
    assert rates["greedy", "greedy#2", "greedy#2", "greedy#2"].mean == 0.25
    assert len(rates) == 2


def test_duplicate_deals_save_every_game_between_twins_and_few_between_dice():
    twins, dice = (tournament([name, name], 300, **QUICK) for name in ("greedy", "random"))
    assert twins.about["duplicate_saving"] == 1
    assert abs(dice.about["duplicate_saving"]) < 0.25


def test_a_game_that_is_cut_short_is_nobodys_win():
    results = tournament(["greedy", "random"], 4, max_cycles=3, workers=1)
    assert results.about["truncated_games"] == 8
    assert [row["win_rate"].mean for row in results.standings.values()] == [0, 0]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda seen: 1 / 0, r"raised ZeroDivisionError.*in <lambda>, line"),
        (lambda seen: sys.exit(3), "raised SystemExit"),
        (
            lambda seen: seen["action_mask"].argmin(),
            "played an illegal move: action .* legal actions",
        ),
        (lambda seen: None, "played an illegal move: an action must be an integer, not None"),
    ],
)
def test_a_faulty_agent_is_named_with_its_game_and_the_rest_is_kept(fault, message, tmp_path):
    agent = Fussy(fault)
    with pytest.raises(AgentError, match=f"agent 'mine' {message}") as caught:
        tournament({"rival": "greedy", "mine": agent}, 500, out=tmp_path, deals_per_job=1, **QUICK)

    (record,) = load_records(tmp_path / "fault.json")
    game, asked = Game.from_record(record), []
    assert record == caught.value.record
    assert record["agents"][game.to_move] == "mine"
    agent.fault = lambda seen: asked.append(seen) or seen["action_mask"].argmax()
    game.move_by(agent.act)
    assert asked
    kept = Tournament.load(tmp_path)
    assert kept == caught.value.results
    assert kept.about["deals"] == len(list(tmp_path.glob("jobs/*"))) > 1


def test_a_fault_in_a_batch_is_traced_to_its_game():
    agent, usual = make("random", 0), make("greedy").decide
    agent.decide = lambda seen, masks: (
        1 / 0 if (masks.sum(axis=1) == 9).any() else usual(seen, masks)
    )
    with pytest.raises(AgentError, match="ZeroDivisionError") as caught:
        tournament([agent, "greedy"], 50, **QUICK)
    with pytest.raises(ZeroDivisionError):
        agent.choose(Game.from_record(caught.value.record))


def test_an_agent_that_cannot_be_pickled_plays_in_this_process_only():
    agent = Lowest()
    agent.lock = threading.Lock()
    assert tournament([agent, "greedy"], 30, **QUICK).about["games"] == 60
    with pytest.raises(SettingError, match=r"cannot be pickled.*workers=1"):
        tournament([agent, "greedy"], 30, workers=2)


def test_names_stay_text(tmp_path):
    results = tournament({"=cmd|<b>$^$\x1b[2J": "greedy", "b": "random"}, 2, out=tmp_path, **QUICK)
    assert all(line["agent"][0] in "'b" for line in read(tmp_path / "standings.csv"))
    assert "<b>" not in results.markdown()
    assert "\x1b" not in str(results)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("greedy", "at least two agents"),
        ("greedy gredy", "did you mean 'greedy'"),
        ("greedy random --players 6", "players must be"),
        ("greedy random --deals 0", "deals must be"),
        ("greedy random --seed -1", "seed must be"),
        ("greedy random --workers 0", "workers must be"),
        ("greedy random --mandate cat", "unknown mandate 'cat'"),
        ("greedy random --edition none.toml", "none.toml"),
        ("greedy random --workers 2 --scheduler bad://127.0.0.1:1", "leave out --workers"),
        ("greedy random --scheduler bad://127.0.0.1:1", "no Dask scheduler answers"),
    ],
)
def test_a_mistake_gets_one_message_and_no_results(
    arguments, message, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    assert main(["tournament", *arguments.split()]) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.rglob("*.csv"))


def test_the_command_plays_another_edition_and_finds_its_folder_again(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    cards = HOUSE_FILE.read_text(encoding="utf-8").replace("house-1", "mine")
    (tmp_path / "mine.toml").write_text(cards.replace("hand_size = 12", "hand_size = 5"), "utf-8")
    command = [
        "tournament",
        "greedy",
        "random",
        "--edition",
        "mine.toml",
        "--workers",
        "1",
        "--deals",
    ]
    assert main([*command, "125"]) == main([*command, "130"]) == 0
    printed = capsys.readouterr()
    assert "1 of 2 jobs are already done" in printed.err
    assert "130 deals, 260 games" in printed.out
    (file,) = tmp_path.glob("runs/*/results.json")
    edition = json.loads(file.read_text())["about"]["settings"]["edition"]
    assert edition == {"name": "mine", "fingerprint": Edition.load("mine.toml").fingerprint}
