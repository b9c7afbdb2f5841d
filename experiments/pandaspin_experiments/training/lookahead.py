"""Valuing moves that were not made, in copies of the true deal. Only a trainer may look."""

import torch

from pandaspin_agents.compiled.rollouts.afterstates import afterstates
from pandaspin_agents.nn import Categorical, Choices, MoveNet
from pandaspin_agents.nn.ragged import Ragged
from pandaspin_env import SettingError

from .arena import Arena
from .networks.critics import HoldingsCritic
from .networks.learner import Learner
from .rollouts import Turn
from .run import Run
from .samples import Samples

TEMPERATURE = 3.0  # at which the moves are drawn, so that doubtful ones are tried too


@torch.no_grad()
def look_ahead(
    turn: Turn, learner: Learner, arena: Arena, run: Run, share: float, most: int
) -> Samples:
    """Some moves of some of a turn's decisions, each with what the critic makes of its result.

    There are none against another agent, whose turns the critic never sees.

    Args:
        turn: From `play`.
        learner: With the network over moves, and the critic "holdings".
        arena: The games.
        run: The run.
        share: Of the decisions in self-play that have a choice.
        most: Moves in one decision.

    Returns:
        The column `choices`; and `values`, whose `rows` have each choice's reward and value.
    """
    if not (isinstance(learner.actor, MoveNet) and isinstance(learner.critic, HoldingsCritic)):
        raise SettingError("looking ahead needs the network 'moves' and the critic 'holdings'")
    policy, choices = turn.policy, turn.choices
    draws = torch.rand(arena.games, generator=run.generator, device=run.device)
    looking = (draws < share) & (choices.counts > 1) & run.tensor(turn.selfplay)
    rows = policy.spread(looking).nonzero()[:, 0]
    wider = Categorical(policy.log_probs[rows] / TEMPERATURE, choices.counts[looking])
    tried = rows[wider.several(most, run.generator)]
    counts = torch.bincount(policy.owners[tried], minlength=arena.games)

    made = counts.numpy(force=True), turn.actions[tried.numpy(force=True)]
    after = afterstates(turn.positions, *made, arena.editions, run.draw_seed())
    seats, players, wins, points = map(run.tensor, after)
    values = torch.where(wins != 0, wins, learner.critic(Ragged(seats, players)))
    return Samples(
        choices=Choices(choices.rows[tried], counts[looking], choices.context[looking]),
        values=Ragged((values + run.now.points * points)[:, 0], counts[looking]),
    )
