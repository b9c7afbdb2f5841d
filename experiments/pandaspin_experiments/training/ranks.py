"""The processes that `torchrun` starts. Without it there is one, and all this does nothing."""

import os
from typing import Any

import torch
import torch.distributed as dist
from torch import nn

from pandaspin_env import PandaSpinError, SettingError
from pandaspin_env.errors import shown


class Ranks:
    def __init__(self, device: str) -> None:
        self.count = int(os.environ.get("WORLD_SIZE", 1))
        self.rank = int(os.environ.get("RANK", 0)) if self.count > 1 else 0
        self.device = _device(device)
        self._joined = self.count > 1 and not dist.is_initialized()
        if self._joined:
            dist.init_process_group("nccl" if self.device.type == "cuda" else "gloo")

    @property
    def leading(self) -> bool:
        """Only the first rank reads and writes files, so the others need no shared disk."""
        return self.rank == 0

    def share(self, model: nn.Module) -> nn.Module:
        """The model, with its gradients averaged over the ranks."""
        if self.count == 1:
            return model
        return nn.parallel.DistributedDataParallel(model)

    def agreed(self, find: Any) -> Any:
        """What `find()` gives the first rank, on every rank. Its errors are raised on all."""
        if self.count == 1:
            return find()
        box = [None]
        if self.leading:
            try:
                box = [find()]
            except (PandaSpinError, OSError) as error:
                box = [error]  # type: ignore[list-item]
        dist.broadcast_object_list(box)
        if isinstance(box[0], Exception):
            raise box[0]
        return box[0]

    def close(self) -> None:
        if self._joined:
            dist.destroy_process_group()


def _device(name: str) -> torch.device:
    if name == "auto":
        name = "cpu"
        if torch.cuda.is_available():
            name = f"cuda:{os.environ.get('LOCAL_RANK', 0)}"
        elif torch.backends.mps.is_available():
            name = "mps"
    try:
        device = torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).splitlines()[0][:200]
        raise SettingError(f"device {shown(name)} cannot be used: {reason}") from None
    if device.type == "cuda":
        torch.cuda.set_device(device)
    return device
