"""move-ppo: what it reads, its lookahead, and the agent that it saves."""

import runpy
from pathlib import Path

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from pandaspin_agents import make
from pandaspin_agents.compiled.features.seat_holdings import seat_holdings
from pandaspin_agents.neural.checkpoints import Checkpoint
from pandaspin_agents.neural.move_network import rows_of
from pandaspin_agents.neural.trained import TrainedAgent
from pandaspin_env import BatchEnv, Edition, Game, SettingError, describe_moves
from pandaspin_env.constants import MOVE_SIZE, Holding, Position
from pandaspin_experiments.tournaments.matches import win_rate
from pandaspin_experiments.training import Arena, TrainOptions, train
from pandaspin_experiments.training.networks.critics import HoldingsCritic
from support.networks import random_net
from support.training import blank_curve, tiny  # noqa: F401


@pytest.fixture(scope="module")
def batch():
    games = BatchEnv(40, 3, seed=0, variant=True)
    games.reset()
    for _ in range(90):
        games.play(games.moves().counts // 2)
    return games


def scores_of(agent, game):
    return agent.checkpoint.policy(describe_moves(game.observe(game.to_move), game.edition))


def random_agent(temperature=0):
    policy, critic = random_net(ratings=True).export()[0], HoldingsCritic((16, 8))
    torch.nn.init.normal_(critic.head.weight)
    saved = Checkpoint(policy, critic.export(), "move-ppo", 0, "house-1", "none")
    return make(TrainedAgent(0, None, saved), temperature=temperature)


def logs_of(folder):
    return EventAccumulator(str(folder / "tensorboard")).Reload()


def test_the_critic_sees_each_hand_as_its_own_seat_does(batch):
    rows, players = seat_holdings(batch.state(), batch.edition)
    rows, movers = rows.reshape(40, 3, -1), batch.state()[:, Position.place("seat")].argmax(axis=1)
    assert set(players) == {3}
    assert (rows[:, 0, : Holding.nbytes] == batch.moves().context[:, : Holding.nbytes]).all()
    for steps in (1, 2):
        seen = batch.observe((movers + steps) % 3)["observation"]
        for name in ("values", "laid_values"):
            assert (rows[:, steps, Holding.place(name)] == seen[:, Position.place(name)]).all()


def test_each_game_is_rated_and_valued_by_its_own_edition():
    editions = [Edition.random(seed) for seed in range(3)]
    games = BatchEnv(9, 2, seed=0, editions=editions)
    games.reset()
    for _ in range(12):
        step = games.play(games.moves().counts // 2)
    parts = list(zip(np.split(step.observation, 3), editions, strict=True))
    alone = [rows_of(describe_moves(*part), ratings=True) for part in parts]
    together = rows_of(games.moves(), ratings=True)
    assert np.array_equal(together, np.vstack(alone))
    parts = zip(np.split(games.state(), 3), editions, strict=True)
    alone = [seat_holdings(*part)[0] for part in parts]
    assert np.array_equal(seat_holdings(games.state(), games.editions)[0], np.vstack(alone))


def test_an_arena_shares_its_games_among_the_entries_of_editions():
    arena = Arena(TrainOptions(games=32, editions=("House", "random:5-6")), [make("greedy")], 0)
    sizes = {edition.name: games.stop - games.start for games, edition in arena.editions}
    assert sizes == {"house-1": 16, "random-5": 8, "random-6": 8}


@pytest.mark.parametrize(
    "options",
    [{"editions": (entry,)} for entry in ("random", "random:9-3", "mine.toml", "random:-1")]
    + [{"editions": "house"}, {"editions": ("house",), "critic": "seats"}],
)
def test_bad_editions_are_named(options):
    with pytest.raises(SettingError, match="editions"):
        TrainOptions(**options).check()


def test_the_best_rating_is_of_the_heuristics_own_action():
    games = BatchEnv(200, 3, seed=0)
    games.reset()
    for _ in range(60):
        step = games.step(games.sample())
    moves, own = games.moves(), make("heuristic").act(step._asdict())
    worths = np.split(rows_of(moves, True)[:, MOVE_SIZE], moves.starts[1:])
    for firsts, worth, action in zip(
        np.split(moves.actions[:, 0], moves.starts[1:]), worths, own, strict=True
    ):
        assert worth[firsts == action].max() == worth.max()
    assert sum(len(set(worth)) > 1 for worth in worths) > 150


@pytest.mark.parametrize(
    ("options", "looks"),
    [
        ({}, True),
        ({"lookahead": 0}, False),
        ({"opponents": ("greedy",)}, False),
        ({"task": "pocket-small-v0"}, False),
    ],
)
def test_it_looks_ahead_only_in_self_play_of_the_full_game(options, looks, tmp_path):
    train(tiny(tmp_path, algo="move-ppo", **options))
    assert ("train/lookahead_loss" in logs_of(tmp_path).Tags()["scalars"]) == looks


def test_the_length_of_its_games_is_logged(tmp_path):
    def length(episode):
        sizes = {"games": 16, "steps": 400, "samples": 6400, "minibatch": 6400}
        train(tiny(tmp_path / episode, algo="move-ppo", episode=episode, **sizes))
        return logs_of(tmp_path / episode).Scalars("train/game_length")[-1].value

    assert 10 < length("round") < 50 < length("game") < 400


def test_widening_keeps_the_best_moves_and_the_values(batch):
    widened = runpy.run_path(Path(__file__).parents[3] / "experiments/reproduce/widen.py")[
        "widened"
    ]
    narrow, positions = random_agent().checkpoint, batch.state()
    wide = widened(narrow, (24, 20))
    assert wide.policy.hidden == (24, 20)
    before, after = (each.policy(batch.moves()) for each in (narrow, wide))
    assert np.corrcoef(before, after)[0, 1] > 0.99999
    before, after = (
        each.critic.values(positions, np.zeros(40, int), batch.edition) for each in (narrow, wide)
    )
    assert after == pytest.approx(before, abs=0.01)


def test_through_the_actions_it_makes_its_best_whole_move():
    agent, game = random_agent(), Game(3, seed=0, variant=True)
    while game.round == 1:
        scores = scores_of(agent, game)
        move = agent.choose(game)
        assert scores[game.legal_moves().index(move)] == pytest.approx(scores.max(), abs=1e-4)
        game.play(move)


@pytest.mark.parametrize("temperature", [0.5, 1, 3])
def test_a_temperature_applies_to_whole_moves(temperature):
    agent, game = random_agent(temperature), Game(2, seed=3)
    odds = np.exp(scores_of(agent, game) / temperature)
    for move, wanted in zip(game.legal_moves(), odds / odds.sum(), strict=True):
        later, chance = game.copy(), 1.0
        for action in game.actions(move):
            chance *= agent.probabilities(later.observe(later.to_move)).ravel()[action]
            later.apply(action)
        assert chance == pytest.approx(wanted, rel=1e-3)


@pytest.mark.filterwarnings("error")
def test_it_reads_other_cards_with_no_warning():
    agent, game = random_agent(), Game(2, seed=0, edition=Edition.random(1))
    while game.round == 1:
        game.play(agent.choose(game))
    assert -5 < agent.assess(game.observe(game.to_move)).value < 5


def test_lookahead_teaches_it_to_beat_random_and_another_can_start_from_it(tmp_path):
    sizes = {
        "games": 256,
        "steps": 16,
        "minibatch": 512,
        "hidden": (64, 16),
        "episode": "round",
        "ratings": False,
    }
    first = train(tiny(tmp_path / "first", algo="move-ppo", samples=40_000, **sizes))
    second = train(
        tiny(
            tmp_path / "second",
            algo="move-ppo",
            start_from=str(first),
            learning_rate=1e-6,
            ratings=False,
        )
    )
    for agent in map(make, (first, second)):
        assert win_rate(agent, make("random", 0), 200, 0, players=2, episode="round").low > 0.65
    assert make(second).checkpoint.critic.own[0].weight == pytest.approx(
        make(first).checkpoint.critic.own[0].weight, abs=1e-3
    )


def test_it_does_not_start_from_a_network_over_actions(tmp_path):
    with pytest.raises(SettingError, match="starts from a 'move-scorer'"):
        train(tiny(tmp_path / "run", algo="move-ppo", start_from="ppo"))
    assert not (tmp_path / "run").exists()
