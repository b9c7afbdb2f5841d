"""Agents with history and memory, mixtures, forfeits and names, wherever agents are measured."""

import json

import numpy as np
import pytest

from pandaspin_agents import Agent, ForfeitError, Mixture, make
from pandaspin_env import Edition, Game, SettingError, load_records
from pandaspin_env.constants import ACTIVATE, OFFER, PASS
from pandaspin_experiments import cli
from pandaspin_experiments.options import named_agent
from pandaspin_experiments.studies import study_mandates, suite
from pandaspin_experiments.studies.barred import Barred
from pandaspin_experiments.studies.exploit import exploit
from pandaspin_experiments.tournaments import Tournament, tournament
from pandaspin_experiments.tournaments.matches import Match, deal_seeds
from support.designing import some_edition
from support.remembering import Historian, PlainHistorian, Recurrent, plain_loop
from support.training import blank_curve  # noqa: F401

SHORT = some_edition(0, start_score=0, target_score=5, hand_size=4)
QUICK = {"episode": "round", "workers": 1}


def test_agents_with_memory_play_on_two_workers_as_in_a_plain_loop(tmp_path):
    agents = [Recurrent, PlainHistorian]
    tournament(agents, 2, players=3, deals_per_job=2, workers=2, records=True, out=tmp_path)
    records = load_records(tmp_path / "games.jsonl.gz")
    assert len(records) == 12
    for record in records:
        historians = [seat for seat, name in enumerate(record["agents"]) if "Historian" in name]
        assert record["rounds"] == plain_loop(record["seed"], 3, historians).record()["rounds"]


def test_the_suite_and_the_mandate_study_keep_memory_by_game_and_seat(monkeypatch):
    monkeypatch.setitem(vars(suite.TASKS["small-v0"]), "deals", 10)
    assert suite.evaluate(Historian, "small-v0") == suite.evaluate(PlainHistorian, "small-v0")
    monkeypatch.setattr("pandaspin_experiments.studies.mandates.OPENING_DEALS", 1)
    batched, plain = (
        study_mandates(agent, 2, mandate="goat", edition=SHORT, workers=1)
        for agent in (Historian, PlainHistorian)
    )
    assert batched.tables == plain.tables


def test_a_barred_agent_remembers_each_decision_once():
    class Eager(Agent):
        def new_memory(self, count):
            return np.zeros(count, int)

        def decide(self, observations, masks, memory):
            memory += 1
            return np.where(masks[:, OFFER], OFFER, masks.argmax(axis=1))

    class Counted(Barred):
        barred = 0

        def decide(self, observations, masks, memory):
            before = memory.copy()
            actions = super().decide(observations, masks, memory=memory)
            assert (memory == before + 1).all()
            assert not np.isin(actions, [ACTIVATE, OFFER]).any()
            self.barred += masks[:, OFFER].sum()
            return actions

    agent = Counted(Eager(), "abilities")
    Match([agent], np.zeros((20, 2), int), deal_seeds(0, 20), episode="round").play()
    assert agent.barred > 0


def test_a_mixture_is_rated_between_its_members_and_can_be_exploited():
    mixture = Mixture({"heuristic": 0.5, "random": 0.5})
    agents = {"greedy": "greedy", "strong": "heuristic", "mixed": mixture, "weak": "random"}
    first, again = (tournament(agents, 100, alone=True, **QUICK) for _ in range(2))
    strong, mixed, weak = (first.head_to_head[name, "greedy"] for name in [*agents][1:])
    assert weak.high < mixed.mean < strong.low
    assert first.head_to_head == again.head_to_head

    remembering = Mixture({Historian(): 0.5, "random": 0.5})
    found = exploit(remembering, samples=1, deals=20, algo="selfplay-ppo", **QUICK)
    assert found.bounds["Mixture"] > 0.1


class Sloppy(Agent):
    """Passes, legal or not, when it has five legal actions."""

    def decide(self, observations, masks):
        return np.where(masks.sum(axis=1) == 5, PASS, masks.argmax(axis=1))


class SloppyAlone:
    def act(self, observation):
        mask = observation["action_mask"]
        return (PASS if mask[PASS] else None) if mask.sum() == 5 else mask.argmax()


class Resigning(Sloppy):
    batched = False

    def decide(self, observations, masks):
        (action,) = actions = super().decide(observations, masks)
        if not masks[0, action]:
            self.tallies["illegal replies"] += 2
            raise ForfeitError("no legal reply")
        return actions


