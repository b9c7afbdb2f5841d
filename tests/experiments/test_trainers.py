"""The algorithms themselves."""

import csv
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from pandaspin_agents import CheckpointError, make
from pandaspin_agents.compiled.features.seat_features import SeatRow, seat_rows
from pandaspin_agents.neural.checkpoints import Checkpoint
from pandaspin_env import BatchEnv, Edition, Game, load_records
from pandaspin_env.constants import OBSERVATION_SIZE, VALUE_NAMES
from pandaspin_env.formats.names import CARD_NAMES
from pandaspin_experiments.training import TrainOptions, train
from pandaspin_experiments.training.algorithms import dmc, selfplay_ppo
from pandaspin_experiments.training.networks.distributions import MaskedCategorical
from pandaspin_experiments.training.networks.export import to_numpy
from pandaspin_experiments.training.networks.muon import orthogonal
from pandaspin_experiments.training.run import Run
from support.training import blank_curve, drawn, every_algo  # noqa: F401

TINY = TrainOptions(
    hidden=(16,), games=16, steps=8, samples=512, evaluate=(), evaluations=1, threads=1, quiet=True
)
every_critic = pytest.mark.parametrize("critic", ["observation", "state", "seats"])


def some_step(players=3):
    batch = BatchEnv(40, players, seed=0, variant=True)
    batch.reset()
    for _ in range(25):
        step = batch.step(batch.sample())
    return step, batch.state()


@every_algo
def test_it_learns_to_beat_random_and_shows_it(algo, tmp_path, drawn):  # noqa: F811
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
        ratings=False,  # with them, move-ppo beats random before it has learned anything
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
    assert drawn[-1].axes[0].lines[0].get_ydata()[-1] == float(last["random"])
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


@pytest.mark.filterwarnings("ignore:the checkpoint's critic")
@pytest.mark.parametrize("algo", ["maskable-ppo", "selfplay-ppo", "dmc"])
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


@pytest.mark.filterwarnings("error:the checkpoint's critic")
@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("maskable-ppo", "maskable-ppo"),
        ("maskable-ppo", "selfplay-ppo"),
        ("selfplay-ppo", "maskable-ppo"),
    ],
)
def test_the_two_ppos_take_each_others_critic(first, second, tmp_path):
    options = replace(TINY, samples=128, algo=first, critic="observation", out=tmp_path / "first")
    start = train(options)
    options = replace(options, algo=second, critic=None, seed=1, learning_rate=1e-9)
    end = train(replace(options, start_from=str(start), out=tmp_path / "second"))
    before, after = (Checkpoint.load(file).critic(some_step()[1]) for file in (start, end))
    assert before[:, 0].std() > 1e-4
    assert np.allclose(before[:, 0], after[:, 0], rtol=0, atol=1e-6)


def test_a_critic_that_cannot_be_taken_is_warned_of_and_other_inputs_are_refused(tmp_path):
    with pytest.warns(UserWarning, match="critic is of another kind"):
        train(replace(TINY, start_from="ppo", samples=1, out=tmp_path / "first"))
    start = Checkpoint.load(tmp_path / "first")
    start.policy.ramps.start[0] += 1
    (tmp_path / "agent.safetensors").write_bytes(start.to_bytes())
    with pytest.raises(CheckpointError, match="other inputs"):
        train(replace(TINY, start_from=str(tmp_path), out=tmp_path / "second"))
    assert not (tmp_path / "second").exists()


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


def test_the_critics_row_for_a_seat_holds_that_seats_cards():
    def by_value(cards):
        words = [word for card in cards for word in card.blue_side.split()]
        return [words.count(value) for value in VALUE_NAMES]

    game, agent, met = Game(4, seed=0), make("random", 0), Counter()
    while min(met[kind] for kind in ("white", "blue", "returning")) < 30:
        rows, (players,) = seat_rows(game.state()[None], game.edition.packed)
        assert players == len(rows) == 4
        for steps, row in enumerate(rows.view(SeatRow.dtype)[:, 0]):
            seat = (game.to_move + steps) % players
            own = game.view(seat).seats[seat]
            white = {card.name for card in own.hand if not card.blue}
            blue = [card for card in own.hand if card.blue]
            returning = [] if any(card.blue for card in own.laid) else own.laid
            assert {CARD_NAMES[card] for card in np.flatnonzero(row["white"])} == white
            assert row["blue"].tolist() == by_value(blue)
            assert row["returning"].tolist() == by_value(returning)
            met.update(white=bool(white), blue=bool(blue), returning=bool(returning))
        game.play(agent.choose(game))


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


def test_the_distribution_is_a_categorical_over_the_legal_actions():
    generator = torch.Generator().manual_seed(0)
    masks = torch.tensor(some_step()[0].action_mask)
    scores = torch.randn(masks.shape, generator=generator)
    choices = MaskedCategorical(scores, masks)
    reference = torch.distributions.Categorical(logits=scores.masked_fill(masks == 0, -1e9))
    actions = torch.stack([choices.sample(generator) for _ in range(1000)])
    assert torch.allclose(choices.log_prob(actions[0]), reference.log_prob(actions[0]), atol=1e-5)
    assert torch.allclose(choices.entropy(), reference.entropy(), atol=1e-5)
    assert torch.equal(choices.best(), reference.mode)
    shares = torch.nn.functional.one_hot(actions, masks.shape[1]).float().mean(0)
    assert torch.allclose(shares, reference.probs, atol=0.07)


def test_muon_evens_out_the_singular_values():
    matrix = torch.randn(40, 20, generator=torch.Generator().manual_seed(0)) * torch.arange(1, 21)
    singular = torch.linalg.svdvals(orthogonal(matrix).float())
    assert 0.5 < singular.min() < singular.max() < 1.3
