"""MMD, R-NaD, NFSP and PSRO, and the parts that they are made of."""

import ast
import shutil
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from pandaspin_agents import make
from pandaspin_agents.neural.checkpoints import Checkpoint, architecture_of
from pandaspin_agents.nn import Categorical, Choices
from pandaspin_env import SettingError
from pandaspin_experiments.exact import SmallGame
from pandaspin_experiments.exact.pockets import Pocket
from pandaspin_experiments.training import Buffer, Samples, Transitions, Turn, mean_rewards, train
from pandaspin_experiments.training.algorithms import psro, rnad
from pandaspin_experiments.training.run import Run
from support.reference import MODULES
from support.training import blank_curve, state, tiny  # noqa: F401

METHODS = ["mmd", "rnad", "nfsp", "psro"]
every_method = pytest.mark.parametrize("algo", METHODS)
TINY_DECK = Pocket("tiny", "fire-8 fire-Q fire-K metal-8 metal-Q", ("dragon",), hand_size=2)


@pytest.mark.parametrize(
    "algo",
    [
        "mmd(magnet='fixed', entropy=0.5)",
        "mmd(magnet='moving', entropy=0.5)",
        "rnad(eta=0.2, threshold=5)",
        "nfsp(anticipation=0.3)",
        "psro(responses=4, entropy=0.3)",
    ],
)
def test_it_converges_on_a_tiny_deck(algo, tmp_path):
    game = SmallGame(**TINY_DECK.settings())
    sizes = {"hidden": (32,), "games": 256, "steps": 2, "minibatch": 512, "samples": 40_000}
    sizes["samples"] *= 2 if "nfsp" in algo else 1  # an average takes long to forget its beginning
    options = tiny(tmp_path, algo=algo, learning_rate=0.02, points=0, **sizes, **game.settings)
    first, last = (game.exploitability(each).mean for each in ("random", train(options)))
    assert last < first / 5


@every_method
@pytest.mark.parametrize("more", [{"players": 5}, {"mixed": True, "editions": ("random:0-3",)}])
def test_it_runs_on_the_full_game_and_resumes(algo, more, tmp_path):
    options = tiny(tmp_path, algo=algo, **more)
    first = Checkpoint.load(train(options))
    second = Checkpoint.load(train(replace(options, resume=True, samples=first.samples + 512)))
    assert second.samples >= first.samples + 512
    assert first.policy.to_stored()[0].keys() <= second.policy.to_stored()[0].keys()


