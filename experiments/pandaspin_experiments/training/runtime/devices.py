"""Choosing a torch device."""

import os
import warnings

import torch

from pandaspin_agents.nn import Categorical
from pandaspin_env import SettingError
from pandaspin_env.errors import shown


def choose_device(name: str, ranks: int = 1) -> torch.device:
    """This process's device. With several ranks, `cuda` is the GPU of its `LOCAL_RANK`."""
    try:
        with warnings.catch_warnings(action="ignore"):  # torch warns of a retired device's name
            device = torch.device(_automatic() if name == "auto" else name)
        if device.type == "cuda" and ranks > 1:
            device = _own_gpu(device)
        device = _tried(device)
    except (RuntimeError, AssertionError, ImportError, TypeError) as error:
        reason = str(error).partition("\n")[0][:200]
        raise SettingError(
            f"device {shown(name)} cannot be used, so try --device cpu: {reason}"
        ) from None
    if device.type == "cuda":
        torch.cuda.set_device(device)
    return device


def _automatic() -> str:
    """Apple's GPU is left out: it is untested, and some releases of torch lack operations on it."""
    return "cuda" if torch.cuda.is_available() else "cpu"


def _own_gpu(device: torch.device) -> torch.device:
    here, gpus = int(os.environ.get("LOCAL_WORLD_SIZE", 1)), torch.cuda.device_count()
    if here > 1 and device.index is not None:
        raise SettingError(f"all {here} ranks would share {device}: use --device cuda")
    if here > gpus:
        raise SettingError(
            f"{here} ranks need a GPU each, and there are {gpus}: start fewer, or use --device cpu"
        )
    rank = int(os.environ.get("LOCAL_RANK", 0))
    return torch.device("cuda", rank) if device.index is None else device


def _tried(device: torch.device) -> torch.device:
    """The device in full, once it has done the least common things that a trainer asks of it."""
    ones = torch.ones(1, device=device)
    if ones.is_meta:
        raise RuntimeError("it holds no numbers")
    choices = Categorical(ones, ones.long())
    choices.log_prob(choices.sample(torch.Generator(ones.device))).item()
    return ones.device
