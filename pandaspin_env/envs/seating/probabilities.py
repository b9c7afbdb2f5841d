"""Checking the probabilities that an agent gives."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...errors import SettingError, shown
from ...typing import Array, Bytes

ROUNDING = 1e-3  # how far an agent's probabilities may be from adding up to 1


def checked_probabilities(agent: Any, batch: Mapping[str, Bytes], memory: Any) -> Array:
    """The probability of each legal action, row after row. The memory moves on by one decision."""
    legal = np.flatnonzero(batch["action_mask"])
    rows, shape = legal // batch["action_mask"].shape[1], batch["action_mask"].shape
    given = np.asarray(agent.probabilities(*([batch] if memory is None else [batch, memory])))
    if given.shape != shape or given.dtype.kind not in "biuf":
        raise SettingError(
            f"probabilities() of {shown(agent)} must return numbers of shape {shape} for this "
            f"batch, not {given.dtype} of shape {given.shape}"
        )
    shares = given.take(legal).astype(float)
    totals = np.bincount(rows, shares)
    errors = np.abs(np.append(totals, given.sum(axis=1)) - 1)
    if not (errors.max() <= ROUNDING and shares.min() >= 0):
        raise SettingError(
            f"the probabilities of {shown(agent)} must be at least 0, be 0 for illegal actions, "
            "and add up to 1 in each row"
        )
    return shares / totals[rows]
