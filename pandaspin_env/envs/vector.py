"""Gymnasium's vector API over a batch of games: `gymnasium.make_vec("PandaSpin-v0", 256)`."""

from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space, create_empty_array
from numpy.typing import ArrayLike

from ..constants import SKIP
from ..errors import IllegalMoveError, SettingError, shown, unknown
from ..formats.arguments import as_seed, whole
from ..game.settings import DEFAULT_PLAYERS, EnvSettings
from ..typing import Array, Bytes
from .aec import option
from .batch import as_flags
from .seating.seats import Opponents
from .single_seat_batch import SingleSeatBatch, Turn, refuse_records

__all__ = ["PandaSpinVectorEnv"]

Observations = dict[str, Bytes]
Seeds = int | Sequence[int | None] | None


class PandaSpinVectorEnv(VectorEnv[Observations, ArrayLike, Array]):
    """Seat 0 of each game, with the seeding and autoreset rules of `SyncVectorEnv`.

    A row that shows a finished game allows only `skip`, so that a masked policy can act on it.

    Args:
        num_envs: How many games.
        players: Seats in each game, 2 to 5.
        opponents: As for `SingleSeatEnv`. Each is asked about many games at once if it can be.
        autoreset_mode: `NextStep`, `SameStep` or `Disabled`, as in Gymnasium.
        threads: As for `BatchEnv`.
        render_mode: Only None.
        max_episode_steps: Truncates an episode after so many of the learner's steps, as Gymnasium's
            `TimeLimit` does. Its last observation keeps its mask.
        **settings: As for `pandaspin_v0.env`.

    Raises:
        SettingError: A setting or an opponent is not one of those allowed.

    Example:
        >>> envs = PandaSpinVectorEnv(8, players=2, opponents="greedy")
        >>> observations, infos = envs.reset(seed=0)
        >>> observations, rewards, *_ = envs.step(observations["action_mask"].argmax(axis=1))
    """

    _limit: int | None = None

    def __init__(
        self,
        num_envs: int = 1,
        players: int = DEFAULT_PLAYERS,
        opponents: Opponents = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int | None = None,
        render_mode: None = None,
        max_episode_steps: int | None = None,
        **settings: Unpack[EnvSettings],
    ) -> None:
        if render_mode is not None:
            raise SettingError(f"render_mode={shown(render_mode)} needs vectorization_mode='sync'")
        try:
            self._mode = AutoresetMode(autoreset_mode)
        except ValueError:
            modes = [mode.value for mode in AutoresetMode]
            raise SettingError(unknown("autoreset_mode", autoreset_mode, modes)) from None
        self.metadata = {"autoreset_mode": self._mode, "render_modes": []}
        self.num_envs = games = whole("num_envs", num_envs, 1)
        self._seated = SingleSeatBatch(games, players, opponents, None, threads, **settings)
        self.single_observation_space = self._seated.observation_space
        self.single_action_space = self._seated.batch.single_action_space
        self.observation_space = batch_space(self.single_observation_space, games)
        self.action_space = batch_space(self.single_action_space, games)
        # The batch restarts a game at once. These rows still show the old one's end.
        self._held = np.zeros(games, bool)
        self._final: Any = create_empty_array(self.single_observation_space, games)
        self._steps = np.zeros(games, np.int64)
        if max_episode_steps not in (None, -1):  # Gymnasium's two ways to say that there is none
            self._limit = whole("max_episode_steps", max_episode_steps, 1)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"_steps": np.zeros(state["num_envs"], np.int64)} | state)
        self._final = {key: rows.copy() for key, rows in self._final.items()}
        masks = self._final["action_mask"]
        masks[~masks.any(axis=1), SKIP] = 1  # the first release stored them empty

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        """Game i gets `seed + i`, or the list's. `options["reset_mask"]` restarts only some."""
        refuse_records(options)
        chosen = as_flags("reset_mask", option(options, "reset_mask"), self.num_envs)
        seeds = self._seed_each(seed)
        seeded = chosen & [each is not None for each in seeds]
        if not seeded.all():
            self._seated.reset(None, chosen & ~seeded & ~self._held)
        if seeded.any():
            super().reset(seed=seeds[seeded.argmax()])
            self._seated.reset([each or 0 for each in seeds], seeded)
        self._held &= ~chosen
        self._steps[chosen] = 0
        return self._show(self._seated.observe()), _infos(np.zeros_like(chosen), chosen)

    def step(self, actions: ArrayLike) -> tuple[Observations, Array, Array, Array, dict[str, Any]]:
        """Take an action in each game, and play on to the learner's next decision."""
        if self._mode == AutoresetMode.DISABLED and self._held.any():
            raise IllegalMoveError(
                f"game {self._held.argmax()} is over; restart it with options['reset_mask']"
            )
        turn = self._seated.take_turn(actions, ~self._held if self._held.any() else None)
        if self._limit:
            turn = self._limited(turn, self._limit)
        ended, every = turn.terminated | turn.truncated, np.ones(self.num_envs, bool)
        if self._mode == AutoresetMode.SAME_STEP:
            infos = _infos(~every, every) | (_final_infos(turn, ended) if ended.any() else {})
        else:
            infos, self._held = _infos(turn.won, every), ended
            for key, rows in turn.final.items():
                self._final[key][ended] = rows
        observations = self._show(turn.observation)
        return observations, turn.reward.astype(float), turn.terminated, turn.truncated, infos

    def action_masks(self) -> Array:
        """Which actions are legal, as booleans."""
        return self._show(self._seated.observe())["action_mask"].astype(bool)

    def set_opponents(self, opponents: Opponents, where: ArrayLike | None = None) -> None:
        """Replace the opponents. Each game in play keeps its own until it ends or is reset.

        Args:
            opponents: As for the constructor.
            where: A flag for each game, to replace only some games' opponents.
        """
        self._seated.set_opponents(opponents, where)
        if (unseen := as_flags("where", where, self.num_envs) & self._held).any():
            self._seated.deal_again(unseen)

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """As `SyncVectorEnv.call`, for `action_masks`, `set_opponents` and the spaces."""
        if name == "action_masks":
            return tuple(self.action_masks(*args, **kwargs))
        if name == "set_opponents":
            self.set_opponents(*args, **kwargs)
            return (None,) * self.num_envs
        if name in ("observation_space", "action_space"):
            return (getattr(self, f"single_{name}"),) * self.num_envs
        if name == "render_mode":
            return (None,) * self.num_envs
        raise AttributeError(
            f"the games of a batch have no {name!r}; use vectorization_mode='sync'"
        )

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """As `SyncVectorEnv.get_attr`, which is `call` with no arguments."""
        return self.call(name)

    def _limited(self, turn: Turn, limit: int) -> Turn:
        """The turn, with the episodes that have had their steps truncated and restarted."""
        self._steps += ~self._held
        ended, late = turn.terminated | turn.truncated, self._steps >= limit
        self._steps[ended | late] = 0
        if (cut := late & ~ended).any():
            for key, rows in turn.observation.items():
                rows[ended] = turn.final[key]
                turn.final[key] = rows[ended | cut]
            self._seated.reset(None, cut)
            turn = turn._replace(observation=self._seated.observe())
        return turn._replace(truncated=turn.truncated | late)

    def _seed_each(self, seed: Seeds) -> list[int | None]:
        if not isinstance(seed, list | tuple | np.ndarray):
            first = None if seed is None else as_seed(seed)  # type: ignore[arg-type]
            return [None if first is None else first + row for row in range(self.num_envs)]
        if len(seed) != self.num_envs:
            raise SettingError(f"expected a seed for each of {self.num_envs}, not {len(seed)}")
        return [None if each is None else as_seed(each) for each in seed]

    def _show(self, observations: Observations) -> Observations:
        if self._held.any():
            for key, rows in observations.items():
                rows[self._held] = self._final[key][self._held]
        return observations


def _infos(won: Array, where: Array) -> dict[str, Any]:
    return {"is_success": won, "_is_success": where.copy()}


def _final_infos(turn: Turn, ended: Array) -> dict[str, Any]:
    final, infos = np.full(len(ended), None), _infos(turn.won, ended)
    final[ended] = turn.finals()
    return {"final_obs": final, "_final_obs": ended, "final_info": infos, "_final_info": ended}
