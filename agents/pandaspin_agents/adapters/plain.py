"""A user's object with `act`, or a function from an observation to an action, as an agent."""

import copy
import inspect
from collections.abc import Mapping
from typing import Any

import numpy as np

from pandaspin_env import Edition, SettingError
from pandaspin_env.envs.seating.memory import ask, history_wanted
from pandaspin_env.errors import shown
from pandaspin_env.formats.arguments import as_seed
from pandaspin_env.formats.names import as_action
from pandaspin_env.typing import Array, Bytes

from ..base import Agent
from ..observations import is_single
from .models import is_torch_module
from .recipes import Recipe, described


class CustomAgent(Agent):
    """Shows its player one observation at a time.

    If the player has `new_game()`, each game and seat gets a copy of it, which is its memory.
    With a recipe, a constructor that takes `edition` is called once for each edition played.
    """

    batched = False

    def __init__(
        self, player: Any, seed: int | None, edition: Edition | None, recipe: Recipe | None = None
    ) -> None:
        self.player, self._recipe, self._seed = player, recipe, seed
        self.history = history_wanted(player)
        self.rng = np.random.default_rng(as_seed(seed))
        own = getattr(player, "edition", None)
        self._edition = edition or (own if isinstance(own, Edition) else Edition.house())
        self._by_edition = {self._edition: player}
        self.edition = self._edition

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_own_player" in state:  # as both releases stored it
            player, arguments = state["player"], state.get("_arguments") or {}
            recipe = Recipe(type(player), arguments) if state["_own_player"] else None
            state = vars(CustomAgent(player, 0, state["edition"], recipe)) | {"rng": state["rng"]}
        vars(self).update(state)

    def __repr__(self) -> str:
        return f"<{getattr(self.player, '__name__', type(self.player).__name__)}>"

    @property
    def edition(self) -> Edition:
        return self._edition

    @edition.setter
    def edition(self, edition: Edition) -> None:
        if self._recipe and self._recipe.takes("edition"):
            self.player = self._recipe.build_once(self._by_edition, self._seed, edition)
        elif isinstance(own := getattr(self.player, "edition", ""), Edition | None):
            chosen_by_user = self._recipe and "edition" in self._recipe.arguments
            if own != edition and not chosen_by_user:
                self.player.edition = edition
        self._edition = edition

    def reseed(self, seed: int | None) -> None:
        super().reseed(seed)
        self.player, self._seed = self._reseeded(self.player, seed), seed
        self._by_edition = {self._edition: self.player}

    def new_memory(self, count: int) -> Any:
        if not callable(getattr(self.player, "new_game", None)):
            return self.player.new_memory(count) if hasattr(self.player, "new_memory") else None
        players = np.empty(count, object)
        for row, seed in enumerate(self.rng.integers(2**32, size=count).tolist()):
            players[row] = player = self._reseeded(self._copy(), seed)
            player.new_game()
        return players

    def decide(
        self, observations: Bytes, masks: Bytes, history: Bytes | None = None, memory: Any = None
    ) -> Array:
        actions = self._each("act", observations, masks, history, memory)
        return np.array([as_action(action) for action in actions], np.int64)

    def _probabilities(self, observations: Bytes, masks: Bytes, **extras: Any) -> Array:
        if not callable(getattr(self.player, "probabilities", None)):
            return super()._probabilities(observations, masks, **extras)
        return np.array(self._each("probabilities", observations, masks, **extras), float)

    def _extras(self, observation: Mapping[str, Any], memory: Any, rows: int) -> dict[str, Any]:
        # A class that has only `act` may keep a number named `history` for its own use.
        if memory is None and "history" not in observation and self.new_memory(0) is None:
            return {}
        return super()._extras(observation, memory, rows)

    def _each(
        self,
        method: str,
        observations: Bytes,
        masks: Bytes,
        history: Bytes | None = None,
        memory: Any = None,
    ) -> list[Any]:
        """Call the player's method for each row."""
        answers = []
        for row, (observation, mask) in enumerate(zip(observations, masks, strict=True)):
            seen = {"observation": observation, "action_mask": mask}
            if history is not None:
                seen["history"] = history[row]
            if memory is None:
                answers.append(getattr(self.player, method, self.player)(seen))
            elif hasattr(self.player, "new_game"):
                answers.append(getattr(memory[row], method)(seen))
            else:
                answers.append(getattr(self.player, method)(seen, memory[row : row + 1]))
        return answers

    def _reseeded(self, player: Any, seed: int | None) -> Any:
        if hasattr(player, "reseed"):
            player.reseed(seed)
        elif self._recipe and self._recipe.takes("seed"):
            return self._recipe.build(seed, self.edition)
        return player

    def _copy(self) -> Any:
        try:
            return copy.deepcopy(self.player)
        except Exception as error:
            if self._recipe:
                return self._recipe.build(0, self.edition)
            raise SettingError(
                f"{shown(self)} has new_game(), so each game and seat needs a copy of it, but "
                f"copying raised {described(error)}; give its class instead"
            ) from error


class OpponentAgent(CustomAgent):
    """An environment's `Opponent`, whose `act` may take a batch.

    Unless its `batched` says, it is offered batches until one shows whether it takes them.
    """

    def __init__(self, player: Any, seed: int | None, edition: Edition | None) -> None:
        super().__init__(player, seed, edition)
        batched = getattr(player, "batched", None)
        self.batched, self._on_trial = batched is not False, not isinstance(batched, bool)

    def act(self, observation: Mapping[str, Any], memory: Any = None) -> Any:
        if is_single(observation) or (self.batched and not self._on_trial):
            return ask(self.player, observation, memory)
        if self.batched and (actions := self._try(observation, memory)) is not None:
            return actions
        self.batched = False
        return super().act(observation, memory)

    def _try(self, batch: Mapping[str, Any], memory: Any) -> Array | None:
        rows = np.arange(len(batch["action_mask"]))
        trial = None if memory is None else memory[rows]
        try:
            actions = np.asarray(ask(self.player, batch, trial))
        except Exception:  # a true fault is raised again when it is asked about one game
            return None
        if actions.shape != rows.shape:
            return None
        if memory is not None:
            memory[rows] = trial
        self._on_trial = len(rows) == 1
        return actions


def plays(player: Any) -> bool:
    """Whether it has a method `act`. In a torch module, `act` is often an activation instead."""
    if is_torch_module(player):
        cls = player if isinstance(player, type) else type(player)
        return inspect.isfunction(inspect.getattr_static(cls, "act", None))
    return callable(getattr(player, "act", None))
