"""move-ppo: its sparse layers, its returns, and the agent that it saves."""

import runpy
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from pandaspin_agents import CheckpointError, make
from pandaspin_agents.compiled.features.seat_holdings import seat_holdings
from pandaspin_agents.neural.checkpoints import Checkpoint
from pandaspin_agents.neural.move_network import rows_of
from pandaspin_agents.neural.trained import TrainedAgent
from pandaspin_env import BatchEnv, Edition, Game, SettingError, describe_moves
from pandaspin_env.constants import MOVE_SIZE, OBSERVATION_SIZE, Holding, Position
from pandaspin_experiments.tournaments.matches import win_rate
from pandaspin_experiments.training import Arena, TrainOptions, train
from pandaspin_experiments.training.algorithms import move_ppo
from pandaspin_experiments.training.algorithms.move_ppo import ActorCritic
from pandaspin_experiments.training.networks import tiled
from pandaspin_experiments.training.networks.distributions import RaggedCategorical
from pandaspin_experiments.training.networks.models import linears_of
from pandaspin_experiments.training.networks.ragged import Ragged
from support.training import blank_curve, tiny  # noqa: F401


@pytest.fixture(scope="module")
def batch():
    games = BatchEnv(40, 3, seed=0, variant=True)
    games.reset()
    for _ in range(90):
        games.play(games.moves().counts // 2)
    return games


def rows_now(batch):
    return rows_of(batch.moves(), batch.state()[:, :OBSERVATION_SIZE], batch.edition, ratings=True)


def scores_of(agent, game):
    seen = game.observe(game.to_move)["observation"][None]
    return agent.checkpoint.policy(describe_moves(seen), seen, game.edition)


def random_model(hidden):
    torch.manual_seed(0)
    model = ActorCritic(hidden, ratings=True)
    for head in (model.policy.head, model.critic.head):
        torch.nn.init.normal_(head.weight)
    return model


def random_agent(temperature=0):
    model = random_model((16, 8))
    networks = model.policy.export(), model.critic.export()
    agent = TrainedAgent(0, None, Checkpoint(*networks, "move-ppo", 0, "house-1", "none"))
    agent.temperature = temperature
    return agent


@pytest.mark.parametrize("hidden", [(8,), (64, 64), (72, 8, 130)])
def test_the_sparse_layers_have_the_outputs_and_gradients_of_dense_ones(batch, hidden):
    layers, moves = random_model(hidden).policy.move, batch.moves()
    rows, hands = torch.tensor(rows_now(batch)), torch.tensor(moves.context[:, : Holding.nbytes])
    starts, noise = torch.randn(40, hidden[0], requires_grad=True), torch.randn(len(rows), 1)
    groups, results, margins = (torch.tensor(moves.counts), hands, starts), [], []
    for relu in layers.layers[1::2]:
        relu.register_forward_pre_hook(lambda _, sums: margins.append(sums[0].abs().amin(1)))
    layers.densely(rows, groups)
    # Rounding the weights may turn a unit on or off, so rows with one near zero get no gradient.
    noise[torch.stack(margins).amin(0) < 0.002] = 0
    assert noise.count_nonzero() > 20
    for way in (layers, layers.densely):
        scores = way(rows, groups)
        inputs = [starts, *layers.parameters()]
        results.append([scores, *torch.autograd.grad((scores * noise).sum(), inputs)])
    for sparse, dense in zip(*results, strict=True):
        assert (sparse - dense).abs().max() < 0.001 * dense.abs().max()


def test_the_tiled_layers_have_nearly_the_outputs_and_gradients_of_sparse_ones(batch, monkeypatch):
    moves, results = batch.moves(), []
    legal = Ragged(*map(torch.tensor, (rows_now(batch), moves.counts)))
    seats = Ragged(*map(torch.tensor, seat_holdings(batch.state(), batch.edition)))
    monkeypatch.setattr(tiled, "CHUNK", 100)
    for tiles in (False, True):
        monkeypatch.setattr(tiled, "suits", lambda _, tiles=tiles: tiles)
        model = random_model((64, 32, 32))
        outputs = []
        for fitting in (False, True):
            with torch.set_grad_enabled(fitting):
                outputs += [model.policy(torch.tensor(moves.context), legal), model.critic(seats)]
        loss = sum(output.square().mean() for output in outputs[2:])
        weights = [layer.weight for layer in linears_of(model)]
        results.append([*outputs, *torch.autograd.grad(loss, weights)])
    assert not torch.equal(results[0][0], results[1][0])
    for exact, rounded in zip(*results, strict=True):
        assert (exact - rounded).norm() < 0.1 * exact.norm()


def test_the_sparse_layers_follow_a_change_of_their_weights(batch):
    layers, rows = random_model((8,)).policy.move, torch.tensor(rows_now(batch))
    with torch.no_grad():
        before = layers(rows)
        layers.linears[-1].bias += 1
        torch.testing.assert_close(layers(rows), before + 1)


def test_the_saved_networks_compute_what_the_trained_ones_do(batch, tmp_path):
    model, moves, positions = random_model((64, 8)), batch.moves(), batch.state()
    networks = model.policy.export(), model.critic.export()
    (tmp_path / "agent.safetensors").write_bytes(
        Checkpoint(*networks, "move-ppo", 0, "", "").to_bytes()
    )
    saved, legal = Checkpoint.load(tmp_path), (rows_now(batch), moves.counts)
    with torch.no_grad():
        scores = model.policy(torch.tensor(moves.context), Ragged(*map(torch.tensor, legal)))
        values = model.critic(Ragged(*map(torch.tensor, seat_holdings(positions, batch.edition))))
    assert saved.policy(moves, positions[:, :OBSERVATION_SIZE], batch.edition) == pytest.approx(
        scores.numpy(), abs=1e-3
    )
    found = saved.critic.values(positions, np.ones(40, int), batch.edition)
    assert found == pytest.approx(values[:, 1].numpy(), abs=1e-3)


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
    alone = [rows_of(describe_moves(*part), *part, ratings=True) for part in parts]
    together = rows_of(games.moves(), step.observation, games.editions, ratings=True)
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
    worths = np.split(rows_now(games)[:, MOVE_SIZE], moves.starts[1:])
    for firsts, worth, action in zip(
        np.split(moves.actions[:, 0], moves.starts[1:]), worths, own, strict=True
    ):
        assert worth[firsts == action].max() == worth.max()
    assert sum(len(set(worth)) > 1 for worth in worths) > 150


def test_ragged_rows_are_picked_by_sample():
    picked = Ragged(torch.arange(6), torch.tensor([1, 3, 2])).of(torch.tensor([2, 0, 2]))
    assert (picked.rows.tolist(), picked.counts.tolist()) == ([4, 5, 0, 4, 5], [2, 1, 2])


def test_several_draws_are_distinct_and_favour_the_likely():
    groups = torch.tensor([0, 0, 2, 2, 2, 2]) + 3 * torch.arange(500)[:, None]
    scores = torch.tensor([9.0, 0, 0, 0, 3, 3]).repeat(500)
    drawn = RaggedCategorical(scores, groups.ravel(), 1500).several(2, torch.Generator())
    drawn = drawn.view(500, 6).float()
    assert (drawn[:, :2] == 1).all()
    assert (drawn[:, 2:].sum(1) == 2).all()
    assert 0.85 < drawn[:, 4:].mean() < 0.99


@pytest.mark.parametrize(
    ("options", "taught"),
    [({}, True), ({"lookahead": 0}, False), ({"opponents": ("greedy",)}, False)],
)
def test_it_looks_ahead_only_in_self_play(options, taught, tmp_path, monkeypatch):
    loss = Mock(wraps=move_ppo.lesson_loss)
    monkeypatch.setattr(move_ppo, "lesson_loss", loss)
    train(tiny(tmp_path / "run", algo="move-ppo", **options))
    assert loss.called == taught


def test_the_length_of_its_games_is_logged(tmp_path):
    def length(episode):
        sizes = {"games": 16, "steps": 400, "samples": 6400, "minibatch": 6400}
        train(tiny(tmp_path / episode, algo="move-ppo", episode=episode, **sizes))
        logs = EventAccumulator(str(tmp_path / episode / "tensorboard")).Reload()
        return logs.Scalars("train/game_length")[-1].value

    assert 10 < length("round") < 50 < length("game") < 400


def test_lookahead_alone_teaches_it_to_beat_random(tmp_path, monkeypatch):
    monkeypatch.setattr(move_ppo, "policy_loss", lambda *_: torch.zeros(()))
    sizes = {"games": 256, "steps": 16, "minibatch": 512, "hidden": (64, 16), "samples": 40_000}
    run = tiny(
        tmp_path / "run", algo="move-ppo", episode="round", ratings=False, lookahead=1, **sizes
    )
    agent = make(train(run))
    assert win_rate(agent, make("random", 0), 200, 0, players=2, episode="round").low > 0.65


def test_widening_keeps_the_best_moves_and_the_values(batch):
    widened = runpy.run_path(Path(__file__).parents[2] / "results/widen.py")["widened"]
    narrow, positions = random_agent().checkpoint, batch.state()
    wide, seen = widened(narrow, (24, 20)), positions[:, :OBSERVATION_SIZE]
    assert wide.policy.hidden == (24, 20)
    before, after = (each.policy(batch.moves(), seen, batch.edition) for each in (narrow, wide))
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


def test_a_short_run_learns_to_beat_random_and_another_can_start_from_it(tmp_path):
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
    with pytest.raises(CheckpointError, match="starts from a 'move-scorer'"):
        train(tiny(tmp_path / "run", algo="move-ppo", start_from="ppo"))
    assert not (tmp_path / "run").exists()
