"""A Stable-Baselines3 or sb3-contrib model as an agent."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from pandaspin_env import Edition, SettingError
from pandaspin_env.constants import ACTIONS
from pandaspin_env.envs.spaces import observation_space
from pandaspin_env.errors import shown
from pandaspin_env.extras import require
from pandaspin_env.typing import Array, Bytes

from ..base import Agent
from ..policy import Kind
from .models import TorchAgent, evaluating, is_instance

_ALGORITHM = "stable_baselines3.common.base_class", "BaseAlgorithm"
_POLICY = "stable_baselines3.common.policies", "BasePolicy"
_WRAP_IT = "write a function from an observation to an action, and make an agent of that"


class Scaling(NamedTuple):
    """What `VecNormalize` does to observations. It shares the wrapper's running statistics."""

    statistics: Any
    """For one array, or a dict of them by key."""
    epsilon: float
    limit: float

    @property
    def is_blank(self) -> bool:
        """Whether it has seen no observation yet."""
        parts = self.statistics if isinstance(self.statistics, dict) else {0: self.statistics}
        return all(part.count < 1 for part in parts.values())

    def apply(self, seen: Any) -> Any:
        if isinstance(self.statistics, dict):
            return seen | {key: self._one(seen[key], each) for key, each in self.statistics.items()}
        return self._one(seen, self.statistics)

    def _one(self, rows: Array, statistics: Any) -> Array:
        scaled = (rows - statistics.mean) / np.sqrt(statistics.var + self.epsilon)
        return scaled.clip(-self.limit, self.limit).astype(np.float32)


class SB3Agent(TorchAgent):
    """A policy, with illegal actions masked, whatever trained it. An LSTM's state is its memory."""

    scaling: Scaling | None = None

    def __init__(
        self, policy: Any, seed: int | None, edition: Edition, scaling: Scaling | None = None
    ) -> None:
        super().__init__(policy, seed, edition)
        self.history, self.scaling = _history_of(policy), scaling

    @property
    def kind(self) -> Kind:  # type: ignore[override]
        return "policy" if hasattr(self.module, "get_distribution") else "action-values"

    def new_memory(self, count: int) -> Array | None:
        lstm = getattr(self.module, "lstm_actor", None)
        return lstm and np.zeros((count, 2, lstm.num_layers, lstm.hidden_size), np.float32)

    def _scores(
        self, observations: Bytes, masks: Bytes, history: Bytes | None = None, memory: Any = None
    ) -> Any:
        policy, seen = self.module, self._tensors(observations, masks, history)
        with evaluating(policy):
            if memory is not None:
                return self._recurrent_scores(seen, memory)
            if self.kind == "policy":
                return policy.get_distribution(seen).distribution.logits
            if hasattr(policy, "quantile_net"):
                return policy.quantile_net(seen).mean(dim=1)
            return policy.q_net(seen)

    def _recurrent_scores(self, seen: Any, memory: Array) -> Any:
        import torch

        policy = self.module
        state = torch.as_tensor(memory, device=policy.device).permute(1, 2, 0, 3).contiguous()
        going_on = torch.zeros(len(memory), device=policy.device)
        chances, state = policy.get_distribution(seen, tuple(state), going_on)
        memory[:] = torch.stack(state).permute(2, 0, 1, 3).cpu().numpy()
        return chances.distribution.logits

    def _values(
        self, observations: Bytes, masks: Bytes, history: Bytes | None = None, memory: Any = None
    ) -> Array | None:
        if memory is not None:  # the critic has a state of its own, which is not kept
            return None
        if self.kind == "action-values":
            return super()._values(observations, masks, history=history)
        if not len(masks):
            return np.zeros(0)
        with evaluating(self.module):
            values = self.module.predict_values(self._tensors(observations, masks, history))
        return values.cpu().numpy()[:, 0]

    def _tensors(self, observations: Bytes, masks: Bytes, history: Bytes | None) -> Any:
        """The observations as the policy's wrappers gave them, in whichever order those came."""
        space, scaling = self.module.observation_space, self.scaling
        seen: Any = {"observation": observations, "action_mask": masks, "history": history}
        if scaling and isinstance(scaling.statistics, dict):
            seen, scaling = scaling.apply(seen), None
        if isinstance(space, spaces.Dict):
            seen = {key: seen[key] for key in space}
        elif space.shape == observations.shape[1:]:
            seen = seen["observation"]
        else:  # FlattenObservation puts the mask first
            seen = np.hstack([seen["action_mask"], seen["observation"]])
        return self.module.obs_to_tensor(scaling.apply(seen) if scaling else seen)[0]


def is_sb3_model(thing: Any) -> bool:
    """Whether it is an algorithm or a policy."""
    return is_instance(thing, *_ALGORITHM) or is_instance(thing, *_POLICY)


