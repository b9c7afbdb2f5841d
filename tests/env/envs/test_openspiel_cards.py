"""OpenSpiel's own algorithms, on the form with card-by-card chance."""

import pickle
import random

import numpy as np
import pyspiel
import pytest
from open_spiel.python import rl_environment
from open_spiel.python.algorithms import exploitability, get_all_states

from pandaspin_agents import Mixture, make
from pandaspin_env import Game, IllegalMoveError, SettingError
from pandaspin_env.constants import ANIMAL_NAMES
from pandaspin_env.envs.openspiel import AgentPolicy
from pandaspin_env.formats.names import CARD_NAMES
from pandaspin_experiments.exact import SmallGame
from support.designing import with_deck
from support.remembering import Historian

EDITION = with_deck(["fire-6", "fire-7", "wood-5", "wood-7"])
SETTINGS = {"players": 2, "episode": "round", "mandate": "monkey", "panda": "hungry"}


def load(**settings):
    return pyspiel.load_game("pandaspin", {"chance": "cards", "history": 16} | settings)


@pytest.fixture(scope="module")
def theirs(tmp_path_factory):
    file = tmp_path_factory.mktemp("openspiel") / "tiny.toml"
    file.write_text(EDITION.to_toml())
    return load(edition=str(file), **SETTINGS)


@pytest.fixture(scope="module")
def ours():
    return SmallGame(edition=EDITION, **SETTINGS)


AGENTS = {
    "random": lambda: make("random", 0, EDITION),
    "memory and history": lambda: Historian(0, EDITION),
    "mixture": lambda: Mixture({"greedy": 0.7, "random": 0.3}, 0, EDITION),
}


@pytest.mark.parametrize("agent", AGENTS.values(), ids=list(AGENTS))
def test_its_exploitability_is_ours(theirs, ours, agent):
    found = exploitability.exploitability(theirs, AgentPolicy(theirs, agent()))
    assert 0.01 < found == pytest.approx(ours.exploitability(agent()).mean, abs=1e-9)


def test_its_cfr_reaches_our_value(theirs, ours):
    solver = pyspiel.CFRPlusSolver(theirs)
    for _ in range(30):
        solver.evaluate_and_update_policy()
    policy = solver.average_policy()
    value, _ = pyspiel.expected_returns(theirs.new_initial_state(), policy, -1, True)
    assert value == pytest.approx(ours.solve().value, abs=0.005)


def test_strings_tensors_and_our_tree_agree_on_the_information_states(theirs, ours):
    states = get_all_states.get_all_states(theirs, -1, False, False, str).values()
    pairs = {(s.information_state_string(), tuple(s.information_state_tensor())) for s in states}
    strings, tensors = zip(*pairs, strict=True)
    assert len(pairs) == len(set(strings)) == len(set(tensors)) == ours.size.information_states


def test_its_environment_for_learners_gives_the_tensor(theirs):
    env = rl_environment.Environment(theirs)
    env.seed(0)
    step = env.reset()
    while not step.last():
        seen, seat = step.observations, step.current_player()
        assert seen["info_state"][seat] == env.get_state.information_state_tensor(seat)
        step = env.step(seen["legal_actions"][seat][:1])
    assert sorted(step.rewards) == [-1, 1]


@pytest.mark.parametrize("players", [2, 5])
def test_random_sim_test(players):
    game = load(
        players=players, variant=True, episode="game" if players == 2 else "round", history=2
    )
    pyspiel.random_sim_test(game, num_sims=1, serialize=True, verbose=False)


def test_a_whole_game_is_that_of_its_record():
    """Each round's mandate and cards, as chance gave them, are stacked for `Game`."""
    state, rng = load(players=3, mandate="ox rabbit horse").new_initial_state(), random.Random(1)
    rounds, seen = [], []
    while not state.is_terminal():
        action = rng.choice(state.legal_actions())
        word, *rest = state.action_to_string(action).replace(",", "").split()
        if not state.is_chance_node():
            seen.append((state.observe(state.current_player(), 99), action))
        elif word == "set":
            suits, panda = rest[1:4], rest[-1]
        elif word != "mandate":
            if state._node.histories == () and (not rounds or len(rounds[-1]["deck"]) >= 36):
                rounds.append({"mandate": ANIMAL_NAMES[state._node.mandate], "deck": []})
            rounds[-1]["deck"].append(word)
        state = pickle.loads(pickle.dumps(state)) if rng.random() < 0.01 else state
        state.apply_action(action)
    for each in rounds:
        each["deck"] += [
            c for c in CARD_NAMES if c.split("-")[0] in suits and c not in each["deck"]
        ]
    record = Game(3, 0, suits=suits, panda=panda).record() | {"starter": 0, "rounds": rounds}
    game = Game.from_record(record | {"mandates": ["ox", "rabbit", "horse"]})
    game.advance()
    for observation, action in seen:
        np.testing.assert_equal(game.observe(game.to_move, 99), observation)
        game.advance(action)
    assert state.returns()[game.winner] == 1
    assert len({each["mandate"] for each in rounds[:3]}) == 3


def test_bad_input_is_named_and_changes_nothing(theirs):
    state = theirs.new_initial_state()
    with pytest.raises(IllegalMoveError, match="chance cannot give 0"):
        state.apply_action(0)
    assert state.history() == []
    with pytest.raises(SettingError, match="chance='seed'"):
        state.resample_from_infostate(0, random.random)
    with pytest.raises(SettingError, match="did you mean 'cards'"):
        load(chance="card")
    with pytest.raises(SettingError, match="3 is not an agent"):
        AgentPolicy(theirs, 3)
