"""The algorithms themselves."""

import csv
from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from pandaspin_agents import make
from pandaspin_agents.compiled.seat_features import seat_rows
from pandaspin_agents.neural.checkpoints import Checkpoint
from pandaspin_env import BatchEnv, Edition, Game, load_records
from pandaspin_env.engine.encoding.observation import OBSERVATION_SIZE
from pandaspin_experiments.training import TrainOptions, train
from pandaspin_experiments.training.algorithms import dmc, selfplay_ppo
from pandaspin_experiments.training.arena import Arena
from pandaspin_experiments.training.networks.distributions import MaskedCategorical
from pandaspin_experiments.training.networks.export import to_numpy
from pandaspin_experiments.training.networks.muon import orthogonal
from pandaspin_experiments.training.run import Run

TINY = TrainOptions(
    hidden=(16,), games=16, steps=8, samples=512, evaluate=(), evaluations=1, threads=1, quiet=True
)
every_algo = pytest.mark.parametrize("algo", ["maskable-ppo", "selfplay-ppo", "dmc"])
every_critic = pytest.mark.parametrize("critic", ["observation", "state", "seats"])


def some_step(players=3):
    batch = BatchEnv(40, players, seed=0, variant=True)
    batch.reset()
    for _ in range(25):
        step = batch.step(batch.sample())
    return step, batch.state()


@every_algo
def test_it_learns_to_beat_random_and_shows_it(algo, tmp_path):
    options = TrainOptions(
        algo=algo,
        opponents=("random",),
        episode="round",
        hidden=(32,),
        games=128,
        steps=16,
        minibatch=256,
        learning_rate=0.004,
        samples=40_000,
        evaluate=("random",),
        evaluations=2,
        threads=1,
        quiet=True,
        out=tmp_path,
    )
    assert make(train(options)).checkpoint.algo == algo
    with (tmp_path / "progress.csv").open() as file:
        first, _, last = csv.DictReader(file)
    assert float(last["random_low"]) > max(0.75, float(first["random_high"]))
    logs = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    assert logs.Scalars("win_rate/random")[-1].value == pytest.approx(float(last["random"]))
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")
    (record,) = load_records(tmp_path / "sample-game.json")
    assert Game.from_record(record).round >= 1


@every_algo
def test_the_seed_alone_decides_the_agent(algo, tmp_path):
    options = replace(TINY, algo=algo, opponents=("self", "random"), episode="round", samples=1024)
    one, again, other = (
        train(replace(options, seed=seed, out=tmp_path / str(run))).read_bytes()
        for run, seed in enumerate([0, 0, 1])
    )
    assert one == again != other


@every_algo
def test_it_can_start_from_the_shipped_weights(algo, tmp_path):
    options = replace(TINY, algo=algo, start_from="ppo", samples=1, learning_rate=1e-9)
    seen = some_step()[0]._asdict()
    assert (make(train(replace(options, out=tmp_path))).act(seen) == make("ppo").act(seen)).all()


@every_critic
def test_a_run_keeps_the_critic_that_it_starts_or_resumes_from(critic, tmp_path):
    options = replace(TINY, algo="selfplay-ppo")
    first = train(replace(options, critic=critic, out=tmp_path / "first"))
    second = replace(options, start_from=str(first), learning_rate=1e-9, out=tmp_path / "second")
    train(second)
    resumed = train(replace(second, resume=True, samples=2 * TINY.samples))
    before, after = (load_file(file) for file in (first, resumed))
    assert before.keys() == after.keys()
    assert all(np.allclose(before[name], after[name], atol=1e-5) for name in before)


