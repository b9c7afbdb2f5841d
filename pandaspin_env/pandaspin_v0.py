"""Version 0 of the environment. Its observations, actions and rewards will not change."""

from .envs.aec import PandaSpinEnv
from .envs.parallel import PandaSpinParallelEnv
from .envs.spaces import decode
from .formats.names import action_id, action_name

__all__ = ["action_id", "action_name", "decode", "env", "parallel_env", "raw_env"]

env = raw_env = PandaSpinEnv
parallel_env = PandaSpinParallelEnv
