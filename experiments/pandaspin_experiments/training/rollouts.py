"""Playing an update's decisions, and working out each seat's returns."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from pandaspin_agents import advantages
from pandaspin_agents.nn import Categorical, Choices, MoveNet
from pandaspin_agents.nn.ragged import Ragged
from pandaspin_env.constants import MAX_PLAYERS
from pandaspin_env.typing import Array, Bytes

from .arena import Arena
from .networks.critics import Critic
from .networks.learner import Learner
from .run import Run
from .samples import Samples

UNSEEN = np.empty((0, 0), np.int8)


class Turn(NamedTuple):
    """One decision of the learner's in each game, and what came of it."""

    choices: Choices
    policy: Categorical
    chosen: Tensor
    """The place of the choice that was made, among its decision's."""
    actions: Array
    """[choices, ids]: the action ids that make each choice."""
    positions: Bytes
    """As `state()`, before the decision. It is empty if the learner has no critic."""
    seats: Array
    selfplay: Array
    """Whether the learner had every seat."""
    rewards: Array
    """[games, 5], by seat, up to the learner's next decision."""
    ended: Array
    round_over: Array


@torch.no_grad()
def play(
    learner: Learner,
    arena: Arena,
    run: Run,
    behaviour: Callable[[Choices], Categorical] | None = None,
    points: float | None = None,
) -> Iterator[Turn]:
    """Make `steps` decisions in every game, by whole moves or by actions as the network asks.

    Args:
        learner: It decides.
        arena: The games.
        run: The run.
        behaviour: Gives the policy to draw from, in place of the learner's.
        points: The shaping reward for a point. By default `run.now.points`.
    """
    actor, points = learner.actor, run.now.points if points is None else points
    for _ in range(run.options.steps):
        seats, selfplay = arena.seats, arena.selfplay
        positions = arena.look().positions if learner.has_critic else UNSEEN
        if isinstance(actor, MoveNet):
            moves = arena.moves()
            choices, actions = actor.choices(moves), moves.actions
        else:
            choices = actor.choices(arena.observe())
            actions = choices.rows.numpy(force=True)[:, None]
        policy = (behaviour or learner.policy)(choices)
        chosen = policy.sample(run.generator)
        if isinstance(actor, MoveNet):
            outcome = arena.play_moves(chosen.numpy(force=True), points)
        else:
            outcome = arena.play(actions[(choices.starts + chosen).numpy(force=True), 0], points)
        decided = choices, policy, chosen, actions, positions, seats, selfplay
        yield Turn(*decided, *outcome, arena.round_over)


@torch.no_grad()
def collect(
    learner: Learner, arena: Arena, run: Run, turns: Iterable[Turn] | None = None
) -> Samples:
    """An update's decisions, with generalised advantage estimates that keep the seats apart.

    Args:
        learner: It decides, and its critic values each position for every seat.
        arena: The games.
        run: The run.
        turns: What `play` yields, if you want to see or to steer it.

    Returns:
        The columns `choices`, `chosen`, `log_probs` and `advantages`, of the seat that decided;
        and the critic's `positions`, with their `returns` for each seat, from that one.
    """
    decisions, positions, outcomes, seats = [], [], [], []
    for turn in play(learner, arena, run) if turns is None else turns:
        made = {"chosen": turn.chosen, "log_probs": turn.policy.log_prob(turn.chosen)}
        decisions.append(Samples(choices=turn.choices, **made))
        positions.append(learner.critic.read(turn.positions, arena.editions))
        outcomes.append((turn.rewards, turn.ended))
        seats.append(turn.seats)
    last = arena.look()
    positions.append(learner.critic.read(last.positions, arena.editions))
    rewards, ended = map(np.stack, zip(*outcomes, strict=True))
    if ended.any():
        run.note(game_length=1 / ended.mean())
    order = _clockwise(*map(run.tensor, (np.stack([*seats, last.seats]), arena.players)))
    own, returns = _estimate(learner.critic, positions, order, rewards, ended, run)
    run.note(explained=1 - own.var() / returns[:, 0].var().clamp(min=1e-8))
    valued = Ragged.joined(positions[:-1])
    return Samples.joined(decisions).having(advantages=own, positions=valued, returns=returns)


def _estimate(
    critic: Critic, positions: list[Ragged], order: Tensor, rewards: Array, ended: Array, run: Run
) -> tuple[Tensor, Tensor]:
    """The mover's advantage at each decision, and each seat's return.

    If the critic can value a round's first position with the cards left out, the round before
    ends there with that value. So the luck of the next deal adds no noise to its returns.
    """
    values = torch.stack([critic(step) for step in positions])
    firsts, undealt = critic.undealt(Ragged.joined(positions[1:]))
    before_deal, dealt = torch.zeros_like(values[1:]), np.zeros_like(ended)
    before_deal.view(-1, MAX_PLAYERS)[firsts] = critic(undealt)
    dealt.flat[firsts.numpy(force=True)] = True

    def by_seat(from_mover: Tensor, seats: Tensor) -> Array:
        return torch.zeros_like(from_mover).scatter(2, seats, from_mover).numpy(force=True)

    rewards = rewards + by_seat(before_deal, order[1:]) * ~ended[..., None]
    estimates = advantages(rewards, ended | dealt, by_seat(values, order), run.options.gae_lambda)
    from_mover = run.tensor(estimates).gather(2, order[:-1])
    return from_mover[..., 0].flatten(), (from_mover + values[:-1]).flatten(0, 1)


def _clockwise(seats: Tensor, players: Tensor) -> Tensor:
    """[..., 5]: the seats, from the one to move. The empty ones stay in their places."""
    steps, players = torch.arange(MAX_PLAYERS, device=seats.device), players[:, None]
    return torch.where(steps < players, (seats[..., None] + steps) % players, steps)
