"""An agent that may not use the mandate. What it loses by that is what the mandate is worth."""

import numpy as np

from pandaspin_agents import Agent
from pandaspin_env.constants import ACTIVATE, FIRST_BET, HERALDS, OFFER, PASS, Observation
from pandaspin_env.envs.spaces import bets_needing_ability
from pandaspin_env.typing import Array, Bytes


class Barred(Agent):
    """Plays as `agent` does, but never uses `switch`, which is `abilities` or `variant`."""

    def __init__(self, agent: Agent, switch: str) -> None:
        super().__init__(0, agent.edition)
        self.agent, self.switch = agent, switch

    def decide(self, observations: Bytes, masks: Bytes) -> Array:
        allowed = masks.copy()
        if self.switch == "variant":
            allowed[:, HERALDS] = 0
        else:
            allowed[:, [ACTIVATE, OFFER]] = 0
            allowed[:, FIRST_BET:] &= ~bets_needing_ability(observations)

        actions, rows = allowed.argmax(axis=1), np.flatnonzero(allowed.sum(axis=1) > 1)
        # Where the agent's choice is barred, it is asked again as if the switch were off. Only a
        # player who faces a bet gets that far, so one that still insists can pass.
        for seen, legal in ((observations, masks), (self._switched_off(observations), allowed)):
            if len(rows):
                actions[rows] = self.agent.act(
                    {"observation": seen[rows], "action_mask": legal[rows]}
                )
                rows = rows[masks[rows, actions[rows]] > allowed[rows, actions[rows]]]
        actions[rows] = PASS
        return actions

    def _switched_off(self, observations: Bytes) -> Bytes:
        changed = observations.copy()
        changed[:, Observation.place(self.switch)] = 0
        return changed
