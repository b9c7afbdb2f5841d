import pickle
import random

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms import generate_playthrough
from open_spiel.python.observation import make_observation

from pandaspin_env import Game, IllegalMoveError, SettingError, pandaspin_v0
from pandaspin_env.envs.openspiel import PandaSpinGame

PASS = pandaspin_v0.action_id("pass")


def load(**settings):
    return pyspiel.load_game("pandaspin", settings)


def dealt(game, seed):
    state = game.new_initial_state()
    for byte in seed.to_bytes(4):
        state.apply_action(byte)
    return state


def decisions(state, seed):
    """The state at each decision of a random game."""
    rng = random.Random(seed)
    while not state.is_terminal():
        yield state
        state.apply_action(rng.choice(state.legal_actions()))


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_random_sim_test(players):
    game = load(
        players=players, variant=True, episode="game" if players == 2 else "round", history=8
    )
    pyspiel.random_sim_test(game, num_sims=1, serialize=True, verbose=False)


def test_it_is_the_environments_game():
    settings = {"players": 3, "variant": True, "panda": "spinning"}
    env = pandaspin_v0.env(mandate=["monkey", "ox"], **settings)
    env.reset(seed=1234)
    state, rng = dealt(load(mandate="monkey ox", **settings), 1234), random.Random(0)
    while not state.is_terminal():
        seen = env.last()[0]
        assert env.agent_selection == f"player_{state.current_player()}"
        assert state.observation_tensor() == seen["observation"].tolist()
        assert state.legal_actions_mask() == seen["action_mask"].tolist()
        action = rng.choice(state.legal_actions())
        state.apply_action(action)
        env.step(action)
    assert state.returns() == list(env.rewards.values())
    assert max(state.returns()) == 1


def test_an_information_state_recalls_the_seats_whole_past():
    """Many games from one hand, with few different actions, so that information states recur."""
    start, pasts, recurred = dealt(load(variant=True, max_cycles=12), 7), {}, 0
    for rng in map(random.Random, range(60)):
        past, earlier = [()] * 3, [""] * 3
        state = start.resample_from_infostate(start.current_player(), rng.random)
        while not state.is_terminal():
            mover, memory = state.current_player(), state.information_state_string()
            assert memory.startswith(earlier[mover])
            assert memory != earlier[mover]
            past[mover] += (state.observation_string(), tuple(state.legal_actions()))
            recurred += memory in pasts
            assert pasts.setdefault(memory, past[mover]) == past[mover]
            state.apply_action(action := rng.choice(state.legal_actions()[:2]))
            past[mover] += (action,)
            earlier[mover] = memory
    assert recurred > 80


def test_an_information_state_does_not_show_whether_anothers_pass_was_forced():
    start = dealt(load(players=2, abilities=False), 3)
    leader, memories, lengths = start.current_player(), set(), set()
    for rng in map(random.Random, range(30)):
        state = start.resample_from_infostate(leader, rng.random)
        while ": pass" not in state.information_state_string(leader):
            leads = state.current_player() == leader
            state.apply_action(state.legal_actions()[-1] if leads else PASS)
        memories.add(state.information_state_string(leader))
        lengths.add(len(state.history()))
    assert len(lengths) == 2
    assert len(memories) == 1


def test_a_skipped_mandate_is_not_shown_to_others():
    skips = 0
    for state in decisions(dealt(load(mandate="goat"), 0), 0):
        memories = [state.information_state_string(seat) for seat in range(3)]
        skips = memories[0].count("chooses skip")
        assert not any(": skip" in memory for memory in memories)
    assert skips


def test_a_resampled_state_keeps_what_the_seat_knows_and_nothing_else():
    game, changed = load(players=3, episode="round", variant=True), 0
    for state in decisions(dealt(game, 5), 0):
        seat = state.current_player()
        sample = state.resample_from_infostate(seat, random.Random(1).random)
        assert sample.information_state_string(seat) == state.information_state_string(seat)
        assert sample.observation_tensor(seat) == state.observation_tensor(seat)
        assert sample.legal_actions() == state.legal_actions()
        assert sample.history() == []
        assert "dealt" not in sample.information_state_string((seat + 1) % 3)
        changed += str(sample) != str(state)
    assert changed > 20


