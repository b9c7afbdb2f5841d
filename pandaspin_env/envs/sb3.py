"""Stable-Baselines3's `VecEnv` over a batch of games, for MaskablePPO."""

from typing import Any, Unpack

import numpy as np

from ..extras import require
from ..game.settings import DEFAULT_PLAYERS, EnvSettings
from ..typing import Array, Bytes
from .batch import seeds_from
from .single_seat_batch import Opponents, SingleSeatBatch, refuse_records

require("train", "stable_baselines3")

from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices  # noqa: E402

__all__ = ["PandaSpinVecEnv"]


class PandaSpinVecEnv(VecEnv):
    """The learner plays seat 0 of every game. The spaces are those of `PandaSpin-v0`."""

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
        batch = self._seated.batch
        super().__init__(batch.games, batch.single_observation_space, batch.single_action_space)
        if seed is not None:
            self.seed(seed)

    def seed(self, seed: int | None = None) -> list[int | None]:
        """Seed the next reset. SB3's usual `seed + i` would give seeds 0 and 1 the same games."""
        self._seeds = seeds_from(seed, self.num_envs).tolist()
        return self._seeds

    def reset(self) -> dict[str, Bytes]:
        refuse_records(*self._options)
        self._seated.reset(None if self._seeds[0] is None else self._seeds)  # type: ignore[arg-type]
        self._reset_seeds()
        return self._seated.observe()

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[dict[str, Bytes], Array, Array, list[dict[str, Any]]]:
        turn = self._seated.step(self._actions)
        done = turn.terminated | turn.truncated
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for row, final in zip(np.flatnonzero(done), turn.finals(), strict=True):
            infos[row] = {
                "terminal_observation": final,
                "TimeLimit.truncated": bool(turn.truncated[row]),
                "is_success": bool(turn.won[row]),
            }
        return turn.observation, turn.reward, done, infos

    def action_masks(self) -> Array:
        return self._seated.batch._latest().action_mask.astype(bool)

    def close(self) -> None:
        """There is nothing to release."""

    # SB3 expects an environment object behind each row. This object stands for them all.

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise AttributeError(f"the games of a batch have no attribute {attr_name!r} to set")

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> Any:
        if method_name != "action_masks":
            raise AttributeError(f"the games of a batch have no method {method_name!r}")
        masks = self.action_masks()
        return list(masks if indices is None else masks[list(self._get_indices(indices))])

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
