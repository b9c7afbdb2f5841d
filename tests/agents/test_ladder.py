"""What holds for every agent of the ladder."""

import json
import pickle
import random
from pathlib import Path

import numpy as np
import pytest

from pandaspin_agents import LADDER, make
from pandaspin_agents.registry import SEARCHERS
from pandaspin_env import BatchEnv, Game, IllegalMoveError, SettingError, pandaspin_v0
from pandaspin_env.constants import Observation
from pandaspin_env.engine.encoding.reading import bets_in_range
from pandaspin_env.engine.jit.primitives import opened
from pandaspin_env.engine.rules.cards import ANIMAL_NAMES
from support.designing import some_edition
from support.processes import run_python

NAMES = [f"{name}@6" if name in SEARCHERS else name for name in (*LADDER, "medium")]
every_agent = pytest.mark.parametrize("name", NAMES)


def positions(players, seed, every=5):
    """Positions of a random game, with the switches drawn at random."""
    game, rng = Game(players, seed, abilities=None, variant=None), random.Random(seed)
    for _ in range(120):
        if game.to_move is None:
            return
        if rng.randrange(every) == 0:
            yield game
        game.play(rng.choice(game.legal_moves()))


def games_finished(agent, batch, steps):
    """`BatchEnv` raises on an illegal action."""
    step, finished = batch.reset(), np.zeros(batch.games, bool)
    for _ in range(steps):
        step = batch.step(agent.act(step._asdict()), ~finished)
        finished |= step.terminated
        if finished.all():
            break
    return finished.sum()


def test_the_order_is_the_round_robins():
    file = Path(__file__).parents[2] / "results" / "round-robin.json"
    standings = json.loads(file.read_text(encoding="utf-8"))["tables"]["standings"]
    assert tuple(row["agent"] for row in reversed(standings)) == LADDER


@every_agent
@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_it_plays_every_setting_to_the_end(name, players):
    games = 3 if "@" in name else 40
    batch = BatchEnv(games, players, players, abilities=None, variant=None, episode="round")
    assert games_finished(make(name, 0), batch, 1000) == games


@every_agent
def test_it_answers_the_questions_of_every_mandate(name):
    agent = make(name, 0)
    for seed, mandate in enumerate(ANIMAL_NAMES):
        batch = BatchEnv(1 if "@" in name else 20, 2, seed, mandate=mandate, episode="round")
        assert games_finished(agent, batch, 1000) == batch.games


@every_agent
@pytest.mark.filterwarnings("ignore::pandaspin_agents.EditionWarning")
def test_it_plays_other_editions(name):
    for seed in range(3 if "@" in name else 12):
        edition = some_edition(seed)
        batch = BatchEnv(2, 2 + seed % 4, seed, edition=edition, variant=None, episode="round")
        assert games_finished(make(name, 0, edition), batch, 1000) == 2


@every_agent
def test_redealing_the_unknown_leaves_its_move_the_same(name):
    compared = 0
    for players in range(2, 6):
        for game in positions(players, seed=players):
            other = game.determinize(game.to_move, seed=compared)
            assert make(name, 1).choose(game) == make(name, 1).choose(other)
            compared += 1
    assert compared > 40


@every_agent
def test_its_seed_alone_decides_its_moves(name):
    def moves(agent, disturbance):
        random.seed(disturbance)
        np.random.seed(disturbance)  # noqa: NPY002
        before = pickle.dumps(np.random.get_state())  # noqa: NPY002
        chosen = [agent.choose(game) for game in positions(3, seed=1)]
        assert pickle.dumps(np.random.get_state()) == before  # noqa: NPY002
        return chosen

    agent = make(name, 5)
    copy = pickle.loads(pickle.dumps(agent))
    first = moves(agent, 1)
    agent.reseed(5)
    assert moves(agent, 2) == moves(copy, 3) == first


@pytest.mark.parametrize("name", ["greedy", "heuristic", "ppo", "master"])
def test_a_batch_gets_the_actions_that_its_rows_get_alone(name):
    agent, batch = make(name), BatchEnv(64, 4, seed=0, variant=True)
    step = batch.reset()
    for _ in range(30):
        step = batch.step(batch.sample())
    rows = zip(step.observation, step.action_mask, strict=True)
    alone = [agent.act({"observation": row, "action_mask": mask}) for row, mask in rows]
    assert agent.act(step._asdict()).tolist() == alone


@pytest.mark.parametrize("name", ["greedy", "heuristic", "search@6", "champion@6", "grandmaster@6"])
def test_numbers_that_are_no_observation_are_refused(name):
    space = pandaspin_v0.env().observation_space("player_0")
    space.seed(0)
    agent, refused = make(name, 0), 0
    for _ in range(50):
        nonsense = space.sample()
        try:
            assert nonsense["action_mask"][agent.act(nonsense)]
        except SettingError as error:
            refused += "no position in the edition" in str(error)
    assert refused > 0


@pytest.mark.parametrize("name", ["greedy", "heuristic", "search@6", "ppo"])
@pytest.mark.parametrize(
    "bet",
    [
        # A bomb of eight whose lowest value is beyond the last; a run of thirteen; a bet unasked.
        {"standing_kind": [0, 0, 0, 0, 1], "standing_top": [0] * 12 + [1], "standing_width": 8},
        {"declared_kind": [0, 0, 1, 0, 0], "declared_values": 1},
        {"declared_kind": [1, 0, 0, 0, 0], "declared_values": [1] + [0] * 12},
    ],
)
def test_a_bet_that_does_not_exist_is_refused(name, bet):
    game = Game(2, seed=0)
    seen = game.observe(game.to_move)
    assert bets_in_range(opened(seen["observation"], Observation))
    for field, numbers in bet.items():
        seen["observation"][Observation.place(field)] = numbers
    assert seen in pandaspin_v0.env().observation_space("player_0")
    assert not bets_in_range(opened(seen["observation"], Observation))
    with pytest.raises(SettingError, match="no position in the edition"):
        make(name, 0).assess(seen)


@every_agent
def test_a_seat_that_is_not_to_move_has_no_action(name):
    game = Game(2, seed=0)
    with pytest.raises(IllegalMoveError, match="not to move"):
        make(name).act(game.observe(1 - game.to_move))


def test_random_is_uniform_over_the_legal_actions():
    game = Game(2, seed=0)
    seen = game.observe(game.to_move)
    many = {key: np.tile(value, (6000, 1)) for key, value in seen.items()}
    actions, counts = np.unique(make("random", 0).act(many), return_counts=True)
    assert actions.tolist() == np.flatnonzero(seen["action_mask"]).tolist()
    assert abs(counts - counts.mean()).max() < 4 * counts.mean() ** 0.5


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("heurstic", "did you mean 'heuristic'"),
        ("", "unknown agent"),
        ("search@many", "whole number, not 'many'"),
        ("search@0", "simulations must be"),
        ("greedy@5", "unknown agent"),
        (3, "its name or its path"),
    ],
)
def test_a_bad_name_is_explained(name, message):
    with pytest.raises(SettingError, match=message):
        make(name)


def test_the_trained_agents_need_no_torch():
    script = """
        import sys
        from pandaspin_agents import make
        from pandaspin_env import Game
        game = Game(2, seed=0)
        for name in ("ppo", "champion", "master", "grandmaster", "easy"):
            game.play(make(name, 0).choose(game))
        print(len(game.record()["rounds"][0]["moves"]), "torch" in sys.modules)
    """
    assert run_python(script).split() == ["5", "False"]
