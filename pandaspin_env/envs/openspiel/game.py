"""The game's type and parameters."""

from typing import Any

import pyspiel

from ...constants import ACTIONS, MAX_PLAYERS
from ...engine.rules.state import MIN_PLAYERS
from ...errors import SettingError, shown
from ...formats.arguments import choice
from ...game.settings import (
    ALL_EVENTS,
    DEFAULT_MAX_CYCLES,
    DEFAULT_PLAYERS,
    GAME_DEFAULTS,
    check_env,
)
from ...tree.nodes import Node
from . import cards, seeded
from .observer import Observer
from .state import BaseState

LONGEST = 2**30 - 1  # OpenSpiel adds the decisions and the chance nodes up in 32 bits

# OpenSpiel has neither None nor lists, so "" is "at random", and a list is words with spaces.
_LISTS = ("mandate", "suits")
_DEFAULTS: dict[str, Any] = {
    "players": DEFAULT_PLAYERS,
    **{name: "" if value is None else value for name, value in GAME_DEFAULTS.items()},
    "max_cycles": DEFAULT_MAX_CYCLES,
    "history": ALL_EVENTS,
    "chance": "seed",
}
_TYPE = pyspiel.GameType(
    short_name="pandaspin",
    long_name="Panda Spin with Mandate of Heaven",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=MAX_PLAYERS,
    min_num_players=MIN_PLAYERS,
    provides_information_state_string=True,
    provides_information_state_tensor=True,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification=_DEFAULTS,
)


class PandaSpinGame(pyspiel.Game):
    """The actions, observations and `win` reward of `pandaspin_v0`. `pyspiel.load_game` makes one.

    Args:
        params: The settings of `Game`, with `""` for None and words with spaces for a list, and
            `max_cycles`. `history` is the number of events in an information state's tensor.
            `chance` is `seed`, for four nodes that draw a seed, or `cards`, for a node a card.

    Attributes:
        episodes: The checked settings.

    Raises:
        SettingError: A parameter is not one of those allowed.

    Example:
        >>> game = pyspiel.load_game("pandaspin", {"players": 2, "chance": "cards"})
        >>> game.new_initial_state().is_chance_node()
        True
    """

    def __init__(self, params: dict[str, Any] | None = None) -> None:
        given = _DEFAULTS | (params or {})
        given |= {name: given[name].split() for name in _LISTS}
        settings: Any = {
            name: None if value in ("", []) else value for name, value in given.items()
        }
        by_cards = choice("chance", settings.pop("chance"), ("seed", "cards"))
        self.episodes = check_env(settings.pop("players"), settings)
        self.roots = Node.roots(self.episodes.setup) if by_cards else []
        players = self.episodes.setup.players
        info = pyspiel.GameInfo(
            num_distinct_actions=ACTIONS,
            max_chance_outcomes=cards.FIRST_SETUP + len(self.roots) if by_cards else seeded.BYTE,
            num_players=players,
            min_utility=-1 / (players - 1),
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=min(self.episodes.max_cycles or LONGEST, LONGEST),
        )
        super().__init__(_TYPE, info, params or {})

    def __reduce__(self) -> tuple[Any, ...]:
        """OpenSpiel's own pickling drops a Python game's attributes."""
        return PandaSpinGame, (self.get_parameters(),)

    def new_initial_state(self) -> BaseState:
        """The state before any chance."""
        return cards.CardByCardState(self) if self.roots else seeded.PandaSpinState(self)

    def max_chance_nodes_in_history(self) -> int:
        """The most chance nodes in one game."""
        if not self.roots:
            return seeded.SEED_BYTES
        return cards.ROUND_CHANCES if self.episodes.setup.one_round else LONGEST

    def make_observer(self, *args: Any, **kwargs: Any) -> Any:
        """OpenSpiel's wrapper of `make_py_observer`; or None, as its own games give."""
        given = (*args, *kwargs.values())
        kind = next((each for each in given if isinstance(each, pyspiel.IIGObservationType)), None)
        return self.make_py_observer(kind) and super().make_observer(*args, **kwargs)

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> Observer | None:
        """An observer of the table and of one seat's cards; or None, for any other kind."""
        if params:
            raise SettingError(f"an observer takes no params, not {shown(params)}")
        kind = iig_obs_type or pyspiel.IIGObservationType(perfect_recall=False)
        if not kind.public_info or kind.private_info != pyspiel.PrivateInfoType.SINGLE_PLAYER:
            return None
        return Observer(self.episodes.history if kind.perfect_recall else None)


pyspiel.register_game(_TYPE, PandaSpinGame)
