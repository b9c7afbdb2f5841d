"""Rollouts from one observation, each with the hidden cards redealt."""

import numpy as np

from pandaspin_env import Edition
from pandaspin_env.constants import ACTIONS, MAX_PLAYERS, NONE, OBSERVATION_SIZE, Position
from pandaspin_env.typing import Array, Bytes

from ..base import wrong_edition
from ..compiled.rollouts.redeals import new_games, play_all, redeal_all, steps_to_observer
from .architecture import Critic, Policy


class Rollouts:
    """A game for each seed, with the observer as seat 0. Equal seeds give equal deals."""

    def __init__(self, observation: Bytes, mask: Bytes, seeds: Array, edition: Edition) -> None:
        self.edition, self.games = edition, new_games(len(seeds))
        self.positions = Position.zeros(len(seeds))
        self.masks = np.zeros((len(seeds), ACTIONS), np.int8)
        self.rewards = np.zeros((len(seeds), MAX_PLAYERS))
        if not redeal_all(observation, mask, edition.packed, seeds, self.games):
            raise wrong_edition(edition)

    def play(self, actions: Array) -> None:
        play_all(self.games, self.edition.packed, actions, self.positions, self.masks, self.rewards)

    def show(self) -> None:
        """Fill in the positions of the games as they stand."""
        self.play(np.full(len(self.games), NONE))

    def follow(self, policy: Policy) -> None:
        """One decision in each game, made from the observation of the seat to move."""
        observations = self.positions[:, :OBSERVATION_SIZE]
        self.play(policy.scores(observations, self.masks, self.edition).argmax(axis=1))

    def values(self, critic: Critic) -> Array:
        """The observer's reward in each game that is over, and what it can expect in the rest."""
        expected = critic.values(self.positions, steps_to_observer(self.games), self.edition)
        return np.where(self.rewards[:, 0], self.rewards[:, 0], expected)