@every_critic
def test_the_checkpoint_computes_what_the_model_did(critic, tmp_path):
    with Run(replace(TINY, critic=critic, out=tmp_path)) as run, run.seeded():
        model = selfplay_ppo.ActorCritic(run)
        for weight in model.parameters():
            torch.nn.init.normal_(weight, std=0.2)
    saved = Checkpoint(to_numpy(model.policy), model.critic.export(), "", 0, "", "")
    (tmp_path / "agent.safetensors").write_bytes(saved.to_bytes())
    loaded, (step, positions) = Checkpoint.load(tmp_path), some_step()
    with torch.no_grad():
        scores = model.policy(model.inputs(torch.tensor(step.observation)))
        values = model.critic(torch.tensor(positions))[:, 1]
    assert np.allclose(loaded.policy(step.observation), scores, atol=1e-4)
    if critic == "seats":
        assert np.allclose(loaded.critic.values(positions, 1, Edition.house()), values, atol=1e-4)
    else:
        assert np.allclose(loaded.critic(positions)[:, 1], values, atol=1e-4)

    blind = positions * (np.arange(positions.shape[1]) < OBSERVATION_SIZE)
    (scores, values), (blind_scores, blind_values) = (
        model(torch.tensor(p)) for p in (positions, blind)
    )
    assert torch.equal(scores, blind_scores)
    assert torch.equal(values, blind_values) == (critic == "observation")


def test_a_seat_has_a_row_of_its_own_for_the_critic():
    rows, players = seat_rows(some_step(players=4)[1], Edition.house().packed)
    assert players.tolist() == [4] * 40
    assert len(np.unique(rows[:4], axis=0)) == 4


def test_dmc_waits_for_the_end_of_an_episode():
    def step(seat, rewards, ended):
        zero = torch.zeros(1, dtype=torch.long)
        samples = dmc.Samples(zero, zero, zero, torch.tensor([seat]), torch.zeros(1))
        return samples, torch.tensor([[*rewards, 0, 0, 0]]), torch.tensor([ended])

    waiting, whole = dmc.credit([], [step(0, [0.5, -0.5], False)])
    assert not whole.any()
    samples, whole = dmc.credit(
        [waiting], [step(1, [-1.0, 1.0], True), step(0, [9.0, -9.0], False)]
    )
    assert samples.only(whole).seats.tolist() == [1, 0]
    assert samples.only(whole).returns.tolist() == [1, -0.5]


@pytest.mark.parametrize("opponent", [None, "greedy"])
def test_an_arena_pays_each_game_to_one_winner(opponent):
    options = replace(TINY, algo="dmc", mixed=True, games=40, episode="round")
    arena, agent, finished = Arena(options, [opponent and make(opponent)], 0), make("random", 0), 0
    assert set(arena.players) == {2, 3, 4, 5}
    for _ in range(150):
        positions, masks, seats = arena.look()
        assert opponent is None or not seats.any()
        actions = agent.act({"observation": positions[:, :OBSERVATION_SIZE], "action_mask": masks})
        rewards, ended = arena.play(actions, points=0)
        assert np.allclose(rewards.sum(axis=1), 0, atol=1e-6)
        assert np.allclose(rewards.max(axis=1), ended)
        finished += ended.sum()
    assert finished > 20


def test_choices_are_a_categorical_over_the_legal_actions():
    generator = torch.Generator().manual_seed(0)
    masks = torch.tensor(some_step()[0].action_mask)
    scores = torch.randn(masks.shape, generator=generator)
    choices = MaskedCategorical(scores, masks)
    reference = torch.distributions.Categorical(logits=scores.masked_fill(masks == 0, -1e9))
    drawn = torch.stack([choices.sample(generator) for _ in range(1000)])
    assert torch.allclose(choices.log_prob(drawn[0]), reference.log_prob(drawn[0]), atol=1e-5)
    assert torch.allclose(choices.entropy(), reference.entropy(), atol=1e-5)
    assert torch.equal(choices.best(), reference.mode)
    shares = torch.nn.functional.one_hot(drawn, masks.shape[1]).float().mean(0)
    assert torch.allclose(shares, reference.probs, atol=0.07)


def test_muon_evens_out_the_singular_values():
    matrix = torch.randn(40, 20, generator=torch.Generator().manual_seed(0)) * torch.arange(1, 21)
    singular = torch.linalg.svdvals(orthogonal(matrix).float())
    assert 0.5 < singular.min() < singular.max() < 1.3
