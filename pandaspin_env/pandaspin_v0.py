"""Version 0 of the environment. Its observations, actions and rewards will not change."""

from .aec import PandaSpinEnv
from .names import action_id, action_name
from .parallel import PandaSpinParallelEnv
from .spaces import decode

__all__ = ["action_id", "action_name", "decode", "env", "parallel_env", "raw_env"]

env = raw_env = PandaSpinEnv
parallel_env = PandaSpinParallelEnv
