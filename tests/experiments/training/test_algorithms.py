"""The algorithms themselves."""

import csv
import gc
import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file
from sb3_contrib import MaskablePPO
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from pandaspin_agents import CheckpointError, make
from pandaspin_agents.compiled.features.seat_features import SeatRow, seat_rows
from pandaspin_agents.neural.checkpoints import Checkpoint
from pandaspin_agents.sb3 import MovePolicy
from pandaspin_env import Edition, Game, load_records
from pandaspin_env.constants import OBSERVATION_SIZE, VALUE_NAMES
from pandaspin_env.envs.sb3 import PandaSpinVecEnv
from pandaspin_env.formats.names import CARD_NAMES
from pandaspin_experiments.training import Arena, Buffer, Learner, Samples, TrainOptions, train
from pandaspin_experiments.training.algorithm import ALGORITHMS
from pandaspin_experiments.training.algorithms import dmc
from pandaspin_experiments.training.run import Run
from support.networks import some_games
from support.training import LEARNERS, blank_curve, drawn, every_learner, tiny  # noqa: F401

TINY = TrainOptions(
    games=16, steps=8, samples=512, evaluate=(), evaluations=1, threads=1, quiet=True
)
every_critic = pytest.mark.parametrize("critic", ["observation", "state", "seats", "holdings"])


def global_states():
    numpys = np.random.get_state()[1].tolist()  # noqa: NPY002
    return random.getstate(), numpys, torch.get_rng_state().tolist()


def some_step():
    batch, step = some_games()
    return step, batch.state()


