"""Stable-Baselines3's `VecEnv` over a batch of games, for MaskablePPO."""

from functools import partial
from typing import Any, Unpack

import numpy as np

from ..extras import require
from ..game.settings import DEFAULT_PLAYERS, EnvSettings
from ..typing import Array, Bytes
from .batch import seeds_from
from .seating.seats import Opponents
from .single_seat_batch import SingleSeatBatch, refuse_records
from .spaces import as_floats

require("train", "stable_baselines3")

from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices  # noqa: E402

__all__ = ["PandaSpinVecEnv"]

_METHODS = ("action_masks", "set_opponents")  # those that each game has


class PandaSpinVecEnv(VecEnv):
    """The learner plays seat 0 of every game. The spaces equal those of `PandaSpin-v0`.

    The observations are int8. Their space says float32, because SB3's buffers take that type, and
    would otherwise round what `VecNormalize` has scaled.

    Args:
        games: How many.
        players: Seats in each game, 2 to 5.
        opponents: As for `SingleSeatEnv`. Each is asked about many games at once if it can be.
        seed: Decides the games and seeds the opponents, as `seed()` does.
        threads: As for `BatchEnv`.
        **settings: As for `pandaspin_v0.env`.

    Raises:
        SettingError: A setting or an opponent is not one of those allowed.

    Example:
        >>> envs = PandaSpinVecEnv(8, players=2, opponents="greedy", seed=0)
        >>> observations = envs.reset()
        >>> observations, rewards, dones, infos = envs.step(envs.action_masks().argmax(axis=1))
    """

    render_mode = None

    def __init__(
        self,
        games: int = 256,
        players: int = DEFAULT_PLAYERS,
        opponents: Opponents = None,
        seed: int | None = None,
        threads: int | None = None,
        **settings: Unpack[EnvSettings],
    ) -> None:
        self._seated = SingleSeatBatch(games, players, opponents, seed, threads, **settings)
        self._actions: Any = None
        batch, space = self._seated.batch, as_floats(self._seated.observation_space)
        super().__init__(batch.games, space, batch.single_action_space)
        if seed is not None:
            self.seed(seed)

    def seed(self, seed: int | None = None) -> list[int | None]:
        """Seed the next reset. SB3's usual `seed + i` would give seeds 0 and 1 the same games."""
        self._seeds = seeds_from(seed, self.num_envs).tolist()
        return self._seeds

    def reset(self) -> dict[str, Bytes]:
        """Begin new games. The seeds and options that were set are used once."""
        options = self._options
        self._reset_options()
        refuse_records(*options)
        self._seated.reset(None if self._seeds[0] is None else self._seeds)  # type: ignore[arg-type]
        self._reset_seeds()
        self.reset_infos = [{"is_success": False} for _ in range(self.num_envs)]
        return self._seated.observe()

    def step_async(self, actions: Array) -> None:
        """Keep the learner's actions for `step_wait`."""
        self._actions = actions

    def step_wait(self) -> tuple[dict[str, Bytes], Array, Array, list[dict[str, Any]]]:
        """Play up to the learner's next decisions. Return what `VecEnv.step` does."""
        turn = self._seated.take_turn(self._actions)
        done = turn.terminated | turn.truncated
        infos: list[dict[str, Any]] = [
            {"is_success": False, "TimeLimit.truncated": False} for _ in range(self.num_envs)
        ]
        for row, final in zip(np.flatnonzero(done), turn.finals(), strict=True):
            infos[row] = {
                "terminal_observation": final,
                "TimeLimit.truncated": bool(turn.truncated[row]),
                "is_success": bool(turn.won[row]),
            }
        return turn.observation, turn.reward, done, infos

    def action_masks(self) -> Array:
        """Which actions are legal in each game, as booleans."""
        return self._seated.action_masks()

    def set_opponents(self, opponents: Opponents, indices: VecEnvIndices = None) -> None:
        """Replace the opponents. Each game in play keeps its own until it ends or is reset.

        Args:
            opponents: As for the constructor.
            indices: The games whose opponents change. None is all.
        """
        chosen = np.zeros(self.num_envs, bool)
        chosen[self._rows(indices)] = True
        self._seated.set_opponents(opponents, chosen)

    def close(self) -> None:
        """There is nothing to release."""

    # SB3 expects an environment object behind each row. This object stands for them all.

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """An attribute, once for each of these games."""
        rows = self._rows(indices)
        if attr_name in _METHODS:
            return [partial(self._call_one, attr_name, row) for row in rows]
        if callable(value := getattr(self, attr_name)):
            raise AttributeError(f"the games of a batch have no method {attr_name!r}")
        return [value for _ in rows]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """Raise AttributeError, since the games of a batch have no attributes of their own."""
        raise AttributeError(f"the games of a batch have no attribute {attr_name!r} to set")

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> Any:
        """Call a method for each of these games, such as `action_masks`."""
        if method_name not in _METHODS:
            raise AttributeError(f"the games of a batch have no method {method_name!r}")
        if method_name == "set_opponents":
            partial(self.set_opponents, indices=indices)(*args, **kwargs)
            return [None for _ in self._rows(indices)]
        masks = self.action_masks()
        return list(masks if indices is None else masks[self._rows(indices)])

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        """False for each game, since a batch has no wrappers inside it."""
        return [False for _ in self._rows(indices)]

    def _rows(self, indices: VecEnvIndices) -> list[int]:
        return [range(self.num_envs)[index] for index in self._get_indices(indices)]

    def _call_one(self, method_name: str, row: int, *args: Any, **kwargs: Any) -> Any:
        return self.env_method(method_name, *args, indices=row, **kwargs)[0]
