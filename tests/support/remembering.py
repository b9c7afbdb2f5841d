"""Agents whose play depends on everything that their seat has been shown in its game."""

import zlib

import numpy as np

from pandaspin_agents import Agent
from pandaspin_env import pandaspin_v0


def stirred(digest, seen):
    for key in sorted(seen):
        digest = zlib.crc32(seen[key].tobytes(), int(digest))
    return digest


def picked(digest, mask):
    legal = np.flatnonzero(mask)
    return legal[digest % len(legal)]


class Recurrent(Agent):
    """One call too many, too few, or from another game changes all its later actions."""

    def new_memory(self, count):
        return np.ones((count, 1), np.int64)

    def decide(self, observations, masks, memory, history=None):
        for row, (observation, mask) in enumerate(zip(observations, masks, strict=True)):
            seen = {"observation": observation, "action_mask": mask}
            if history is not None:
                seen["history"] = history[row]
            memory[row] = stirred(memory[row, 0], seen)
        return np.array([picked(*pair) for pair in zip(memory[:, 0], masks, strict=True)])


class Historian(Recurrent):
    history = 8


class Plain:
    """Plays as `Recurrent` does."""

    def new_game(self):
        self.digest = 1

    def act(self, observation):
        self.digest = stirred(self.digest, observation)
        return picked(self.digest, observation["action_mask"])


class First:
    """Has only `act`, for one observation."""

    def act(self, observation):
        return observation["action_mask"].argmax()


class PlainHistorian(Plain):
    history = 8


def plain_loop(seed, players, historians=(), **settings):
    """The reference: a `Plain` for each seat of the AEC environment. Returns the finished game."""
    env = pandaspin_v0.env(players=players, **settings, **({"history": 8} if historians else {}))
    env.reset(seed=seed)
    seats = {name: Plain() for name in env.agents}
    for player in seats.values():
        player.new_game()
    while env.game.to_move is not None:
        seen = env.last()[0]
        if env.game.to_move not in historians:
            seen.pop("history", None)
        env.step(seats[env.agent_selection].act(seen))
    return env.game
