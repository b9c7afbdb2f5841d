"""OpenSpiel's NFSP on a pocket task. It needs the openspiel extra, and dm-tree.

It sees what our trainers over actions see: `network_inputs`, with no history.
"""

import numpy as np
from open_spiel.python import rl_environment
from open_spiel.python.pytorch import nfsp

from pandaspin_agents import make, network_inputs
from pandaspin_agents.base import Agent, drawn
from pandaspin_env import Game
from pandaspin_env.constants import ACTIONS, Observation
from pandaspin_experiments.studies.suite import TASKS

STARTER = Observation.place("starter").start


class Seats(Agent):
    """The average policies of the starter and of the second seat."""

    def __init__(self, networks):
        super().__init__(0)
        self.seats = [make(each, inputs=network_inputs, temperature=1) for each in networks]

    def decide(self, observations, masks):
        seen = {"observation": observations, "action_mask": masks}
        return drawn(self.probabilities(seen), self.rng)

    def probabilities(self, observation, memory=None):
        first, second = (seat.probabilities(observation) for seat in self.seats)
        return np.where(observation["observation"][..., [STARTER]], first, second)


def time_step(seen, rewards=(0, 0)):
    """As OpenSpiel's own environment gives it, but only for the seat that is shown it."""
    kind = rl_environment.StepType.LAST if any(rewards) else rl_environment.StepType.MID
    legal = np.flatnonzero(seen["action_mask"]).tolist()
    observations = {"info_state": [network_inputs(seen)] * 2, "legal_actions": [legal] * 2}
    return rl_environment.TimeStep(observations, rewards, (1, 1), kind)


def learn(task, samples, seed):
    """After each round: the samples so far, and the agent."""
    settings, rng, done = TASKS[task].settings, np.random.default_rng(seed), 0
    learners = [
        nfsp.NFSP(
            role,
            len(network_inputs(Game(seed=0).observe(0))),
            ACTIONS,
            [128, 128],
            reservoir_buffer_capacity=samples,
            anticipatory_param=0.1,
            rl_learning_rate=1e-3,
            sl_learning_rate=1e-3,
            optimizer_str="adam",
            seed=2 * seed + role,
            replay_buffer_capacity=50_000,
            update_target_network_every=500,
            epsilon_start=0.2,
            epsilon_end=0.01,
            epsilon_decay_duration=samples // 2,
        )
        for role in (0, 1)
    ]
    agent = Seats([learner._avg_network for learner in learners])
    while done < samples:
        game = Game(seed=int(rng.integers(2**62)), **settings)
        starter, seen = game.to_move, game.advance()
        while seen:
            step, role = time_step(seen), (game.to_move - starter) % 2
            step.observations["current_player"] = role
            seen, done = game.advance(int(learners[role].step(step).action)), done + 1
        rewards = (1, -1) if game.winner == starter else (-1, 1)
        for role, learner in enumerate(learners):
            learner.step(time_step(game.observe((starter + role) % 2), rewards))
        yield done, agent
