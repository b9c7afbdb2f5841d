"""Any agent as an OpenSpiel policy."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from open_spiel.python.policy import Policy

from ...errors import SettingError
from ...typing import Array
from ..seating.agents import as_agent, tell_edition
from ..seating.memory import fresh_memory, history_wanted
from ..seating.probabilities import checked_probabilities
from .game import PandaSpinGame
from .state import BaseState


class AgentPolicy(Policy):
    """An agent's probabilities, for OpenSpiel's algorithms. It plays every seat.

    An agent with memory is first shown the seat's earlier decisions. A mixture's members count by
    how likely each was to make those decisions, which plays exactly as drawing one does.

    Args:
        game: From `pyspiel.load_game("pandaspin", ...)`.
        agent: Anything that `pandaspin_agents.make` takes. It is told the game's edition.

    Raises:
        SettingError: It is not an agent.
    """

    def __init__(self, game: PandaSpinGame, agent: Any) -> None:
        super().__init__(game, list(range(game.num_players())))
        self._edition = game.episodes.setup.edition
        self._members = as_agent(agent, None, self._edition).weighted_members()

    def action_probabilities(
        self, state: BaseState, player_id: int | None = None
    ) -> dict[int, float]:
        """The probability of each legal action of the seat to move."""
        if state.current_player() < 0 or player_id not in (None, state.current_player()):
            return {}
        for _, member in self._members:
            tell_edition(member, self._edition)
        weights = np.array([weight for weight, _ in self._members])
        memories = [fresh_memory(member, 1) for _, member in self._members]
        if len(memories) > 1 or memories[0] is not None:
            for past, action in _earlier_decisions(state):
                likely = weights * self._ask(past, memories)[:, past.legal_actions().index(action)]
                weights = likely / likely.sum() if likely.any() else weights
        shares = weights @ self._ask(state, memories)
        return dict(zip(state.legal_actions(), shares.tolist(), strict=True))

    def _ask(self, state: BaseState, memories: list[Any]) -> Array:
        """[members, legal actions]."""
        shares = []
        for (_, member), memory in zip(self._members, memories, strict=True):
            seen = state.observe(state.current_player(), history_wanted(member)) or {}
            batch = {name: part[None] for name, part in seen.items()}
            shares.append(checked_probabilities(member, batch, memory))
        return np.array(shares)


def _earlier_decisions(state: BaseState) -> Iterator[tuple[BaseState, int]]:
    steps, past = state.full_history(), state.get_game().new_initial_state()
    if not steps or steps[0].player >= 0:  # a true game begins with chance
        raise SettingError("a resampled state has no past, which a mixture or a memory needs")
    for step in steps:
        if step.player == state.current_player():
            yield past, step.action
        past.apply_action(step.action)