@every_method
def test_its_file_imports_only_public_names(algo):
    module = import_module(f"pandaspin_experiments.training.algorithms.{algo}")
    for node in ast.walk(ast.parse(Path(module.__file__).read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and (node.level or "pandaspin" in node.module):
            assert (name := node.module or "pandaspin_experiments.training") in MODULES
            assert {each.name for each in node.names} <= set(import_module(name).__all__)


@pytest.mark.parametrize(
    ("algo", "message"),
    [
        ("mmd(magnet='iron')", "fixed, moving"),
        ("mmd(kl=-1)", "at least 0"),
        ("rnad(regularisers=2.5)", "a whole number"),
        ("rnad(entropy=0.1)", "does not use entropy"),
        ("nfsp(anticipation=2)", "from 0 to 1"),
        ("psro(oracle='dqn')", "responses"),
    ],
)
def test_a_wrong_option_is_refused_by_the_check_that_comes_before_any_work(algo, message, tmp_path):
    with pytest.raises(SettingError, match=message):
        tiny(tmp_path, algo=algo).check()


def test_rnads_mover_pays_the_other_seats():
    paid = rnad.payments(np.array([1.0, 3.0]), np.array([1, 0]), np.array([2, 4]))
    assert paid.tolist() == [[1, -1, 0, 0, 0], [-3, 1, 1, 1, 0]]


def test_neurd_moves_a_score_by_its_advantage_and_stops_at_the_threshold():
    def pushes(scores):
        scores, counts = torch.tensor(scores, requires_grad=True), torch.tensor([2])
        policy = Categorical(scores, counts)
        batch = Samples(
            chosen=torch.tensor([0]),
            advantages=torch.ones(1),
            log_probs=policy.log_probs[:1].detach(),
            magnet=Categorical(torch.zeros(2), counts),
        )
        rnad.neurd_loss(policy, batch, eta=0, threshold=2, clip=100).backward()
        return (-scores.grad).tolist()

    assert pushes([0.0, 0.0]) == [1, -1]
    assert pushes([-1.0, 1.0])[0] == pytest.approx((1 + np.exp(2)) / 2)
    assert pushes([2.5, -2.5]) == [0, 0]


def test_rnad_renews_its_regulariser_by_the_stage_that_it_saved(tmp_path):
    options = tiny(tmp_path, algo="rnad(regularisers=2)", episode="round", samples=512)
    train(options)
    before, name = state(tmp_path)["model"], "actor.move.layers.0.weight"
    assert not torch.equal(before[f"older.{name}"], before[f"newer.{name}"])
    train(replace(options, resume=True, samples=2048))
    # It goes back to its first stage and on to its second, with a new regulariser for each.
    assert torch.equal(state(tmp_path)["model"][f"older.{name}"], before[f"average.{name}"])


def test_transitions_follow_each_seat_across_turns_and_updates():
    def turn(number, seat, rewards, ended=False):
        choices = Choices(torch.tensor([[-1], [number]]), torch.tensor([2]), torch.zeros(1, 1))
        outcome = np.array([[*rewards, 0, 0, 0]], np.float32), *[np.array([ended])] * 2
        return Turn(choices, None, torch.tensor([1]), None, None, np.array([seat]), None, *outcome)

    def rows(found):
        lasts = found.following.rows[found.following.counts.cumsum(0) - 1, 0]
        columns = found.choices.rows[:, 0], found.rewards, lasts * ~found.ended
        return sorted(map(tuple, torch.stack(columns, 1).tolist()))

    transitions = Transitions(
        SimpleNamespace(options=SimpleNamespace(games=1), tensor=torch.tensor)
    )
    assert rows(transitions([turn(1, 0, [1, -1]), turn(2, 1, [2, -2])])) == []
    found = transitions([turn(3, 0, [4, -4]), turn(4, 0, [8, -8], True), turn(5, 1, [0, 0])])
    assert rows(found) == [(1, 3, 3), (2, -14, 0), (3, 4, 4), (4, 8, 0)]
    assert rows(transitions([turn(6, 1, [0, 0])])) == [(5, 0, 6)]


@pytest.mark.parametrize("reservoir", [False, True])
def test_a_buffer_draws_only_what_it_holds_and_keeps_each_samples_columns_together(reservoir):
    buffer, generator = Buffer(50, reservoir), torch.Generator().manual_seed(0)
    for first in range(0, 700, 7):
        numbers = torch.arange(first, first + 7)
        policy = Categorical(numbers.repeat_interleave(2).float(), torch.full((7,), 2))
        buffer.add(Samples(numbers=numbers, policy=policy), generator)
    drawn, again = buffer.draw(2000, generator), Buffer(50, reservoir)
    again.load_state_dict(buffer.state_dict())
    assert set(drawn.numbers.tolist()) == set(again.samples.numbers.tolist())
    assert torch.equal(drawn.policy.scores[::2], drawn.numbers.float())
    assert (drawn.numbers.min() == 650) != reservoir


def test_psro_solves_rock_paper_scissors_and_prefers_a_dominant_member(tmp_path):
    population = psro.Population(torch.nn.Identity(), True)
    population.agents = lambda: ["greedy"] * 3
    population.payoffs = np.array([[0, -1, 2], [1, 0, -1], [-2, 1, 0]])
    assert population.mixture().weights == pytest.approx([0.25, 0.5, 0.25])
    population.payoffs = np.array([[0, 1, 1], [-1, 0, 1], [-1, -1, 0]])
    assert population.mixture().weights.tolist() == [1, 0, 0]


def test_payoffs_are_rewards_and_cost_about_what_was_allowed(tmp_path):
    with Run(tiny(tmp_path, players=3, episode="round")) as run:
        rivals = [make("random"), make("heuristic")]
        rewards, spent = mean_rewards(make("heuristic"), rivals, 20_000, run)
    assert rewards[0] > 0.5
    assert rewards[1] == pytest.approx(0)
    assert spent == pytest.approx(20_000, rel=0.05)


def test_psros_payoff_games_count_and_its_mixture_is_saved_without_a_pickle(tmp_path, monkeypatch):
    updates, collect = [], psro.collect
    monkeypatch.setattr(psro, "collect", lambda *given: updates.append(1) or collect(*given))
    options = {"algo": "psro(responses=3, evaluation=0.5)", "task": "pocket-small-v0"}
    file = train(tiny(tmp_path / "run", samples=6000, **options))
    saved = Checkpoint.load(file)
    assert 6000 <= saved.samples < 6300
    assert len(updates) * 128 == pytest.approx(3000, rel=0.1)
    assert len(state(tmp_path / "run")["model"]["population._extra_state"]["members"]) == 4
    assert architecture_of(saved.policy) == "population"
    monkeypatch.setenv("PANDASPIN_KEY_FILE", str(tmp_path / "another user's"))
    shares = [share for share, _ in make(shutil.copy(file, tmp_path)).weighted_members()]
    assert shares == pytest.approx(saved.policy.weights)
