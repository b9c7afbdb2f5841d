"""sb3-contrib's MaskablePPO, as it is. The learner has one seat, and its opponents the others."""

from collections.abc import Mapping
from typing import Any

import gymnasium
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.utils import set_random_seed
from stable_baselines3.common.vec_env import VecEnv
from torch import Tensor, nn

from pandaspin_agents.neural.inputs import ramps
from pandaspin_env.envs import spaces
from pandaspin_env.envs.seating.seats import LEARNER
from pandaspin_env.typing import Array, Bytes

from ..arena import Arena
from ..networks.export import take_critic, take_policy, to_numpy
from ..networks.models import Inputs
from ..run import Run


def train(run: Run) -> None:
    options, current = run.options, CurrentPolicy()
    model = current.learner = MaskablePPO(
        "MultiInputPolicy",
        ArenaVecEnv(run, current),
        learning_rate=lambda _: run.now.learning_rate,
        n_steps=options.steps,
        batch_size=min(options.minibatch, options.games * options.steps),
        n_epochs=options.epochs,
        gamma=1.0,
        gae_lambda=options.gae_lambda,
        policy_kwargs={
            "features_extractor_class": Extractor,
            "net_arch": list(run.hidden),
            "activation_fn": nn.ReLU,
        },
        seed=options.seed % 2**32,
        device=run.device,
    )
    model.set_logger(Logger(None, []))
    policy = model.policy
    actor = [*policy.mlp_extractor.policy_net, policy.action_net]
    critic = [*policy.mlp_extractor.value_net, policy.value_net]
    if run.start:
        take_policy(run.start.policy, actor)
        take_critic(run.start.critic, ramps(), critic, options.players)
    run.attach(policy, [policy.optimizer], lambda: (to_numpy(actor), to_numpy(critic)))

    while run.going():
        set_random_seed(run.draw_seed())  # SB3 draws from the global generators
        model.ent_coef = run.now.entropy
        model.learn(options.games * options.steps, reset_num_timesteps=False)
        logged = model.logger.name_to_value
        run.note(
            policy_loss=logged["train/policy_gradient_loss"],
            value_loss=logged["train/value_loss"],
            entropy=-logged["train/entropy_loss"],
            approx_kl=logged["train/approx_kl"],
            explained=logged["train/explained_variance"],
        )
        run.count(options.games * options.steps)


class Extractor(BaseFeaturesExtractor):
    """The same inputs as the other trainers' networks have."""

    def __init__(self, observation_space: gymnasium.Space[Any]) -> None:
        super().__init__(observation_space, len(ramps().index))
        self.inputs = Inputs(ramps())

    def forward(self, observations: Mapping[str, Tensor]) -> Tensor:
        return self.inputs(observations["observation"])


class CurrentPolicy:
    """The opponent `self`: the learner as it is now. Its decisions are not learned from."""

    batched = True
    learner: MaskablePPO

    def act(self, observation: Mapping[str, Bytes]) -> Any:
        masks = observation["action_mask"].astype(bool)
        return self.learner.predict(dict(observation), action_masks=masks)[0]


class ArenaVecEnv(VecEnv):
    """The run's arena from the learner's seat. Unlike `PandaSpinVecEnv`, it anneals the points."""

    render_mode = None

    def __init__(self, run: Run, current: CurrentPolicy) -> None:
        super().__init__(run.options.games, spaces.observation_space(), spaces.action_space())
        self.run, self.opponents = run, [each or current for each in run.opponents]

    def reset(self) -> dict[str, Bytes]:
        self.arena = Arena(self.run.options, self.opponents, self.run.draw_seed())
        self.seen = self.arena.observe()
        return self.seen

    def step_async(self, actions: Array) -> None:
        self.rewards, self.ended = self.arena.play(actions, self.run.now.points)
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
