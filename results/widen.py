"""Gives a move-ppo checkpoint wider layers, and leaves its best moves and its values as they are.

python results/widen.py CHECKPOINT OUT WIDTH...

The new units get random inputs and no outputs. The scores are scaled down, because those of plain
PPO are about five times as far apart as lookahead asks for.
"""

import sys
from dataclasses import replace
from pathlib import Path

import torch

from pandaspin_agents.neural.checkpoints import Checkpoint
from pandaspin_experiments.training.algorithms.move_ppo import ActorCritic
from pandaspin_experiments.training.networks.models import linears_of

SCALE = 0.2


@torch.no_grad()
def widened(checkpoint, hidden):
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        old, new = (ActorCritic(each, True) for each in (checkpoint.policy.hidden, hidden))
    old.policy.take(checkpoint.policy)
    old.critic.take(checkpoint.critic)
    for narrow, wide in zip(linears_of(old), linears_of(new), strict=True):
        units, inputs = narrow.weight.shape
        columns = torch.arange(inputs)
        if wide is new.critic.joint[0]:  # it reads a seat's units, and then their means
            columns[inputs // 2 :] += (wide.in_features - inputs) // 2
        wide.weight[:units], wide.bias[:] = 0, 0
        wide.weight[:units, columns], wide.bias[:units] = narrow.weight, narrow.bias
    new.policy.prior.copy_(SCALE * old.policy.prior)
    new.policy.head.weight.mul_(SCALE)
    return replace(checkpoint, policy=new.policy.export(), critic=new.critic.export())


if __name__ == "__main__":
    source, out, *widths = sys.argv[1:]
    Path(out).write_bytes(widened(Checkpoint.load(source), tuple(map(int, widths))).to_bytes())
