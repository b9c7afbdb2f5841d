"""Self-play PPO over whole moves.

One small network scores each legal move by the hand that it leaves, and a softmax over the scores
is the policy. A critic that sees every hand values the position for each seat. Four things differ
from plain PPO, each to learn more from a second of CPU:

- The critic also values a few moves that were not made, and the scores are fitted to those values.
- The luck of the next deal is kept out of a round's returns.
- The policy is fitted only to the decisions with the largest advantages.
- In those, the moves that the policy has all but ruled out are not scored again.
"""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import huber_loss

from pandaspin_agents import advantages
from pandaspin_agents.compiled.features.seat_holdings import (
    SeatHolding,
    before_the_deal,
    seat_holdings,
)
from pandaspin_agents.compiled.rollouts.afterstates import Afterstates, afterstates
from pandaspin_agents.neural.move_network import rows_of
from pandaspin_env.constants import OBSERVATION_SIZE
from pandaspin_env.typing import Array

from ..arena import Arena
from ..networks.distributions import RaggedCategorical
from ..networks.move_scorer import Holdings, MoveScorer
from ..networks.muon import optimisers
from ..networks.ragged import Ragged
from ..networks.seat_values import clockwise
from ..run import Run

CLIP = 0.2
POLICY_SHARE = 0.35  # of the decisions
RULED_OUT = -7.0  # a log-probability
TRIED = 4  # moves that the critic values in a lookahead
TRYING = 3.0  # the temperature at which they are drawn, so that doubtful ones are tried too
WORTH = 0.01  # the reward that a unit of score stands for
OUTLIER = 10.0  # in units of score. A larger error counts linearly.
LESSON_WEIGHT = 0.22


class ActorCritic(nn.Module):
    def __init__(self, hidden: tuple[int, ...], ratings: bool) -> None:
        super().__init__()
        self.policy, self.critic = MoveScorer(hidden, ratings), Holdings(hidden)


class Decisions(NamedTuple):
    """What the policy is fitted to."""

    context: Tensor
    moves: Ragged
    chosen: Tensor
    """The place of the move that was made, among the decision's."""
    log_probs: Tensor
    advantages: Tensor


class Lessons(NamedTuple):
    """What the scores are fitted to."""

    context: Tensor
    moves: Tensor
    counts: Tensor
    worths: Tensor
    """Of each move, by the critic."""


class Positions(NamedTuple):
    """What the critic is fitted to."""

    seats: Ragged
    returns: Tensor
    """For each seat, from the one to move."""


def train(run: Run) -> None:
    with run.seeded():
        model = ActorCritic(run.hidden, run.options.ratings).to(run.device)
    policy, critic = model.policy, model.critic
    if run.start:
        policy.take(run.start.policy)
        critic.take(run.start.critic)
    steppers = optimisers(model, [policy.head, critic.head])
    run.attach(model, steppers, lambda: (policy.export(), critic.export()))
    arena = Arena(run.options, run.opponents, run.draw_seed())

    while run.going():
        generator = torch.Generator(run.device).manual_seed(run.draw_seed())
        decisions, lessons, positions = collect(model, arena, run, generator)
        sizes = decisions.advantages.abs() * (decisions.moves.counts > 1)
        largest = sizes.topk(math.ceil(POLICY_SHARE * len(sizes)), sorted=False).indices
        for batch in run.minibatches(len(positions.returns), generator):
            share = batch[batch < len(largest)]
            fitted = largest[share] if len(share) else largest[:1]
            loss = policy_loss(policy, decisions, fitted, run)
            if len(taught := batch[batch < len(lessons.counts)]):
                loss += LESSON_WEIGHT * lesson_loss(policy, lessons, taught, run)
            run.descend(loss + value_loss(critic, positions, batch, run))
        run.count(len(sizes))


@torch.no_grad()
def collect(
    model: ActorCritic, arena: Arena, run: Run, generator: torch.Generator
) -> tuple[Decisions, Lessons, Positions]:
    """Play some whole moves in every game."""
    steps, lessons, outcomes, seats, holdings = [], [], [], [], []
    for step in range(run.options.steps + 1):
        positions, _, movers = arena.look()
        seats.append(movers)
        holdings.append(Ragged(*map(run.tensor, seat_holdings(positions, arena.editions))))
        if step == run.options.steps:
            break
        moves = arena.moves()
        rows = rows_of(moves, positions[:, :OBSERVATION_SIZE], arena.editions, run.options.ratings)
        context, legal = run.tensor(moves.context), Ragged(*map(run.tensor, (rows, moves.counts)))
        policy = distribution(model.policy, context, legal)
        chosen = policy.sample(generator)
        tried = moves_to_try(policy, legal, arena, run, generator)
        counts = policy.totals(torch.zeros_like(policy.groups).index_fill_(0, tried, 1))
        made = moves.actions[tried.cpu().numpy()]
        after = afterstates(positions, counts.cpu().numpy(), made, arena.editions, run.draw_seed())
        taught = context[counts > 0], legal.rows[tried], counts[counts > 0]
        lessons.append((*taught, worths_of(after, model.critic, run)))
        outcomes.append(arena.play_moves((chosen - legal.starts).cpu().numpy(), run.now.points))
        steps.append((context, *without_ruled_out(legal, policy, chosen)))

    context, kept, counts, chosen, log_probs = map(torch.cat, zip(*steps, strict=True))
    rewards, ended = map(np.stack, zip(*outcomes, strict=True))
    if ended.any():
        run.note(game_length=1 / ended.mean())
    own, targets = estimate(model.critic, holdings, np.hstack(seats), rewards, ended, run)
    decisions = Decisions(context, Ragged(kept, counts), chosen, log_probs, own)
    return decisions, Lessons(*map(torch.cat, zip(*lessons, strict=True))), targets


