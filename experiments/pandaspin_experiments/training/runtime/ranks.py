"""The processes that `torchrun` starts. Without it there is one, and all this does nothing."""

import os
from collections.abc import Callable, Iterable
from datetime import timedelta
from typing import Any, Self, TypeVar

import torch
import torch.distributed as dist
from torch import Tensor, nn

from pandaspin_env import PandaSpinError, SettingError

# The others wait while the first rank evaluates, which a searching opponent can make very slow.
# They wait on the CPU, where no GPU's watchdog times them out. torchrun ends them if a rank dies.
PATIENCE = timedelta(days=7)
Found = TypeVar("Found")


class Ranks:
    """Only the first rank reads and writes the run's files, so the others need no shared disk."""

    def __init__(self) -> None:
        # Some clusters set WORLD_SIZE for every job, so it does not show torchrun by itself.
        launched = "RANK" in os.environ
        self.count = int(os.environ.get("WORLD_SIZE", 1)) if launched else 1
        self.rank = int(os.environ["RANK"]) if self.count > 1 else 0
        self.leading = self.rank == 0
        self._groups: dict[str, Any] = {}

    def __enter__(self) -> Self:
        self._joined = self.count > 1 and not dist.is_initialized()
        if self._joined:
            try:
                dist.init_process_group("gloo")
            except ValueError as error:
                raise SettingError(f"WORLD_SIZE is set, but not by torchrun: {error}") from None
        return self

    def __exit__(self, *error: object) -> None:
        if self._joined:
            dist.destroy_process_group()

    def agreed(self, find: Callable[[], Found]) -> Found:
        """What `find()` gives the first rank, on every rank. Its errors are raised on all."""
        if self.count == 1:
            return find()
        box: list[Any] = [None]
        if self.leading:
            try:
                box = [find()]
            except (PandaSpinError, OSError) as error:
                box = [error]
        dist.broadcast_object_list(box, 0, self._group("gloo"))
        if isinstance(box[0], Exception):
            raise box[0]
        return box[0]

    def gathered(self, number: int) -> list[int]:
        """Every rank's number."""
        if self.count == 1:
            return [number]
        numbers = torch.zeros(self.count, dtype=torch.long)
        numbers[self.rank] = number
        dist.all_reduce(numbers, group=self._group("gloo"))
        return numbers.tolist()

    def copy_weights(self, model: nn.Module) -> None:
        """Give every rank the first one's weights."""
        if self.count > 1:
            own = model.state_dict()
            tensors = [name for name, value in own.items() if isinstance(value, Tensor)]
            model.load_state_dict(own | self.agreed(lambda: {k: own[k].cpu() for k in tensors}))

    def average_gradients(self, parameters: Iterable[Tensor]) -> None:
        if self.count == 1:
            return
        gradients = []
        for weight in parameters:
            if weight.requires_grad:
                if weight.grad is None:  # another rank may have used it
                    weight.grad = torch.zeros_like(weight)
                gradients.append(weight.grad)
        flat = torch.cat([gradient.flatten() for gradient in gradients]) / self.count
        dist.all_reduce(flat, group=self._group("nccl" if flat.is_cuda else "gloo"))
        means = flat.split([gradient.numel() for gradient in gradients])
        for gradient, mean in zip(gradients, means, strict=True):
            gradient.copy_(mean.view_as(gradient))

    def _group(self, backend: str) -> Any:
        if backend not in self._groups:
            timeout = PATIENCE if backend == "gloo" else None
            self._groups[backend] = dist.new_group(backend=backend, timeout=timeout)
        return self._groups[backend]
