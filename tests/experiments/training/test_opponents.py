"""Whom a learner plays against, in the arena and in every trainer."""

import numpy as np
import pytest

from pandaspin_agents import Agent, Mixture, make
from pandaspin_env import IllegalMoveError, describe_moves
from pandaspin_env.constants import OBSERVATION_SIZE
from pandaspin_experiments.cli import main
from pandaspin_experiments.errors import AgentError
from pandaspin_experiments.training import Arena, train
from support.training import FLAGS, blank_curve, every_algo, state, tiny  # noqa: F401


@pytest.mark.parametrize("opponent", [None, "greedy"])
@pytest.mark.parametrize("whole_moves", [False, True])
def test_an_arena_pays_each_game_to_one_winner(opponent, whole_moves):
    options = tiny(None, mixed=True, games=40, episode="round")
    arena, agent, finished = Arena(options, [opponent and make(opponent)], 0), make("random", 0), 0
    assert set(arena.players) == {2, 3, 4, 5}
    while finished < 20:
        positions, masks, seats = arena.look()
        seen = arena.observe()
        assert (positions[:, :OBSERVATION_SIZE] == seen["observation"]).all()
        assert (masks == seen["action_mask"]).all()
        assert opponent is None or not seats.any()
        if whole_moves:
            moves = arena.moves()
            assert np.array_equal(moves.features, describe_moves(seen).features)
            rewards, ended = arena.play_moves(agent.rng.integers(moves.counts), points=0)
        else:
            rewards, ended = arena.play(agent.act(seen), points=0)
        assert np.allclose(rewards.sum(axis=1), 0, atol=1e-6)
        assert np.allclose(rewards.max(axis=1), ended)
        assert np.allclose(rewards.min(axis=1), ended / (1 - arena.players))
        finished += ended.sum()


def test_a_game_keeps_its_opponent_until_it_ends():
    arena, random = Arena(tiny(None, episode="round"), [None], 0), make("random", 0)
    arena.set_opponents([make("greedy"), None])
    begun = np.zeros(16, bool)
    while not begun.all():
        assert np.array_equal(arena.selfplay, ~begun | (np.arange(16) % 2 == 1))
        assert not arena.look().seats[~arena.selfplay].any()
        ended = arena.play(random.act(arena.observe()), points=0)[1]
        assert np.array_equal(arena.round_over, ended)
        begun |= ended
    arena.set_opponents([witness := Witness()])  # it needs a history, which was not kept so far
    while witness.begun < 16:
        arena.play(random.act(arena.observe()), points=0)
    assert witness.recalled


def test_an_arena_says_when_an_opponent_or_a_choice_is_left_out():
    with pytest.warns(UserWarning, match="some opponents get none"):
        arena = Arena(tiny(None, games=2), [None, None, None], 0)
    with pytest.raises(IllegalMoveError, match="each of 2 games"):
        arena.play(np.zeros(3, int), points=0)


class Witness(Agent):
    """Fails if its memory is of another seat, game or agent, or if it is shown no history.

    In a single round, the first events of a seat's history are its own deal.
    """

    history = "all"

    def __init__(self):
        super().__init__(0)
        self.begun = self.recalled = 0

    def new_memory(self, count):
        return np.full(count, None)

    def decide(self, observations, masks, history, memory):
        for row, events in enumerate(history):
            deal = id(self), events[events.any(axis=1)][0].tobytes()
            assert memory[row] in (None, deal)
            self.begun += memory[row] is None
            self.recalled += memory[row] is not None
            memory[row] = deal
        return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)


@every_algo
def test_opponents_and_evaluators_get_history_and_their_own_memory(algo, tmp_path):
    alone, first, second, evaluator, member = witnesses = [Witness() for _ in range(5)]
    opponents = (alone, Mixture([first, second]), "self")
    evaluate = (evaluator, Mixture([member]), Mixture(["greedy"]))
    game = {"players": 3, "episode": "round", "games": 6, "steps": 32, "samples": 576}
    train(tiny(tmp_path, algo=algo, opponents=opponents, evaluate=evaluate, eval_deals=1, **game))
    for witness in witnesses:
        assert 0 < witness.begun < witness.recalled / 3
    assert alone.begun > 2 * 2 + 2  # so some of its two games began again
    rated = {"<Witness>", "<Mixture of 1>", "<Mixture of 1> (2)"}
    assert rated < state(tmp_path)["rows"][-1].keys()


FAULTY = """
class Raises:
    def act(self, observation):
        return 1 / 0

class Exits:
    def act(self, observation):
        raise SystemExit

class Illegal:
    def act(self, observation):
        return observation["action_mask"].argmin()

class Unseedable(Illegal):
    def reseed(self, seed):
        raise KeyError(seed)
"""


@pytest.mark.parametrize(
    ("algo", "flag", "agent", "reason"),
    [
        ("maskable-ppo", "--opponents", "Raises", "raised ZeroDivisionError: division by zero (in"),
        ("maskable-ppo", "--opponents", "Illegal", "played an illegal move: action 0"),
        ("selfplay-ppo", "--opponents", "Exits", "raised SystemExit"),
        ("dmc", "--opponents", "Unseedable", "raised KeyError"),
        ("dmc", "--evaluate", "Raises", "raised ZeroDivisionError"),
        ("dmc", "--evaluate", "Illegal", "played an illegal move"),
        ("dmc", "--evaluate", "Unseedable", "raised KeyError"),
    ],
)
def test_an_agent_at_fault_is_named(algo, flag, agent, reason, tmp_path, capsys):
    (tmp_path / "faulty.py").write_text(FAULTY)
    flags = {"--evaluate": [], flag: [f"mine={tmp_path / 'faulty.py'}:{agent}"]}
    words = [word for flag, values in flags.items() for word in (flag, *values)]
    assert main(["train", *FLAGS, "--algo", algo, *words, "--out", str(tmp_path / "run")]) == 2
    assert f"pandaspin train: agent 'mine' {reason}" in capsys.readouterr().err


def test_an_evaluator_that_fails_late_loses_no_training(tmp_path):
    class Late:
        def act(self, observation):
            assert not (tmp_path / "progress.csv").exists()
            return observation["action_mask"].argmax()

    with pytest.raises(AgentError, match="agent '<Late>' raised AssertionError"):
        train(tiny(tmp_path, evaluate=(Late(),), eval_deals=1, episode="round"))
    assert make(tmp_path).checkpoint.samples == state(tmp_path)["samples"] == 256
