"""An agent's probabilities for whole moves. An agent itself rates one action at a time."""

import heapq
from functools import cache
from typing import NamedTuple

import numpy as np

from pandaspin_agents import Agent
from pandaspin_agents.base import Assessment
from pandaspin_env import Game, Move
from pandaspin_env.game.spelling import MID_MOVE, move_ended_by

LIKELIEST = 4
NEGLIGIBLE = 0.005
Actions = tuple[int, ...]


class Odds(NamedTuple):
    moves: dict[Move, float]
    """The likeliest moves, best first, and the one that was played."""
    value: float | None


def odds_of(agent: Agent, game: Game, played: Move) -> Odds:
    """A move's probability is the product of its actions'. The agent sees the mover's view only."""
    seat = game.to_move or 0

    @cache
    def after(actions: Actions) -> Game:
        if not actions:
            return game
        later = after(actions[:-1]).copy()
        later.apply(actions[-1])
        return later

    @cache
    def assessed(actions: Actions) -> Assessment:
        seen = after(actions).observe(seat)
        forced = seen["action_mask"].sum() == 1
        return Assessment(seen["action_mask"], None) if forced else agent.assess(seen)

    moves: dict[Move, float] = {}
    frontier: list[tuple[float, Actions]] = [(-1.0, ())]  # the likeliest beginning comes first
    while frontier and len(moves) < LIKELIEST:
        odds, actions = heapq.heappop(frontier)
        if actions and after(actions)._state.question not in MID_MOVE:
            moves[move_ended_by(actions[-1], after(actions[:-1])._state)] = -odds
            continue
        shares = assessed(actions).probabilities
        for action in np.flatnonzero(shares * -odds >= NEGLIGIBLE).tolist():
            heapq.heappush(frontier, (odds * float(shares[action]), (*actions, action)))

    spelled = tuple(game._spell(played))
    steps = [assessed(spelled[:index]) for index in range(len(spelled))]
    moves[played] = float(
        np.prod([step.probabilities[a] for step, a in zip(steps, spelled, strict=True)])
    )
    return Odds(moves, next((float(step.value) for step in steps if step.value is not None), None))
