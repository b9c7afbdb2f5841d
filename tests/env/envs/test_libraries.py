"""The examples of docs/libraries.md, run as they stand against the real libraries."""

import re
from pathlib import Path

import numpy as np
import pytest
import torch

from pandaspin_env import pandaspin_v0

PAGE = (Path(__file__).parents[3] / "docs" / "libraries.md").read_text(encoding="utf-8")
EXAMPLES = {
    section.partition("\n")[0]: code
    for section in re.split(r"\n#+ ", PAGE)
    for code in re.findall(r"^```python\n(.*?)^```$", section, re.MULTILINE | re.DOTALL)
}

pytestmark = pytest.mark.filterwarnings("ignore:PettingZoo in TorchRL is tested")


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a section's example and return its variables."""
    monkeypatch.chdir(tmp_path)

    def run_example(title):
        torch.manual_seed(0)
        np.random.seed(0)  # noqa: NPY002, as Tianshou explores with the global generator
        names = {"__name__": "__main__"}
        exec(compile(EXAMPLES[title], title, "exec"), names)
        return names

    return run_example


def points(game):
    """What the `points` rewards of a whole game add up to."""
    return np.array(game.scores) - np.mean(game.scores)


def test_every_example_has_a_test():
    assert PAGE.count("```python") == len(EXAMPLES)
    source = Path(__file__).read_text(encoding="utf-8")
    assert set(re.findall(r'run\("(.*?)"\)', source)) == set(EXAMPLES)


def test_the_parallel_example_pays_the_winner(run):
    names = run("PettingZoo Parallel")
    winner = f"player_{names['env'].game.winner}"
    assert names["rewards"] == {name: 1 if name == winner else -0.5 for name in names["rewards"]}
    assert list(names["terminations"].values()) == [True] * 3


def test_the_supersuit_example_pays_each_seats_row(run):
    names = run("SuperSuit")
    games = np.sort(np.reshape(names["returns"], (-1, 3)))
    assert len(games) >= 2
    assert (games == [-5, -5, 10]).all()
    assert names["observations"]["action_mask"].shape == (6, 409)


def test_supersuit_stacks_the_frames_of_the_aec_environment():
    import supersuit

    plain = pandaspin_v0.env(players=2, episode="round")
    env = supersuit.observation_lambda_v0(
        plain, lambda seen, _: seen["observation"], lambda space: space["observation"]
    )
    env = supersuit.frame_stack_v1(supersuit.dtype_v0(env, np.float32), 2)
    env.reset(seed=0)
    for agent in env.agent_iter():
        stacked, _, terminated, _, _ = env.last()
        seen = env.unwrapped.observe(agent)
        assert (stacked.dtype, stacked[687:].tolist()) == (np.float32, seen["observation"].tolist())
        env.step(None if terminated else seen["action_mask"].argmax())
    assert plain.game.winner is not None


def test_the_gymnasium_example_pays_the_learner_its_result(run):
    names = run("Gymnasium")
    won = names["env"].game.winner == 0
    assert names["terminated"]
    assert (names["reward"], names["info"]["is_success"]) == (1 if won else -1, won)


def test_in_the_vector_example_random_play_loses_to_greedy(run):
    envs = run("Gymnasium vector")["envs"]
    assert type(envs.unwrapped).__name__ == "PandaSpinVectorEnv"
    assert envs.episode_count >= 64
    assert set(envs.return_queue) <= {-1, 1}
    assert np.mean(envs.return_queue) < -0.5


def test_the_vector_example_also_runs_in_sync_mode():
    names = {}
    exec(EXAMPLES["Gymnasium vector"].replace(", 64,", ', 2, "sync",'), names)
    assert type(names["envs"].unwrapped).__name__ == "SyncVectorEnv"
    assert names["envs"].episode_count >= 2


def test_the_sb3_example_trains_and_evaluates_with_masks(run):
    names = run("Stable-Baselines3")
    evaluations = np.load("logs/evaluations.npz")
    assert evaluations["timesteps"].tolist() == [512, 1024]
    assert (evaluations["results"] == np.where(evaluations["successes"], 1, -1)).all()
    assert len(names["rewards"]) == 32
    assert set(names["rewards"]) <= {-1, 1}

    model = names["model"]  # the one that learnt from the worker processes
    assert (model.num_timesteps, model._n_updates) == (256, 4)
    assert {episode["r"] for episode in model.ep_info_buffer} in ({-1}, {-1, 1})
    steps = model.rollout_buffer
    assert (steps.action_masks == steps.observations["action_mask"]).all()


def test_the_torchrl_example_trains_each_seat_on_its_own_return(run):
    names = run("TorchRL")
    game, totals = names["game"], points(names["table"].game)
    assert totals.any()
    assert game["next", "terminated"].flatten().tolist() == [False] * (len(game) - 1) + [True]
    assert game["next", "player", "reward"].sum(0).flatten() == pytest.approx(totals, abs=1e-4)
    assert game["value_target"][0].flatten() == pytest.approx(totals, abs=1e-4)
    for layers in (names["actor"].module[0].module.move, names["critic"].module.critic):
        for weights in layers.layers[0].parameters():
            assert weights.grad.any()
            assert weights.isfinite().all()


@pytest.mark.parametrize(("max_cycles", "ending"), [(10_000, "terminated"), (20, "truncated")])
def test_torchrl_wraps_the_aec_environment(max_cycles, ending):
    from torchrl.envs import PettingZooWrapper, check_env_specs

    table = pandaspin_v0.env(episode="round", reward="points", max_cycles=max_cycles)
    env = PettingZooWrapper(table, use_mask=True, return_state=True, seed=0)
    check_env_specs(env, seed=0)
    game = env.rollout(10_000)
    assert [key for key in ("terminated", "truncated") if game["next", key].any()] == [ending]
    totals = [float(game["next", name, "reward"].sum()) for name in table.possible_agents]
    assert totals == pytest.approx(points(table.game), abs=1e-4)
    assert (sum(game[name, "mask"].int() for name in table.possible_agents) == 1).all()


def test_the_tianshou_example_trains_each_seat_on_its_own_return(run):
    names = run("Tianshou")
    buffer, algorithm = names["buffer"], names["algorithm"]
    assert np.sort(names["games"].returns).tolist() == [[-0.5, -0.5, 1]] * 4
    assert len(names["losses"]) == 3
    assert all(0 < loss < 2 for loss in names["losses"].values())

    steps, places = buffer.sample(0)
    ends = np.flatnonzero(steps.done)
    results = steps.rew[ends[np.searchsorted(ends, np.arange(len(steps)))]]
    targets = algorithm._preprocess_batch(steps, buffer, places)
    for seat, name in enumerate(names["env"].agents):
        own = results[steps.obs.agent_id == name, seat]
        assert targets[name].returns.flatten().tolist() == pytest.approx(own)

    # The last observation is seat 0's, so its gains are in the order of the rewards.
    gains = pandaspin_v0.decode(steps.obs_next.obs[ends])["gains"][:, :3]
    assert (gains[steps.rew[ends] == 1] == gains.max(axis=1)).all()


def test_the_openspiel_example_searches_to_the_end(run):
    names = run("Chance as a seed")
    assert sorted(names["state"].returns()) == [-1, 1]
    root = names["searcher"]._root_node
    assert sum(child.visits for child in root.child_info.values()) == 7  # and one to expand it


def test_the_openspiel_policy_is_told_the_games_edition(run):
    names = run("Chance card by card")
    ((_, agent),) = names["greedy"]._members
    assert agent.edition.name == "tiny"
