"""Games between frozen agents, paid for from a run's budget."""

from collections.abc import Sequence

import numpy as np

from pandaspin_agents import Agent
from pandaspin_env.constants import win_rewards
from pandaspin_env.typing import Array

from ..tournaments.matches import GAMES_AT_ONCE, Match, deal_seeds, duplicate
from .editions import drawn_editions
from .run import Run

FIRST_DEALS = 2  # which show how long a game is


def mean_rewards(
    agent: Agent, rivals: Sequence[Agent], decisions: int, run: Run
) -> tuple[Array, int]:
    """An agent's mean reward against a table of each rival, on the same duplicate deals.

    Args:
        agent: It has each seat in turn.
        rivals: Each has all the other seats, in its own games.
        decisions: About how many to spend, in all the seats together.
        run: It gives the game and the seeds.

    Returns:
        A reward from -1 to 1 for each rival, and the decisions that were made, for `run.count`.
    """
    players, rewards, spent, deals = run.options.players, list[Array](), 0, FIRST_DEALS
    for each in (agent, *rivals):
        each.reseed(run.draw_seed())
    while deals > 0:
        seeds = deal_seeds(run.draw_seed(), deals)
        tables = ([0] + [1 + place] * (players - 1) for place in range(len(rivals)))
        parts = zip(*(duplicate(table, seeds) for table in tables), strict=True)
        seating, game_seeds = map(np.concatenate, parts)
        settings = {name: value for name, value in run.settings.items() if name != "players"}
        if run.options.editions:
            drawn = drawn_editions(run.options.editions, len(run.options.editions), run.draw_seed())
            settings["edition"] = drawn[run.draw_seed() % len(drawn)]
        match = Match([agent, *rivals], seating, game_seeds, **settings).play()
        rewards.append(win_rewards(match.winners, players)[seating == 0].reshape(len(rivals), -1))
        spent += match.decisions(run.options.network != "actions")
        # The lengths vary, so it spends what is left in a few goes.
        played = sum(each.shape[1] for each in rewards) // players
        affordable = min(int((decisions - spent) * played / max(spent, 1)), 8 * played)
        deals = min(affordable, max(1, GAMES_AT_ONCE // (players * len(rivals))))
    return np.concatenate(rewards, axis=1).mean(axis=1), spent