def test_a_clone_and_a_pickle_play_on_alike():
    state = dealt(pickle.loads(pickle.dumps(load(episode="round"))), 2)
    state.apply_action(state.legal_actions()[-1])
    states = [state.clone(), pickle.loads(pickle.dumps(state)), state]
    plays = [[each.information_state_string() for each in decisions(s, 0)] for s in states]
    assert plays[0] == plays[1] == plays[2]


def test_max_cycles_ends_the_game_with_no_winner():
    state = dealt(load(max_cycles=5), 0)
    assert len(list(decisions(state, 0))) == 5
    assert state.returns() == [0, 0, 0]


def test_bad_input_is_named_and_changes_nothing():
    with pytest.raises(SettingError, match="players"):
        load(players=6)
    with pytest.raises(SettingError, match="did you mean 'tiger'"):
        load(mandate="tigre")
    state = dealt(load(), 0)
    before = state.serialize()
    illegal = int(np.argmin(state.legal_actions_mask()))
    for action, reason in [(illegal, "legal actions"), (409, "out of range")]:
        with pytest.raises(IllegalMoveError, match=reason):
            state.apply_action(action)
    assert state.serialize() == before


def test_the_information_state_tensor_is_the_observation_and_the_history():
    game, twin = load(players=2, episode="round", history=12), Game(2, 9, episode="round")
    assert isinstance(game, PandaSpinGame)
    assert not any(game.new_initial_state().information_state_tensor(0))
    for state in decisions(dealt(game, 9), 0):
        twin.advance(state.history()[-1] if state.move_number() > 4 else None)
        for seat in range(2):
            seen = twin.observe(seat, history=12)
            expected = [*seen["observation"], *seen["history"].ravel()]
            assert state.information_state_tensor(seat) == expected
    assert twin.history(0)[-1, 0] > 12
    assert load().information_state_tensor_size() > 500 * twin.history(0).shape[1]


# Each contract is checked on one of OpenSpiel's own games too.
OURS = "pandaspin(players=2,episode=round,history=2,max_cycles=8"
side_by_side = pytest.mark.parametrize("name", ["kuhn_poker", f"{OURS})", f"{OURS},chance=cards)"])


@side_by_side
def test_a_playthrough_is_generated_and_replayed(name, tmp_path):
    generate_playthrough.flags.FLAGS.mark_as_parsed()
    text = generate_playthrough.playthrough(name, None, seed=0)
    assert "InformationStateTensor(1)" in text
    (tmp_path / "playthrough.txt").write_text(text, encoding="utf-8")
    assert generate_playthrough.replay(str(tmp_path / "playthrough.txt")) == (text, text)


@pytest.mark.parametrize("name", ["liars_dice", f"{OURS})"])
def test_an_unsupported_observer_is_none(name):
    public = pyspiel.IIGObservationType(True, False, pyspiel.PrivateInfoType.NONE)
    game, own = pyspiel.load_game(name), pyspiel.IIGObservationType(perfect_recall=True)
    assert make_observation(game, public) is game.make_observer(public, {}) is None
    assert game.make_observer(own, {}) is not None


@pytest.mark.parametrize("name", ["kuhn_poker", f"{OURS})"])
def test_only_the_first_state_is_initial(name):
    state = pyspiel.load_game(name).new_initial_state()
    assert state.is_initial_state()
    while state.is_chance_node():
        state.apply_action(state.legal_actions()[0])
        assert not state.is_initial_state()
    sample = state.resample_from_infostate(0, pyspiel.UniformProbabilitySampler(0, 0.0, 1.0))
    assert not sample.is_initial_state()
    assert not sample.clone().is_initial_state()


@pytest.mark.parametrize("chance", ["seed", "cards"])
@pytest.mark.parametrize("cycles", [1, 2**30, 2**31 - 1])
def test_the_bounds_on_length_stay_positive(chance, cycles):
    for game in (load(chance=chance, max_cycles=cycles), pyspiel.load_game("kuhn_poker")):
        parts = game.max_game_length(), game.max_chance_nodes_in_history()
        assert min(parts) > 0
        assert game.max_move_number() == game.max_history_length() == sum(parts)
