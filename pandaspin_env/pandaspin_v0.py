"""Version 0 of the environment. Its observations, actions and rewards will not change."""

from .aec import PandaSpinEnv
from .names import action_id, action_name
from .spaces import decode

__all__ = ["action_id", "action_name", "decode", "env", "raw_env"]

env = raw_env = PandaSpinEnv
