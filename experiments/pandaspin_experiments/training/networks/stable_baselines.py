"""Stable-Baselines3 on a run's games and network."""

import copy
import io
import random
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

import gymnasium
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableDictRolloutBuffer
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecEnv
from torch import Tensor, nn

from pandaspin_agents import TrainedAgent
from pandaspin_agents.neural.checkpoints import Checkpoint
from pandaspin_agents.neural.critic import ContextCritic
from pandaspin_agents.neural.inputs import ramps
from pandaspin_agents.nn.layers import Inputs
from pandaspin_agents.sb3 import MovePolicy
from pandaspin_env.envs import spaces
from pandaspin_env.envs.editions import blocks_of, each_games
from pandaspin_env.envs.seating.seats import LEARNER
from pandaspin_env.typing import Array, Bytes

from ..arena import Arena
from ..run import Run
from .critics import take_perceptron, warn_of_new_critic
from .export import take_policy, to_numpy
from .learner import check_kind


class ArenaModel(MaskablePPO):
    """MaskablePPO on a run's arena: with `MovePolicy`, or with SB3's own layers over actions."""

    def __init__(self, games: "ArenaVecEnv", **settings: Any) -> None:
        self._run = run = games.run
        policy: Any = "MultiInputPolicy"
        layers = {"net_arch": list(run.hidden), "activation_fn": nn.ReLU}
        network: Any = layers | {"features_extractor_class": Extractor}
        if run.options.network == "moves":
            policy = SeveralEditions if run.options.editions else MovePolicy
            network = {"edition": run.edition, "hidden": run.hidden, "ratings": run.options.ratings}
        if policy is SeveralEditions:
            settings["rollout_buffer_class"] = BufferByGame
        super().__init__(policy, games, policy_kwargs=network, device=run.device, **settings)
        if isinstance(self.policy, SeveralEditions):
            self.policy.games = games
        if run.start:
            self._take(run.start)
        self._myself = games.myself

    def learn(self, *arguments: Any, **keywords: Any) -> Any:
        if None in self._run.opponents:
            self._myself.checkpoint = Checkpoint(*self.export(), "", 0, "", "")
        return super().learn(*arguments, **keywords)

    def export(self) -> tuple[Any, Any]:
        if isinstance(self.policy, MovePolicy):
            return self.policy.net.export()
        actor, critic = self._perceptrons()
        return to_numpy(actor), to_numpy(critic)

    def as_zip(self) -> bytes:
        """It holds nothing of the run's, so `MaskablePPO.load` makes a plain model of it."""
        plain, data = copy.copy(self), io.BytesIO()
        plain.learning_rate = self._run.options.learning_rate
        plain._setup_lr_schedule()
        if self.policy_class is SeveralEditions:
            plain.policy_class, plain.rollout_buffer_class = MovePolicy, None
        plain._last_obs = None
        plain.save(data, exclude=["_run", "_myself"])
        return data.getvalue()

    def _take(self, start: Checkpoint) -> None:
        check_kind(start, "policy")
        if isinstance(self.policy, MovePolicy):
            self.policy.net.take(start)
            taken = isinstance(start.critic, ContextCritic)
        else:
            actor, critic = self._perceptrons()
            take_policy(start.policy, actor)
            taken = take_perceptron(start.critic, ramps(), critic, self._run.options.players)
        if not taken:
            warn_of_new_critic(start.critic)

    def _perceptrons(self) -> tuple[list[nn.Module], list[nn.Module]]:
        policy, layers = self.policy, self.policy.mlp_extractor
        return [*layers.policy_net, policy.action_net], [*layers.value_net, policy.value_net]


class Extractor(BaseFeaturesExtractor):
    """The inputs of a network over actions. Saved models name this class, so it cannot move."""

    def __init__(self, observation_space: gymnasium.Space[Any]) -> None:
        super().__init__(observation_space, len(ramps().index))
        self.inputs = Inputs(ramps())

    def forward(self, observations: Mapping[str, Tensor]) -> Tensor:
        return self.inputs(observations["observation"])


class SeveralEditions(MovePolicy):
    """It reads each row with the cards of its game. A minibatch says which game that is."""

    games: "ArenaVecEnv"

    def _policy(self, obs: Any, masks: Any, best: bool = False) -> Any:
        editions = self.games.arena.editions
        if "games" in obs:
            by_game = list(each_games(editions))
            editions = blocks_of(by_game[game] for game in obs["games"])
        seen = SimpleNamespace(observation=obs["observation"], editions=editions)
        return super()._policy(seen, masks, best)


class BufferByGame(MaskableDictRolloutBuffer):
    """A minibatch is in order of game, so that the rows of one edition stand together."""

    def _get_samples(self, batch_inds: Array, env: Any = None) -> Any:
        rows = np.sort(batch_inds)
        samples: Any = super()._get_samples(rows, env)
        samples.observations["games"] = rows // self.buffer_size
        return samples


class Myself(TrainedAgent):
    """The opponent `self`: the learner as each update begins. Its decisions teach nothing."""

    _temperature = 1.0

    def _warn_if_new(self) -> None:
        """It learns every edition that it is seated at."""


class ArenaVecEnv(VecEnv):
    """The run's arena from the learner's seat. `by_round` makes an episode of each round."""

    render_mode = None

    def __init__(self, run: Run, by_round: bool) -> None:
        super().__init__(run.options.games, spaces.observation_space(), spaces.action_space())
        self.run, self.by_round, self.myself = run, by_round, Myself(None, run.edition)

    def reset(self) -> dict[str, Bytes]:
        self.myself.reseed(self.run.draw_seed())
        opponents = [each or self.myself for each in self.run.opponents]
        self.arena = Arena(self.run.options, opponents, self.run.draw_seed())
        self.seen = self.arena.observe()
        return self.seen

    def step_async(self, actions: Array) -> None:
        points = self.run.options.points if self.by_round else self.run.now.points
        self.rewards, ended = self.arena.play(actions, points)
        self.ended = self.arena.round_over if self.by_round else ended
        self.seen = self.arena.observe()

    def step_wait(self) -> Any:
        return self.seen, self.rewards[:, LEARNER], self.ended, [{} for _ in self.ended]

    def action_masks(self) -> Array:
        return self.seen["action_mask"].astype(bool)

    # MaskablePPO finds the masks through these, and uses none of the rest.

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self, attr_name)]

    def env_method(self, method_name: str, *args: Any, **kwargs: Any) -> Any:
        return getattr(self, method_name)()

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self, attr_name, value)

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False]

    def close(self) -> None:
        """There is nothing to release."""


@contextmanager
def global_generators_kept() -> Iterator[None]:
    """SB3 seeds the global generators and draws from them. The caller's states are put back."""
    states = random.getstate(), np.random.get_state()  # noqa: NPY002
    try:
        with torch.random.fork_rng(range(torch.cuda.device_count())):
            yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])  # noqa: NPY002
