"""Network inputs and advantages."""

import numpy as np
import pytest

from pandaspin_agents import advantages, make, mover_advantages, network_inputs
from pandaspin_agents.neural.network import dense
from pandaspin_env import SettingError
from support.observing import some_observations

STEPS, GAMES, SEATS = 30, 5, 3


def test_the_inputs_are_those_of_the_shipped_network():
    seen, policy = some_observations(6, players=4), make("ppo").checkpoint.policy
    inputs = network_inputs(seen)
    assert dense(policy.layers, inputs) == pytest.approx(policy(seen["observation"]))
    assert (network_inputs(seen["observation"].reshape(2, 3, -1)) == inputs.reshape(2, 3, -1)).all()
    assert (network_inputs(seen["observation"][4]) == inputs[4]).all()
    with pytest.raises(SettingError, match="whole numbers"):
        network_inputs(seen["observation"] / 3)


def rollout():
    rng = np.random.default_rng(0)
    rewards, values = (rng.normal(size=(steps, GAMES, SEATS)) for steps in (STEPS, STEPS + 1))
    ended, seats = rng.random((STEPS, GAMES)) < 0.1, rng.integers(SEATS, size=(STEPS + 1, GAMES))
    return rewards, ended, values, seats


def test_every_seats_advantage_is_the_discounted_sum_of_its_errors():
    rewards, ended, values, _ = rollout()
    errors = rewards + 0.9 * values[1:] * ~ended[..., None] - values[:-1]
    found = advantages(rewards, ended, values, 0.8, gamma=0.9)
    for step, game in np.ndindex(STEPS, GAMES):
        last = next((t for t in range(step, STEPS) if ended[t, game]), STEPS - 1)
        expected = sum(0.72 ** (t - step) * errors[t, game] for t in range(step, last + 1))
        assert found[step, game] == pytest.approx(expected, abs=1e-4)


def test_a_movers_advantage_follows_its_own_seat():
    rewards, ended, values, seats = rollout()
    values = values[..., 0]

    def expected(step, game):
        earned, seat = 0, seats[step, game]
        for later in range(step, STEPS):
            earned += rewards[later, game, seat]
            if ended[later, game]:
                return earned - values[step, game]
            if seats[later + 1, game] == seat:
                ahead = values[later + 1, game] + 0.8 * expected(later + 1, game)
                return earned + 0.9 * ahead - values[step, game]
        return 0

    found = mover_advantages(rewards, ended, values, seats, 0.8, gamma=0.9)
    assert found.ravel() == pytest.approx(
        [expected(*at) for at in np.ndindex(STEPS, GAMES)], abs=1e-4
    )


def test_shapes_that_would_broadcast_are_refused():
    rewards, ended, values, seats = rollout()
    for call in (
        lambda: advantages(rewards, ended, values[..., :1], 0.9),
        lambda: advantages(rewards, ended, values[1:], 0.9),
        lambda: advantages(rewards, ended[:, :1], values, 0.9),
        lambda: advantages(rewards, ended, values, 95),
        lambda: mover_advantages(rewards[..., 0], ended, values[..., 0], seats, 0.9),
        lambda: mover_advantages(rewards, ended, values[..., 0], seats - 1, 0.9),
    ):
        with pytest.raises(SettingError):
            call()