def distribution(policy: MoveScorer, context: Tensor, moves: Ragged) -> RaggedCategorical:
    games = torch.repeat_interleave(moves.counts)
    return RaggedCategorical(policy(context, moves), games, len(context))


def moves_to_try(
    policy: RaggedCategorical, legal: Ragged, arena: Arena, run: Run, generator: torch.Generator
) -> Tensor:
    """Their rows. Against another agent there are none: the critic never sees its turns."""
    draws = torch.rand(arena.games, generator=generator, device=run.device)
    looking = (draws < run.options.lookahead) & (legal.counts > 1) & run.tensor(arena.selfplay)
    rows = looking[policy.groups].nonzero()[:, 0]
    wider = RaggedCategorical(policy.logs[rows] / TRYING, policy.groups[rows], arena.games)
    return rows[wider.several(TRIED, generator)]


def worths_of(after: Afterstates, critic: Holdings, run: Run) -> Tensor:
    """What each move earns its seat, and what the critic expects to follow."""
    rows, players, wins, points = map(run.tensor, after)
    values = critic(Ragged(rows, players))
    return (torch.where(wins != 0, wins, values) + run.now.points * points)[:, 0]


def without_ruled_out(
    legal: Ragged, policy: RaggedCategorical, chosen: Tensor
) -> tuple[Tensor, ...]:
    """The rows and counts that are left, and the chosen move's place and log-probability there."""
    kept = (policy.logs > RULED_OUT).index_fill_(0, chosen, True)
    places, rows = kept.cumsum(0) - kept.long(), legal.rows.index_select(0, kept.nonzero()[:, 0])
    log_probs = policy.logs[chosen] - policy.totals(policy.logs.exp() * kept).log()
    return rows, policy.totals(kept.long()), places[chosen] - places[legal.starts], log_probs


def estimate(
    critic: Holdings, holdings: list[Ragged], seats: Array, rewards: Array, ended: Array, run: Run
) -> tuple[Tensor, Positions]:
    """The mover's advantage at each decision, and the critic's targets.

    A round's return ends with the value of its scores: what the critic makes of the next round's
    first position with the cards left out. That value is fitted to the next round's return.
    """
    (steps, games), samples = ended.shape, ended.size
    described = Ragged.joined(holdings)
    dealt = just_dealt(described)
    firsts = dealt.nonzero()[:, 0]
    undealt = described.of(firsts)
    undealt.rows.mul_(run.tensor(before_the_deal()))

    values = torch.cat([critic(step) for step in holdings])
    score_values = torch.zeros_like(values).index_copy(0, firsts, critic(undealt))
    order = clockwise(run.tensor(seats), described.counts)

    def by_seat(from_mover: Tensor) -> Array:
        turned = torch.zeros_like(from_mover).scatter(1, order, from_mover)
        return turned.view(steps + 1, games, -1).cpu().numpy()

    cut = dealt[games:].view(steps, games).cpu().numpy() & ~ended
    rewards = rewards + by_seat(score_values)[1:] * cut[..., None]
    by_step = advantages(rewards, ended | cut, by_seat(values), run.options.gae_lambda)
    gae = run.tensor(by_step).flatten(0, 1).gather(1, order[:samples])
    returns = torch.cat([gae + values[:samples], values[samples:]])
    run.note(explained=1 - gae[:, 0].var() / returns[:samples, 0].var().clamp(min=1e-8))
    both = Ragged.joined([*holdings[:-1], undealt])
    return gae[:, 0], Positions(both, torch.cat([returns[:samples], returns[firsts]]))


def just_dealt(holdings: Ragged) -> Tensor:
    """Which positions are a round's first lead."""
    return holdings.rows[holdings.starts, SeatHolding.place("first_lead").start] != 0


def policy_loss(policy: MoveScorer, decisions: Decisions, batch: Tensor, run: Run) -> Tensor:
    moves, advantage = decisions.moves.of(batch), decisions.advantages[batch]
    now = distribution(policy, decisions.context.index_select(0, batch), moves)
    log_probs = now.logs.index_select(0, moves.starts + decisions.chosen[batch])
    change = log_probs - decisions.log_probs[batch]
    ratio, scaled = change.exp(), advantage / (advantage.square().mean().sqrt() + 1e-8)
    loss = -torch.min(scaled * ratio, scaled * ratio.clamp(1 - CLIP, 1 + CLIP)).mean()
    entropy = now.entropy().mean()
    run.note(policy_loss=loss, entropy=entropy, approx_kl=(ratio - 1 - change).mean())
    return loss - run.now.entropy * entropy


def lesson_loss(policy: MoveScorer, lessons: Lessons, batch: Tensor, run: Run) -> Tensor:
    """Only the differences within a decision count, so most of the deal's luck cancels."""
    moves = Ragged(lessons.moves, lessons.counts).of(batch)
    worths = Ragged(lessons.worths, lessons.counts).of(batch).rows
    now = distribution(policy, lessons.context.index_select(0, batch), moves)
    errors = now.logs - worths / WORTH
    means = (now.totals(errors) / moves.counts).index_select(0, now.groups)
    loss = huber_loss(errors, means, reduction="sum", delta=OUTLIER) / len(batch)
    run.note(lesson_loss=loss)
    return loss


def value_loss(critic: Holdings, positions: Positions, batch: Tensor, run: Run) -> Tensor:
    loss = (critic(positions.seats.of(batch)) - positions.returns[batch]).square().sum(1).mean()
    run.note(value_loss=loss)
    return loss
