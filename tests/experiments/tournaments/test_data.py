"""A tournament's games, rounds and payoffs as data."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from open_spiel.python.egt import alpharank

from pandaspin_env import Game, SettingError, load_records
from pandaspin_experiments.tournaments import Tournament, tournament
from support.designing import some_edition

AGENTS = ["random", "greedy", "heuristic"]


def replayed(record, edition):
    """From the record's moves: each round's starter, points and activations, and its last table."""
    set_up = {key: value for key, value in record.items() if key != "result"}
    for number, round_ in enumerate(record["rounds"]):
        rounds = [*record["rounds"][:number], round_ | {"moves": []}]
        game = Game.from_record(set_up | {"rounds": rounds}, edition)
        starter, before, activations = game.to_move, game.scores, np.zeros(3)
        game.end_with_round()
        for move in round_["moves"]:
            activations[game.to_move] += move in ("activate", "offer")
            game.play(move)
        yield starter, np.subtract(game.scores, before), activations, game.view()


def test_the_rounds_are_those_of_the_records(tmp_path):
    edition = some_edition(0, start_score=0, target_score=6, hand_size=5)
    settings = {"players": 3, "edition": edition, "mandate": ["ox", "snake", "goat"], "workers": 1}
    results = tournament(AGENTS, 3, records=True, rounds=True, out=tmp_path, **settings)
    games, rounds = results.to_frame("games"), results.to_frame("rounds")
    pd.testing.assert_frame_equal(Tournament.load(tmp_path).to_frame("rounds"), rounds)
    by_game = [own for _, own in rounds.groupby(["deal", "table", "turn"])]
    records = load_records(tmp_path / "games.jsonl.gz")
    for record, game, own in zip(records, games.itertuples(), by_game, strict=True):
        mandates = [each["mandate"] for each in record["rounds"]]
        assert game.mandates.split() == list(own.mandate) == mandates
        assert (game.starter, game.mandate) == (record["starter"], mandates[0])
        assert set(own.panda) == {game.panda} == {record["panda"]}
        for (_, row), found in zip(own.iterrows(), replayed(record, edition), strict=True):
            starter, points, activations, table = found
            assert (row.starter, list(row.filter(like="agent_"))) == (starter, record["agents"])
            assert list(row.filter(like="points_")) == list(points)
            assert list(row.filter(like="activations_")) == list(activations)
            places = row.filter(like="shown_out_")
            assert list(places.isna()) == [bool(seat.hand) for seat in table.seats]
            assert sorted(places.dropna()) == list(range(1, places.count() + 1))
    assert rounds.filter(like="activations_").any(axis=None)


def test_an_unfinished_round_has_no_row_and_rounds_come_only_if_asked_for():
    cut = tournament(AGENTS[1:], 2, max_cycles=60, rounds=True, workers=1)
    assert cut.about["truncated_games"] == 4
    assert (cut.to_frame("rounds").filter(like="shown_out_") == 1).any(axis=1).all()
    plain = tournament(AGENTS[1:], 2, episode="round", workers=1)
    assert plain.to_frame("games").mandate.notna().all()
    with pytest.raises(SettingError, match="rounds=True"):
        plain.to_frame("rounds")
    with pytest.raises(SettingError, match="did you mean 'games'"):
        plain.to_frame("game")
    assert tournament(AGENTS[1:], 2, max_cycles=3, rounds=True, workers=1).to_frame("rounds").empty


def test_the_records_are_in_the_order_of_the_games_at_several_tables(tmp_path):
    quick = {"episode": "round", "records": True, "out": tmp_path, "workers": 1}
    tournament(AGENTS, 2, **quick)
    games = tournament(AGENTS, 3, **quick).to_frame("games")
    records = load_records(tmp_path / "games.jsonl.gz")
    rows = games[["seed", "agent_0", "agent_1"]].to_numpy().tolist()
    assert [[record["seed"], *record["agents"]] for record in records] == rows


@pytest.mark.parametrize("names", [("0.1", "0.10"), ("=one", "True"), ("NA", "-1")])
def test_a_name_in_the_games_is_the_agents_own(names):
    results = tournament(dict(zip(names, AGENTS, strict=False)), 2, episode="round", workers=1)
    assert set(results.to_frame("games").agent_0) == set(names)


def test_saved_results_have_their_own_games_and_no_others(tmp_path):
    first = tournament(AGENTS[1:], 2, episode="round", rounds=True, workers=1)
    second = tournament(AGENTS[:2], 2, episode="round", workers=1)
    for results in (first, second):
        results.save(tmp_path)
        assert Tournament.load(tmp_path).to_frame("games").equals(results.to_frame("games"))
    assert not (tmp_path / "rounds.csv").exists()
    assert pd.read_csv(tmp_path / "earlier/rounds.csv").equals(first.to_frame("rounds"))


def test_games_and_records_stay_with_their_own_results(tmp_path):
    def details():
        return [(tmp_path / name).read_bytes() for name in ("games.csv", "games.jsonl.gz")]

    tournament(AGENTS[1:], 2, episode="round", records=True, out=tmp_path, workers=1)
    first, before = Tournament.load(tmp_path), details()
    Tournament.load(tmp_path / "results.json").save(tmp_path)  # which has no games
    assert details() == before
    assert not (tmp_path / "earlier").exists()
    tournament(AGENTS[:2], 2, episode="round", workers=1).save(tmp_path)
    assert not (tmp_path / "games.jsonl.gz").exists()
    assert (tmp_path / "earlier/games.jsonl.gz").read_bytes() == before[1]
    first.save(tmp_path)
    assert details() == before


@pytest.mark.parametrize("players", [2, 3, 4])
def test_the_payoff_tables_are_each_seats_and_alpharank_takes_them(players):
    quick = {"players": players, "episode": "round", "workers": 1}
    results = tournament(AGENTS, 24, every_table=True, **quick)
    tables, games = results.payoff_tables(), results.to_frame("games")
    seated = games.filter(like="agent_").to_numpy()
    for choice, seat in product(product(range(3), repeat=players), range(players)):
        wins = [
            games.winner[(seated == np.roll(np.take(AGENTS, choice), turn)).all(axis=1)]
            == (seat + turn) % players
            for turn in range(players)
        ]
        share = pd.concat(wins).mean() if len(set(choice)) > 1 else 1 / players
        assert tables[seat][choice] == pytest.approx((players * share - 1) / (players - 1))
    masses = alpharank.compute(tables, alpha=1)[2].reshape(tables[0].shape)
    assert masses[(2,) * players] > 10 * masses[(0,) * players]


def test_payoffs_that_were_not_played_are_not_made_up():
    results = tournament(AGENTS, 2, players=3, episode="round", workers=1)
    with pytest.raises(SettingError, match="every_table=True"):
        results.payoff_tables()
    del results.tables["seatings"]
    with pytest.raises(SettingError, match="earlier version"):
        results.payoff_tables()