def sb3_agent(model: Any, seed: int | None, edition: Edition) -> Agent:
    """An agent of a policy, or of an algorithm with the `VecNormalize` of its environment."""
    if is_instance(model, *_POLICY):
        return _of_policy(model, seed, edition)
    wrapper = model.get_vec_normalize_env()
    if wrapper is not None and wrapper.norm_obs and not hasattr(model.policy, "as_agent"):
        scaling = Scaling(wrapper.obs_rms, wrapper.epsilon, wrapper.clip_obs)
        if scaling.is_blank and model.num_timesteps and model._last_obs is None:
            raise SettingError(
                "this model was loaded with a new VecNormalize, which lacks the statistics that it "
                "learned with: use VecNormalize.load"
            )
        return SB3Agent(model.policy, seed, edition, scaling)
    agent = _of_policy(model.policy, seed, edition)
    _refuse_scaling(vars(model))
    return agent


def load_sb3(path: str, seed: int | None, edition: Edition) -> Agent:
    """The policy in a file that an SB3 algorithm saved. Loading it can run code."""
    require("train", "stable_baselines3", "sb3_contrib")
    import torch
    from stable_baselines3.common.save_util import load_from_zip_file

    files = [file for end in ("", ".zip") if (file := Path(path + end).expanduser()).is_file()]
    if not files:
        raise SettingError(f"there is no Stable-Baselines3 model at {shown(path)}")
    # An algorithm's own `load` would seed the global generators, and must be named.
    try:
        with torch.random.fork_rng(devices=[]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Could not deserialize")  # what we need raises
            saved, weights, _ = load_from_zip_file(files[0], device="cpu")
            assert saved is not None, "it has no data"
            spaces_and_rate = saved["observation_space"], saved["action_space"], lambda _: 0.0
            policy = saved["policy_class"](*spaces_and_rate, **saved["policy_kwargs"])
            policy.load_state_dict(weights["policy"])
    except Exception as error:
        reason = f"its {error} cannot be read here" if isinstance(error, KeyError) else error
        raise SettingError(
            f"{shown(path)} cannot be loaded as a Stable-Baselines3 model: {reason}"
        ) from error
    agent = _of_policy(policy, seed, edition)
    _refuse_scaling(saved)
    return agent


def _of_policy(policy: Any, seed: int | None, edition: Edition) -> Agent:
    if not hasattr(policy, "as_agent"):
        return SB3Agent(policy, seed, edition)
    agent: Agent = policy.as_agent()
    agent.reseed(seed)
    return agent


def _history_of(policy: Any) -> int:
    """How much history a policy reads, once its spaces are found to be the environment's."""
    space = policy.observation_space
    known = any(hasattr(policy, part) for part in ("get_distribution", "q_net", "quantile_net"))
    fits = all(ours is not None and _holds(box, ours) for box, ours in _beside_ours(space))
    if not (fits and known and policy.action_space == spaces.Discrete(ACTIONS)):
        raise SettingError(
            f"this {type(policy).__name__} does not read the observations of PandaSpin-v0 and "
            f"score its {ACTIONS} actions: {_WRAP_IT}"
        )
    has_history = isinstance(space, spaces.Dict) and "history" in space.spaces
    return int(space["history"].shape[0]) if has_history else 0


def _beside_ours(space: Any) -> list[tuple[Any, Any]]:
    """Each part of a policy's space but its history, with the environment's that it stands for."""
    ours = observation_space()
    if isinstance(space, spaces.Dict):
        return [(space[key], ours.get(key)) for key in space if key != "history"]
    alone = space.shape == ours["observation"].shape
    return [(space, ours["observation"] if alone else spaces.flatten_space(ours))]


def _holds(space: Any, ours: Any) -> bool:
    if not isinstance(space, spaces.Box) or space.shape != ours.shape:
        return False
    return bool((space.low <= ours.low).all() and (space.high >= ours.high).all())


def _refuse_scaling(model: Mapping[str, Any]) -> None:
    """A model keeps its last observations, which show whether a wrapper had scaled them.

    `load(path, env)` drops those. Then a space of floats with other bounds is the only sign.
    """
    if (last := model.get("_last_obs")) is not None:
        arrays = last.values() if isinstance(last, Mapping) else [last]
        scaled = any((array != np.round(array)).any() for array in arrays)
    else:
        scaled = bool(model.get("num_timesteps")) and any(
            box.dtype.kind == "f" and (box.high != ours.high).any()
            for box, ours in _beside_ours(model["observation_space"])
        )
    if scaled:
        raise SettingError(
            "this model learned from scaled observations, and does not hold the scaling. Give "
            "make() the model as loaded with its VecNormalize, by load(path, env=...), or "
            f"{_WRAP_IT}"
        )
