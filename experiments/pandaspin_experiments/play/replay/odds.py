"""An agent's probabilities for whole moves. An agent itself rates one action at a time."""

import copy
import heapq
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from pandaspin_agents import Agent, Assessment
from pandaspin_env import Game, Move
from pandaspin_env.envs.seating.memory import observe_for

LIKELIEST = 4
NEGLIGIBLE = 0.005
Actions = tuple[int, ...]


class Odds(NamedTuple):
    """An agent's opinion at one decision."""

    moves: dict[Move, float]
    """The likeliest moves, best first, and the one that was played."""
    value: float | None


def odds_of(agent: Agent, game: Game, played: Move) -> Odds:
    """Ask an agent about the position. It sees only what the seat to move may know.

    A move's probability is the product of those of its actions. The agent's memory of the game
    is not changed.

    Args:
        agent: Any agent.
        game: A position, which is not changed.
        played: A legal move, which is listed however unlikely it is.
    """
    seat, start = game.to_move or 0, agent.recall(game)
    whole_moves = {tuple(game.actions(move)): move for move in game.legal_moves()}

    @cache
    def assessed(actions: Actions) -> tuple[Assessment, Any]:
        """Its opinion after the first actions of a move, and its memory once it has given it."""
        memory = assessed(actions[:-1])[1] if actions else start
        later = game.copy()
        for action in actions:
            later.apply(action)
        seen = observe_for(agent, later, seat)
        if seen["action_mask"].sum() == 1:
            return Assessment(seen["action_mask"], None), memory
        if memory is None:
            return agent.assess(seen), None
        memory = copy.deepcopy(memory)
        return agent.assess(seen, memory), memory

    moves: dict[Move, float] = {}
    frontier: list[tuple[float, Actions]] = [(-1.0, ())]  # the likeliest beginning comes first
    while frontier and len(moves) < LIKELIEST:
        odds, actions = heapq.heappop(frontier)
        if actions in whole_moves:
            moves[whole_moves[actions]] = -odds
            continue
        shares = assessed(actions)[0].probabilities
        for action in np.flatnonzero(shares * -odds >= NEGLIGIBLE).tolist():
            heapq.heappush(frontier, (odds * float(shares[action]), (*actions, action)))

    spelled, share, values = tuple(game.actions(played)), 1.0, []
    for index, action in enumerate(spelled):
        if share:
            opinion = assessed(spelled[:index])[0]
            share *= float(opinion.probabilities[action])
            values += [] if opinion.value is None else [float(opinion.value)]
    moves[played] = share
    return Odds(moves, values[0] if values else None)
