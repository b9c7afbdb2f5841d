"""Untrained networks whose scores differ, and positions to show them."""

import torch

from pandaspin_agents.nn import MoveNet
from pandaspin_env import BatchEnv


def some_games(players=3, **settings):
    """A batch and its step, with some games in the middle of a move."""
    batch = BatchEnv(40, players, seed=0, variant=True, **settings)
    batch.reset()
    for _ in range(90):
        step = batch.step(batch.sample())
    return batch, step


def random_net(edition=None, hidden=(16, 8), **settings):
    torch.manual_seed(0)
    net = MoveNet(edition, hidden, **settings)
    for layers in (net.move, net.critic):
        torch.nn.init.normal_(layers.head.weight)
    return net
