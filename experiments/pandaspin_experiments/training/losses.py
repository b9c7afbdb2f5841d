"""The losses that the PPOs share, over the columns that `collect` gives."""

import torch
from torch import Tensor

from pandaspin_agents.nn import Categorical
from pandaspin_agents.nn.ragged import Ragged

from .networks.learner import Learner
from .run import Run
from .samples import Samples


def ppo_loss(policy: Categorical, batch: Samples, run: Run, clip: float = 0.2) -> Tensor:
    """PPO's clipped objective on scaled advantages, less the run's entropy bonus.

    Args:
        policy: As it is now, over `batch.choices`.
        batch: From `collect`.
        run: It gives the weight of the entropy, and logs the parts.
        clip: How far a choice's probability may change, as a share of itself.
    """
    change = policy.log_prob(batch.chosen) - batch.log_probs
    ratio = change.exp()
    scaled = batch.advantages / (batch.advantages.square().mean().sqrt() + 1e-8)
    loss = -torch.min(scaled * ratio, scaled * ratio.clamp(1 - clip, 1 + clip)).mean()
    entropy = policy.entropy().mean()
    run.note(policy_loss=loss, entropy=entropy, approx_kl=(ratio - 1 - change).mean())
    return loss - run.now.entropy * entropy


def value_loss(learner: Learner, batch: Samples, run: Run) -> Tensor:
    """The squared error of the critic's values, added up over the seats."""
    firsts, undealt = learner.critic.undealt(batch.positions)
    values = learner.critic(Ragged.joined([batch.positions, undealt]))
    loss = (values - torch.cat([batch.returns, batch.returns[firsts]])).square().sum(1).mean()
    run.note(value_loss=loss)
    return loss
