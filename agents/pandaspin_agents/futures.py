"""What may come of a position, over redeals of all that its seat does not know."""

import numpy as np

from pandaspin_env import Edition
from pandaspin_env.engine.actions import ACTIONS, MAX_PLAYERS
from pandaspin_env.engine.layout import Array, Bytes
from pandaspin_env.engine.observation import OBSERVATION_SIZE, Position
from pandaspin_env.engine.state import State

from .base import misfit
from .compiled.redeals import play_all, redeal_all
from .critic import SeatCritic
from .network import Network, legal_scores


class Futures:
    """A game for each seed, with the observer as seat 0. Equal seeds give equal deals."""

    def __init__(self, observation: Bytes, mask: Bytes, seeds: Array, edition: Edition) -> None:
        self.edition, self.games = edition, State.zeros(len(seeds))
        self.positions = Position.zeros(len(seeds))
        self.masks = np.zeros((len(seeds), ACTIONS), np.int8)
        self.rewards = np.zeros((len(seeds), MAX_PLAYERS))
        if not redeal_all(observation, mask, edition._table, seeds, self.games):
            raise misfit(edition)

    def play(self, actions: Array) -> None:
        play_all(self.games, self.edition._table, actions, self.positions, self.masks, self.rewards)

    def follow(self, policy: Network) -> None:
        """One decision in each game, made from the observation of the seat to move."""
        observations = self.positions[:, :OBSERVATION_SIZE]
        self.play(legal_scores(policy, observations, self.masks).argmax(axis=1))

    def values(self, critic: Network | SeatCritic) -> Array:
        """The observer's reward in each game that is over, and what it can expect in the rest."""
        states = self.games.view(State.dtype)[:, 0]
        seats = -states["seat"] % states["players"]
        if isinstance(critic, SeatCritic):
            expected = critic.values(self.positions, seats, self.edition)
        else:
            expected = critic(self.positions)[np.arange(len(seats)), seats]
        return np.where(self.rewards[:, 0], self.rewards[:, 0], expected)
