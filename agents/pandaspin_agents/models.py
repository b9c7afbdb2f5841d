"""A user's torch module or Stable-Baselines3 model as an agent. torch is imported only here."""

import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces

from pandaspin_env import Edition, SettingError
from pandaspin_env.constants import ACTIONS
from pandaspin_env.envs.spaces import observation_space
from pandaspin_env.errors import shown
from pandaspin_env.extras import require
from pandaspin_env.typing import Array, Bytes

from .base import Agent
from .policy import Kind, NetworkAgent, tempered

_MODULE = "torch.nn", "Module"
_ALGORITHM = "stable_baselines3.common.base_class", "BaseAlgorithm"
_POLICY = "stable_baselines3.common.policies", "BasePolicy"
_WRAP_IT = "Write a function from an observation to an action, and make an agent of that"


class TorchAgent(NetworkAgent):
    """A module from float32 `[rows, inputs]` to a score for each action.

    If it returns a tuple, the first item is the scores. The module is shared, not copied.
    """

    def __init__(
        self,
        module: Any,
        seed: int | None,
        edition: Edition,
        inputs: Callable[[Bytes], Array] = np.asarray,
    ) -> None:
        super().__init__(seed, edition)
        self.module, self.inputs = module, inputs

    def __repr__(self) -> str:
        return f"<{type(self.module).__name__}>"

    def _logits(
        self, observations: Bytes, masks: Bytes, temperature: float, **extras: Any
    ) -> Array:
        with _evaluating(self.module):
            output = self._scores(observations, masks, **extras)
        if getattr(output, "shape", None) != masks.shape:
            raise SettingError(
                f"{shown(self)} must return a score for each action, of shape {masks.shape}, "
                f"not {shown(getattr(output, 'shape', output))}"
            )
        scores = np.where(masks, output.float().cpu().numpy(), -np.inf)
        if not np.isfinite(scores.max(axis=1)).all():
            raise SettingError(f"{shown(self)} gave scores that are not finite")
        return tempered(scores, temperature)

    def _scores(self, observations: Bytes, masks: Bytes, *args: Any, **kwargs: Any) -> Any:
        import torch

        weight = next(self.module.parameters(), torch.empty(0))
        output = self.module(torch.as_tensor(self.inputs(observations)).to(weight))
        return output[0] if isinstance(output, tuple) else output


class SB3Agent(TorchAgent):
    """A Stable-Baselines3 or sb3-contrib policy. Illegal actions are masked, whatever trained it.

    A recurrent policy's state is its memory.
    """

    def __init__(self, policy: Any, seed: int | None, edition: Edition) -> None:
        super().__init__(policy, seed, edition)
        self.history = _history_of(policy)

    @property
    def kind(self) -> Kind:  # type: ignore[override]
        return "policy" if hasattr(self.module, "get_distribution") else "action-values"

    def new_memory(self, count: int) -> Array | None:
        lstm = getattr(self.module, "lstm_actor", None)
        return lstm and np.zeros((count, 2, lstm.num_layers, lstm.hidden_size), np.float32)

    def _scores(
        self, observations: Bytes, masks: Bytes, history: Bytes | None = None, memory: Any = None
    ) -> Any:
        import torch

        policy, seen = self.module, self._tensors(observations, masks, history)
        if memory is not None:
            state = torch.as_tensor(memory, device=policy.device).permute(1, 2, 0, 3).contiguous()
            going_on = torch.zeros(len(masks), device=policy.device)
            chances, state = policy.get_distribution(seen, tuple(state), going_on)
            memory[:] = torch.stack(state).permute(2, 0, 1, 3).cpu().numpy()
            return chances.distribution.logits
        if self.kind == "policy":
            return policy.get_distribution(seen).distribution.logits
        if hasattr(policy, "quantile_net"):
            return policy.quantile_net(seen).mean(dim=1)
        return policy.q_net(seen)

    def _values(
        self, observations: Bytes, masks: Bytes, history: Bytes | None = None, memory: Any = None
    ) -> Array | None:
        if memory is not None:  # the critic has a state of its own, which is not kept
            return None
        if not len(masks):
            return np.zeros(0)
        if self.kind == "action-values":
            return self._logits(observations, masks, 0, history=history).max(axis=1)
        with _evaluating(self.module):
            values = self.module.predict_values(self._tensors(observations, masks, history))
        return values.cpu().numpy()[:, 0]

    def _tensors(self, observations: Bytes, masks: Bytes, history: Bytes | None) -> Any:
        space = self.module.observation_space
        seen = {"observation": observations, "action_mask": masks, "history": history}
        if isinstance(space, spaces.Dict):
            return self.module.obs_to_tensor({key: seen[key] for key in space})[0]
        flat = space.shape != observations.shape[1:]  # FlattenObservation puts the mask first
        return self.module.obs_to_tensor(
            np.hstack([masks, observations]) if flat else observations
        )[0]


