"""What every agent shares."""

import copy
import inspect
import pickle
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from pandaspin_env import Edition, Game, IllegalMoveError, Move, SettingError
from pandaspin_env.constants import ACTIONS
from pandaspin_env.envs.seating.agents import tell_edition
from pandaspin_env.envs.seating.memory import Memories, ask, has_rows, history_wanted
from pandaspin_env.errors import shown
from pandaspin_env.formats.arguments import as_edition, as_seed
from pandaspin_env.typing import Array, Bytes, FilePath

from .observations import as_history, as_rows, is_single


class Assessment(NamedTuple):
    """An agent's opinion of an observation. For a batch, both fields have a row for each."""

    probabilities: Array
    """By action. An agent with no network puts them all on the action that it takes."""
    value: Any
    """The reward that it expects from here: above 0 it is ahead. None if it has no estimate."""

    def like(self, observation: Mapping[str, Any]) -> "Assessment":
        """This assessment of a batch, without the batch's axis if the observation has none."""
        if not is_single(observation):
            return self
        value = None if self.value is None else float(self.value[0])
        return Assessment(self.probabilities[0], value)


class Agent(ABC):
    """A player. A subclass writes `decide`, and takes any randomness from `self.rng`.

    One instance may play many games and seats at once, including both hands of a duplicate deal.
    So keep what you learn during a game in memory (see `new_memory`), not in `self`.

    Args:
        seed: Seeds `self.rng`. None takes a seed from the operating system.
        edition: The edition that it will play, or its file. None is the house edition.

    Example:
        >>> class First(Agent):
        ...     def decide(self, observations, masks):
        ...         return masks.argmax(axis=1)
        >>> game = Game(players=2, seed=0)
        >>> game.play(First().choose(game))
    """

    history: int | str = 0
    """How many of the round's last events `decide` is given, or "all"."""
    batched: bool = True
    """False if a batch is no quicker than its rows. It is then asked one game at a time."""
    edition: Edition = Edition.house()
    """The edition that it plays. Whatever seats the agent sets this."""
    _recipe: Any = None  # if `make` called its class

    def __init__(self, seed: int | None = None, edition: Edition | FilePath | None = None) -> None:
        self.edition = as_edition(edition)
        self.reseed(seed)

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if vars(cls).keys() & {"act", "decide"} and "_probabilities" not in vars(cls):
            # It plays in another way than its parent, whose probabilities would be wrong.
            cls._probabilities = Agent._probabilities  # type: ignore[method-assign]

    @abstractmethod
    def decide(self, observations: Bytes, masks: Bytes, *args: Any, **kwargs: Any) -> Array:
        """Choose a legal action for each row. Each row has at least two to choose from.

        Two more arguments are passed by name, each only if the agent asks for it. `history` is
        `[rows, events, fields]`. `memory` has a row for each observation: change it in place.

        Args:
            observations: `[rows, observation size]`.
            masks: `[rows, actions]`.
        """

    def new_memory(self, count: int) -> Any:
        """Return an array with a row for each of `count` seats, as their games begin.

        The default is None, for an agent with no memory. A row is passed to `decide` at every
        decision of its seat in its game, and at no other time.
        """
        return None

    @cached_property
    def tallies(self) -> Counter[str]:
        """Counts of incidents, such as "illegal replies". A tournament reports their totals."""
        return Counter()

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"

    def reseed(self, seed: int | None) -> None:
        """Start `self.rng` again from a seed, and drop the memories that `choose` has kept."""
        self.rng = np.random.default_rng(as_seed(seed))
        vars(self).pop("_memories", None)

    def act(self, observation: Mapping[str, Any], memory: Any = None) -> Any:
        """Choose an action.

        Args:
            observation: One observation from any environment, or a batch of them.
            memory: For an agent with memory: `new_memory(rows)`, with one row for a single
                observation. It is changed in place.

        Returns:
            An action, or an array of them for a batch.

        Raises:
            SettingError: It is not an observation, or history or memory is missing.
            IllegalMoveError: The mask is empty, so the seat is not to move.
            ForfeitError: The agent gives up the game.
        """
        actions = self._answer(self.decide, observation, memory, lambda masks: masks.argmax(axis=1))
        return int(actions[0]) if is_single(observation) else actions

    def probabilities(self, observation: Mapping[str, Any], memory: Any = None) -> Array:
        """The distribution that `act` draws from. An agent that plays at random overrides this.

        Args:
            observation: As for `act`.
            memory: As for `act`, and changed in the same way.

        Returns:
            A probability for each action, with a row for each observation of a batch.

        Raises:
            SettingError: The agent plays at random, and does not say with what probabilities.
        """
        shares = self._answer(self._probabilities, observation, memory, lambda masks: masks * 1.0)
        return shares[0] if is_single(observation) else shares

    def assess(self, observation: Mapping[str, Any], memory: Any = None) -> Assessment:
        """Rate the actions and the position.

        Args:
            observation: As for `act`.
            memory: As for `act`, and changed in the same way. `recall` gives a copy to pass here.

        Returns:
            The agent's probabilities and value, with a row for each observation of a batch.
        """
        return Assessment(one_hot(ask(self, observation, memory)), None)

    def choose(self, game: Game) -> Move:
        """Choose a whole move for the seat to move, from what that seat may know.

        An agent with memory keeps it by game and seat. It is first shown any earlier decisions of
        the seat that it has not seen. So the move need not be played: a hint does no harm.

        Args:
            game: The game, which is not changed. The agent takes on its edition.

        Raises:
            IllegalMoveError: The game is over, or the agent's action is illegal.
            ForfeitError: The agent gives up the game.
        """
        return self._memories.move(self, game, self._sit_at(game))

    def recall(self, game: Game) -> Any:
        """A copy of the memory that `choose` would start from now, or None if it keeps none."""
        return self._memories.recall(self, game, self._sit_at(game))

    def replay_decision(self, observation: Mapping[str, Any], memory: Any) -> None:
        """Bring a memory of one row past a decision that has already been made."""
        self.act(observation, memory)

    def weighted_members(self) -> list[tuple[float, "Agent"]]:
        """Each agent that may play a whole game for this one, after its probability."""
        return [(1.0, self)]

    @cached_property
    def _memories(self) -> Memories:
        return Memories()

    def _sit_at(self, game: Game) -> int:
        if game.to_move is None:
            raise IllegalMoveError("the game is over, so there is no move to choose")
        tell_edition(self, game.edition)
        return game.to_move

    def _probabilities(self, observations: Bytes, masks: Bytes, **extras: Any) -> Array:
        """As `probabilities`, for what `decide` is given."""
        memory = extras.pop("memory", None)
        seen = {"observation": observations, "action_mask": masks, **extras}
        before = self._rng_state()
        trial, actions = ask(self, seen, copy.deepcopy(memory)), ask(self, seen, memory)
        if not np.array_equal(trial, actions) or self._rng_state() != before:
            raise SettingError(
                f"{shown(self)} plays at random, and its probabilities are not known: "
                "it needs a method probabilities(observation)"
            )
        return one_hot(actions)

    def _rng_state(self) -> bytes:
        return pickle.dumps(getattr(self, "rng", None))

    def _answer(
        self,
        decide: Callable[..., Array],
        observation: Mapping[str, Any],
        memory: Any,
        forced: Callable[[Bytes], Array],
    ) -> Array:
        """`decide` for the rows with a choice, and `forced` for the others."""
        observations, masks = as_rows(observation)
        extras = self._extras(observation, memory, len(masks))
        rows = (np.add.reduce(masks, 1, np.int16) > 1).nonzero()[0]
        if len(rows) and len(rows) == len(masks):
            return decide(observations, masks, **extras)
        answers = forced(masks)
        if len(rows):
            extras = {name: extra[rows] for name, extra in extras.items()}
            answers[rows] = decide(observations[rows], masks[rows], **extras)
            if "memory" in extras:
                memory[rows] = extras["memory"]
        return answers

    def _extras(self, observation: Mapping[str, Any], memory: Any, rows: int) -> dict[str, Any]:
        extras = {}
        if (events := history_wanted(self)) and _takes(type(self), "history"):
            extras["history"] = as_history(observation, rows, events, self)
        if memory is None:
            if self.new_memory(1) is not None:
                raise SettingError(
                    f"{shown(self)} has memory. Call choose(game), or keep "
                    "memory = agent.new_memory(1) for each game and seat, "
                    "and call act(observation, memory)"
                )
        elif not has_rows(memory, rows):
            raise SettingError(f"memory must have {rows} rows, as new_memory({rows}) gives")
        elif not _takes(type(self), "memory"):
            raise SettingError(f"{shown(self)} was given memory, but its decide() has no `memory`")
        else:
            extras["memory"] = memory
        return extras


@cache
def _takes(cls: type[Agent], name: str) -> bool:
    parameters = inspect.signature(cls.decide).parameters
    return name in parameters or any(each.kind == each.VAR_KEYWORD for each in parameters.values())


def one_hot(actions: Any) -> Array:
    """All the probability on one action, in each row."""
    return (np.asarray(actions)[..., None] == np.arange(ACTIONS)).astype(float)


def drawn(probabilities: Array, rng: np.random.Generator) -> Array:
    """An action for each row of probabilities. One with probability 0 is never drawn."""
    totals = probabilities.cumsum(axis=1)
    return (totals > rng.random((len(totals), 1)) * totals[:, -1:]).argmax(axis=1)


def wrong_edition(edition: Edition) -> SettingError:
    return SettingError(
        f"the observation and its mask are of no position in the edition {edition.name!r}: "
        "make the agent with the environment's edition"
    )
