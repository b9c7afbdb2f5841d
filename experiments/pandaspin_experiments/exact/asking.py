"""An agent's plan in a tree, found by asking it for its probabilities in batches."""

import copy
from typing import Any

import numpy as np

from pandaspin_agents import Agent
from pandaspin_agents.base import one_hot
from pandaspin_env import SettingError
from pandaspin_env.envs.seating.memory import ask, fresh_memory, history_wanted
from pandaspin_env.envs.seating.probabilities import checked_probabilities
from pandaspin_env.errors import shown
from pandaspin_env.tree.trees import Tree
from pandaspin_env.typing import Array

from .policies import Answers, batches, spans

SAMPLE = 32  # new memories that are compared
GROUP = 2**16  # the states of one depth whose memories are held at once


def plan_of(agent: Agent, tree: Tree, seat: int, draws: int = 0) -> Array:
    """The probability that the agent plays to each of a seat's sequences."""
    total = np.zeros(tree.sides[seat].sequences)
    for weight, member in agent.weighted_members():
        total += weight * _Questioning(member, tree, seat, draws).plan()
    return total


class _Questioning:
    """Asks about a state after the one before it, so that the agent's memory is right.

    A state that the agent's own play never reaches is not asked about.
    """

    def __init__(self, agent: Agent, tree: Tree, seat: int, draws: int) -> None:
        self.asked = _Sampled(agent, draws) if draws else agent
        self.agent, self.tree, self.seat, self.side = agent, tree, seat, tree.sides[seat]
        self.history, self.reach = history_wanted(agent), np.zeros(self.side.sequences)
        self.answers = Answers(tree, seat)
        self.by_parent = np.argsort(self.side.parents, kind="stable")
        children = np.bincount(self.side.parents, minlength=self.side.sequences)
        self.bounds = np.append(0, children.cumsum())

    def plan(self) -> Array:
        memory = fresh_memory(self.agent, SAMPLE)
        numbers = memory is not None and getattr(memory, "dtype", None) != np.dtype(object)
        if numbers and ((memory != memory[:1]) & (memory == memory)).any():  # NaN may mean unset
            raise SettingError(
                f"{shown(self.agent)} begins each game with a different memory, so its "
                "probabilities are not known: give each of its styles to a Mixture"
            )
        self.reach[0] = 1.0
        self.go_on(np.zeros(1, int), np.zeros(1, int), memory)
        return self.reach

    def go_on(self, sequences: Array, rows: Array, memory: Any) -> None:
        """Ask about all that follows these sequences. `rows` are their rows of `memory`."""
        places, owners = spans(self.bounds[sequences], self.bounds[sequences + 1])
        order = self.by_parent[places].argsort()  # neighbours share most of their way from the root
        states, rows = self.by_parent[places[order]], rows[owners[order]]
        for start in range(0, len(states), GROUP):
            group, own = states[start : start + GROUP], _copied(memory, rows[start : start + GROUP])
            plain = own is None and not self.history
            shares = self.answers.at(group, self.ask) if plain else self.ask(group, own)
            taken, owners = spans(self.side.firsts[group], self.side.firsts[group + 1])
            self.reach[taken] = self.reach[self.side.parents[group]][owners] * shares
            reached = self.reach[taken] > 0
            self.go_on(taken[reached], owners[reached], own)

    def ask(self, states: Array, memory: Any = None) -> Array:
        shares = []
        for batch in batches(len(states)):
            seen = self.tree.look(self.seat, states[batch], self.history)
            shares.append(
                checked_probabilities(self.asked, seen, None if memory is None else memory[batch])
            )
        return np.hstack(shares)


class _Sampled:
    """Gives, as an agent's probabilities, the shares of some draws of its action."""

    def __init__(self, agent: Agent, draws: int) -> None:
        self.agent, self.draws = agent, draws

    def __repr__(self) -> str:
        return repr(self.agent)

    def probabilities(self, batch: dict[str, Array], memory: Any = None) -> Array:
        rows, total = np.arange(len(batch["action_mask"])), np.zeros(batch["action_mask"].shape)
        for left in reversed(range(self.draws)):
            total += one_hot(ask(self.agent, batch, _copied(memory, rows) if left else memory))
        return total / self.draws


def _copied(memory: Any, rows: Array) -> Any:
    """These rows, with nothing shared between two copies of one."""
    if memory is None:
        return None
    copies = memory[rows]
    if getattr(copies, "dtype", None) == np.dtype(object):
        for row in range(len(copies)):
            copies[row] = copy.deepcopy(copies[row])
    return copies