def is_model(thing: Any) -> bool:
    """Whether it is a torch module, a class of them, or an SB3 algorithm."""
    return _is(thing, *_MODULE) or (_is(thing, *_ALGORITHM) and not isinstance(thing, type))


def model_agent(model: Any, seed: int | None, edition: Edition, **arguments: Any) -> Agent:
    """An agent of something that `is_model`. A torch module takes the argument `inputs`."""
    is_sb3 = _is(model, *_ALGORITHM) or _is(model, *_POLICY)
    for name in arguments.keys() - (() if is_sb3 else {"inputs"}):
        raise SettingError(f"{type(model).__name__} takes no argument {name!r}")
    if not is_sb3:
        return TorchAgent(model, seed, edition, **arguments)
    _refuse_scaling(vars(model))
    return SB3Agent(model if _is(model, *_POLICY) else model.policy, seed, edition)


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
    _refuse_scaling(saved)
    return SB3Agent(policy, seed, edition)


def _is(thing: Any, module: str, name: str) -> bool:
    """As `isinstance` or `issubclass`, but a library that nobody has imported stays so."""
    cls = thing if isinstance(thing, type) else type(thing)
    return module in sys.modules and issubclass(cls, getattr(sys.modules[module], name))


@contextmanager
def _evaluating(module: Any) -> Iterator[None]:
    """No gradients and no dropout. The module may be in training, so its modes are put back."""
    import torch

    modes = [(part, part.training) for part in module.modules()]
    module.eval()
    try:
        with torch.no_grad():
            yield
    finally:
        for part, training in modes:
            part.training = training


def _history_of(policy: Any) -> int:
    """How much history a policy reads, once its spaces are found to be the environment's."""
    space, ours = policy.observation_space, observation_space()
    if isinstance(space, spaces.Dict):
        fits = all(key == "history" or _holds(space[key], ours.get(key)) for key in space)
    else:
        fits = _holds(space, ours["observation"]) or _holds(space, spaces.flatten_space(ours))
    known = any(hasattr(policy, part) for part in ("get_distribution", "q_net", "quantile_net"))
    if not (fits and known and policy.action_space == spaces.Discrete(ACTIONS)):
        raise SettingError(
            f"this {type(policy).__name__} does not read the observations of PandaSpin-v0 and "
            f"score its {ACTIONS} actions. {_WRAP_IT}"
        )
    has_history = isinstance(space, spaces.Dict) and "history" in space.spaces
    return int(space["history"].shape[0]) if has_history else 0


def _holds(space: Any, ours: Any) -> bool:
    if ours is None or not isinstance(space, spaces.Box) or space.shape != ours.shape:
        return False
    return bool((space.low <= ours.low).all() and (space.high >= ours.high).all())


def _refuse_scaling(model: Mapping[str, Any]) -> None:
    """A model keeps its last observations, which show whether a wrapper had scaled them."""
    last = model.get("_last_obs")
    arrays = last.values() if isinstance(last, Mapping) else [] if last is None else [last]
    if any((array != np.round(array)).any() for array in arrays):
        raise SettingError(
            "this model learned from scaled observations, as VecNormalize gives, and would play "
            f"badly on plain ones. {_WRAP_IT}"
        )