@every_learner
def test_it_learns_to_beat_random_and_shows_it(algo, network, tmp_path, drawn):  # noqa: F811
    options = TrainOptions(
        algo=algo,
        network=network,
        opponents=("random",),
        episode="round",
        hidden=(32,),
        games=128,
        steps=16,
        minibatch=256,
        learning_rate=0.004,
        samples=80_000 if algo == "dmc" else 40_000,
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


@pytest.mark.parametrize(
    ("algo", "network"),
    [*LEARNERS, ("mmd", "moves"), ("rnad", "actions"), ("nfsp", "actions"), ("psro", "actions")],
)
def test_the_seed_alone_decides_the_agent_and_no_global_generator_moves(algo, network, tmp_path):
    opponents = ("self",) if algo == "psro" else ("self", "random")
    options = {"algo": algo, "network": network, "opponents": opponents, "samples": 768}
    before = global_states()
    one, again, other = (
        train(tiny(tmp_path / str(run), seed=seed, episode="round", **options)).read_bytes()
        for run, seed in enumerate([0, 0, 1])
    )
    assert one == again != other
    assert before == global_states()


@pytest.mark.filterwarnings("ignore:the checkpoint's critic")
@pytest.mark.parametrize("algo", ["maskable-ppo", "selfplay-ppo"])
@pytest.mark.parametrize("start", ["ppo", "master"])
def test_it_can_start_from_the_shipped_weights(algo, start, tmp_path):
    options = replace(TINY, algo=algo, start_from=start, samples=1, learning_rate=1e-9)
    seen = some_step()[0]._asdict()
    assert (make(train(replace(options, out=tmp_path))).act(seen) == make(start).act(seen)).all()


@every_critic
def test_a_run_keeps_the_critic_that_it_starts_or_resumes_from(critic, tmp_path):
    options = replace(TINY, algo="selfplay-ppo")
    first = train(replace(options, critic=critic, hidden=(16,), out=tmp_path / "first"))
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
    critic = "observation" if first == "selfplay-ppo" else None
    options = tiny(tmp_path / "first", samples=128, algo=first, network="actions", critic=critic)
    start = train(options)
    options = replace(options, algo=second, critic=None, network=None, seed=1, learning_rate=1e-9)
    end = train(replace(options, start_from=str(start), out=tmp_path / "second"))
    before, after = (Checkpoint.load(file).critic(some_step()[1]) for file in (start, end))
    assert before[:, 0].std() > 1e-4
    assert np.allclose(before[:, 0], after[:, 0], rtol=0, atol=1e-6)


def test_a_critic_that_cannot_be_taken_is_warned_of_and_other_inputs_are_refused(tmp_path):
    with pytest.warns(UserWarning, match="critic is of another kind"):
        train(
            replace(TINY, algo="maskable-ppo", start_from="ppo", samples=1, out=tmp_path / "first")
        )
    start = Checkpoint.load(tmp_path / "first")
    start.policy.ramps.start[0] += 1
    (tmp_path / "agent.safetensors").write_bytes(start.to_bytes())
    with pytest.raises(CheckpointError, match="other inputs"):
        train(replace(TINY, start_from=str(tmp_path), out=tmp_path / "second"))
    assert not (tmp_path / "second").exists()


@every_critic
def test_the_checkpoint_computes_what_the_learner_did(critic, tmp_path):
    network = "moves" if critic == "holdings" else "actions"
    with Run(tiny(tmp_path, critic=critic, network=network)) as run, run.seeded():
        learner = Learner(run).requires_grad_(False)
        for weight in learner.parameters():
            torch.nn.init.normal_(weight, std=0.2)
    Checkpoint(*learner.export(), "", 0, "", "").save(tmp_path / "agent.safetensors")
    loaded, (batch, step) = Checkpoint.load(tmp_path), some_games()
    if network == "moves":
        choices, scores = learner.actor.choices(batch.moves()), loaded.policy(batch.moves())
    else:
        choices = learner.actor.choices(step._asdict())
        scores = loaded.policy(step.observation)[step.action_mask != 0]
    # A processor that has bfloat16 computes the dense layers in it.
    assert learner.actor.scores(choices).numpy() == pytest.approx(scores, abs=0.05)

    positions = batch.state()
    blind = positions * (np.arange(positions.shape[1]) < OBSERVATION_SIZE)
    values, blind_values = (
        learner.critic(learner.critic.read(each, batch.editions)) for each in (positions, blind)
    )
    saved = loaded.critic.values(positions, np.ones(40, int), Edition.house())
    assert values[:, 1].numpy() == pytest.approx(saved, abs=0.02 * max(1, abs(saved).max().item()))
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


@pytest.mark.parametrize("algo", ALGORITHMS)
def test_a_run_leaves_nothing_large_to_the_garbage_collector(algo, tmp_path):
    def held():
        return sum(type(each) in (Run, Arena, Buffer, Learner) for each in gc.get_objects())

    train(tiny(tmp_path / "first", algo=algo, samples=1))  # a late import may hold its callers
    gc.collect()
    gc.disable()
    try:
        before = held()
        train(tiny(tmp_path / "second", algo=algo, samples=5 * 128))
        assert held() == before
    finally:
        gc.enable()


def test_dmc_waits_for_the_end_of_a_return():
    def step(seat, rewards, ended):
        samples = Samples(
            games=torch.tensor([0]), seats=torch.tensor([seat]), returns=torch.zeros(1)
        )
        return samples, torch.tensor([[*rewards, 0, 0, 0]]), torch.tensor([ended])

    waiting = dmc.credit([], [step(0, [0.5, -0.5], False)])
    assert not waiting.whole.any()
    samples = dmc.credit([waiting], [step(1, [-1.0, 1.0], True), step(0, [9.0, -9.0], False)])
    assert samples[samples.whole].seats.tolist() == [1, 0]
    assert samples[samples.whole].returns.tolist() == [1, -0.5]


@pytest.mark.parametrize(("horizon", "learns"), [("round", True), ("game", False)])
def test_dmcs_returns_end_with_the_round(horizon, learns, tmp_path):
    """In so few decisions, some rounds end and no game does."""
    agent = make(train(tiny(tmp_path, algo=f"dmc(horizon='{horizon}')", samples=16 * 48)))
    assert agent.checkpoint.policy.move[-1].weight.any() == learns
    assert agent.checkpoint.kind == "action-values"


@pytest.mark.parametrize(
    "options",
    [{}, {"network": "actions"}, {"editions": ("random:0-3",), "mixed": True, "ratings": True}],
)
def test_maskable_ppo_leaves_a_plain_model_that_plays_the_same_and_trains_on(options, tmp_path):
    file = train(tiny(tmp_path, algo="maskable-ppo", opponents=("self",), minibatch=32, **options))
    model = MaskablePPO.load(tmp_path / "model.zip", PandaSpinVecEnv(16, players=2))
    assert (type(model.policy) is MovePolicy) == ("network" not in options)
    seen = {name: some_step()[0]._asdict()[name] for name in model.observation_space}
    own = model.predict(seen, deterministic=True, action_masks=seen["action_mask"])[0]
    assert np.array_equal(own, make(file).act(seen))
    assert model.learn(128, reset_num_timesteps=False).num_timesteps == 256 + 128
    assert (tmp_path / "model.zip").stat().st_size < 1e6  # so the run is not pickled into it
