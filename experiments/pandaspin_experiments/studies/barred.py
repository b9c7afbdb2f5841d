"""An agent that may not use the mandate. What it loses by that is what the mandate is worth."""

import copy
from typing import Any

import numpy as np

from pandaspin_agents import Agent
from pandaspin_env.constants import ACTIVATE, FIRST_BET, HERALDS, OFFER, PASS, Observation
from pandaspin_env.envs.seating.memory import ask
from pandaspin_env.envs.spaces import bets_needing_ability
from pandaspin_env.typing import Array, Bytes


class Barred(Agent):
    """Plays as `agent` does, but never uses `switch`, which is `abilities` or `variant`."""

    def __init__(self, agent: Agent, switch: str) -> None:
        super().__init__(0, agent.edition)
        self.agent, self.switch = agent, switch
        self.history, self.batched = agent.history, agent.batched

    def new_memory(self, count: int) -> Any:
        return self.agent.new_memory(count)

    def decide(
        self, observations: Bytes, masks: Bytes, history: Bytes | None = None, memory: Any = None
    ) -> Array:
        allowed = masks.copy()
        if self.switch == "variant":
            allowed[:, HERALDS] = 0
        else:
            allowed[:, [ACTIVATE, OFFER]] = 0
            allowed[:, FIRST_BET:] &= ~bets_needing_ability(observations)

        def answers(rows: Array, seen: Bytes, legal: Bytes, own_memory: Any) -> Array:
            observation = {"observation": seen[rows], "action_mask": legal[rows]}
            if history is not None:
                observation["history"] = history[rows]
            return ask(self.agent, observation, own_memory)

        # An agent with memory is shown every decision, even where the bar leaves it one action.
        actions, open_rows = allowed.argmax(axis=1), allowed.sum(axis=1) > 1
        rows = np.flatnonzero(open_rows | (memory is not None))
        if not len(rows):
            return actions
        at_risk = np.flatnonzero(open_rows & (masks > allowed).any(axis=1))
        before = None if memory is None else copy.deepcopy(memory[at_risk])
        chosen = answers(rows, observations, masks, memory)
        actions[open_rows] = chosen[open_rows[rows]]

        # Where its choice is barred, it is asked again as if the switch were off, with its memory
        # as it was. Only a player who faces a bet gets that far, so one that insists can pass.
        refused = np.flatnonzero(
            masks[at_risk, actions[at_risk]] > allowed[at_risk, actions[at_risk]]
        )
        if len(rows := at_risk[refused]):
            again = None if before is None else before[refused]
            actions[rows] = answers(rows, self._switched_off(observations), allowed, again)
            if again is not None:
                memory[rows] = again
            actions[rows[masks[rows, actions[rows]] > allowed[rows, actions[rows]]]] = PASS
        return actions

    def _switched_off(self, observations: Bytes) -> Bytes:
        changed = observations.copy()
        changed[:, Observation.place(self.switch)] = 0
        return changed
