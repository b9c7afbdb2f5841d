"""Version 0 of the environment. Its observations, actions and rewards will not change."""

from .envs.aec import PandaSpinEnv as env
from .envs.parallel import PandaSpinParallelEnv as parallel_env
from .envs.spaces import decode
from .formats.names import action_id, action_name

__all__ = ["action_id", "action_name", "decode", "env", "parallel_env", "raw_env"]

raw_env = env
"""The same as `env`, which makes its own checks and needs no wrappers."""