@pytest.mark.parametrize("players", [2, 3])
def test_an_illegal_move_or_a_forfeit_loses_that_game_and_is_counted(players, tmp_path):
    def play(agent, on_illegal, **more):
        agents, settings = {"mine": agent, "greedy": "greedy"}, {"players": players, "alone": True}
        return tournament(agents, 8, **QUICK, on_illegal=on_illegal, **settings, **more)

    results = play(Resigning, "raise", out=tmp_path, records=True)
    records, lines = load_records(tmp_path / "games.jsonl.gz"), (tmp_path / "games.csv").read_text()
    forfeits = 0
    for record, line in zip(records, lines.splitlines()[1:], strict=True):
        game, (winner, forfeit) = Game.from_record(record), line.split(",")[-2:]
        assert (game.winner is None) == bool(forfeit) == ("forfeit" in record)
        if forfeit:
            forfeits += 1
            assert record["agents"].index("mine") == int(forfeit) == game.to_move != int(winner)
            others = np.delete(game.scores, game.to_move)
            assert game.scores[int(winner)] == others.max()
    assert 0 < forfeits < len(records)
    counts = {"forfeits": forfeits, "illegal replies": 2 * forfeits}
    assert Tournament.load(tmp_path).tallies == {"mine": counts, "greedy": {}}
    assert "illegal replies" in str(results)
    assert results.about["truncated_games"] == 0
    for agent in (Sloppy, SloppyAlone):
        lenient = play(agent, "lose")
        assert lenient.tables["tables"] == results.tables["tables"]
        assert lenient.standings["mine"]["forfeits"] == forfeits


def test_a_ready_made_agent_is_given_the_tournaments_edition():
    def play(agent):
        agents = {"mine": agent, "rival": "greedy"}
        return tournament(agents, 10, edition=Edition.random(1), **QUICK).tables["tables"]

    assert play(make("heuristic")) == play("heuristic")


def test_results_come_as_a_payoff_matrix_and_as_data_frames():
    results = tournament(["random", "best=greedy", "greedy"], 10, alone=True, **QUICK)
    payoffs, lead = results.payoff_matrix(), 2 * results.standings["best"]["win_rate"].mean - 1
    assert results.agents == ["random", "best", "greedy"]
    assert payoffs[1, 0] == pytest.approx(lead) == -payoffs[0, 1]
    assert lead > 0 == np.trace(payoffs)
    assert np.argwhere(np.isnan(payoffs)).tolist() == [[1, 2], [2, 1]]
    frame = results.to_frame().set_index("agent")
    assert frame.loc["best", "win_rate_low"] == results.standings["best"]["win_rate"].low
    assert len(results.to_frame("head_to_head")) == 4
    with pytest.raises(SettingError, match="did you mean 'standings'"):
        results.to_frame("standing")


def test_a_name_is_split_from_its_agent_unless_the_whole_is_a_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lr=0.1").mkdir()
    (tmp_path / "lr=0.1" / "bot.py").touch()
    for whole in ("greedy", "lr=0.1", "lr=0.1/bot.py:Bot(x=1)", "sb3:lr=0.2/model.zip"):
        assert named_agent(whole) == (whole, whole)
        assert named_agent(f"mine={whole}") == ("mine", whole)
    with pytest.raises(SettingError, match="expected NAME=AGENT"):
        named_agent("mine=")


def test_a_name_that_is_not_utf8_reaches_every_file(tmp_path, capfd):
    out, quick = (
        tmp_path / "caf\udce9",
        ["--deals", "2", "--episode", "round", "--workers", "1", "--records"],
    )
    assert cli.main(["tournament", "caf\udce9=greedy", "random", "--out", str(out), *quick]) == 0
    assert "caf\\udce9" in capfd.readouterr().out
    assert json.loads((out / "results.json").read_text())["about"]["agents"][0] == "caf\udce9"


def test_the_command_reports_an_agents_exception_and_a_lack_of_memory(monkeypatch, capsys):
    class Broken(Agent):
        def decide(self, observations, masks):
            return 1 / 0

    def run(command):
        monkeypatch.setattr("pandaspin_experiments.cli.tournament.main", lambda argv: command())
        return cli.main(["tournament"]), capsys.readouterr().err

    status, message = run(lambda: Broken().choose(Game(seed=0)))
    assert (status, "an agent raised ZeroDivisionError" in message) == (2, True)
    assert "not enough memory" in run(lambda: np.empty(2**60, np.int8))[1]
    with pytest.raises(ZeroDivisionError):  # our own bug
        run(lambda: 1 / 0)
