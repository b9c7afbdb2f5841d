"""Gives a move-ppo checkpoint wider layers, and leaves its best moves and its values as they are.

python experiments/reproduce/widen.py CHECKPOINT OUT WIDTH...

The new units get random inputs and no outputs. The scores are scaled down, because those of plain
PPO are about five times as far apart as lookahead asks for.
"""

import sys
from dataclasses import replace

import torch

from pandaspin_agents.neural.checkpoints import Checkpoint
from pandaspin_agents.nn import MoveNet
from pandaspin_agents.nn.layers import linears_of
from pandaspin_experiments.training.networks.critics import HoldingsCritic

SCALE = 0.2


def networks(hidden):
    return MoveNet(hidden=hidden, ratings=True, critic=False), HoldingsCritic(hidden)


@torch.no_grad()
def widened(checkpoint, hidden):
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        old, (policy, critic) = networks(checkpoint.policy.hidden), networks(hidden)
    old[0].take(checkpoint)
    old[1].take(checkpoint.critic, players=2)
    for narrow, wide in zip(linears_of(old), linears_of([policy, critic]), strict=True):
        units, inputs = narrow.weight.shape
        columns = torch.arange(inputs)
        if wide is critic.joint[0]:  # it reads a seat's units, and then their means
            columns[inputs // 2 :] += (wide.in_features - inputs) // 2
        wide.weight[:units], wide.bias[:] = 0, 0
        wide.weight[:units, columns], wide.bias[:units] = narrow.weight, narrow.bias
    policy.prior.copy_(SCALE * old[0].prior)
    policy.move.head.weight.mul_(SCALE)
    return replace(checkpoint, policy=policy.export()[0], critic=critic.export())


if __name__ == "__main__":
    source, out, *widths = sys.argv[1:]
    widened(Checkpoint.load(source), tuple(map(int, widths))).save(out)
