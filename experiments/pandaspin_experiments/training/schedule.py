"""How much of a run's budget is spent, and what that makes of the settings that fall."""

import math
from dataclasses import dataclass

from .options import TrainOptions

LAST_ENTROPY = 0.2  # of the first


@dataclass(frozen=True)
class Schedule:
    options: TrainOptions
    samples: int = 0
    seconds: float = 0.0

    def after(self, samples: int, seconds: float) -> "Schedule":
        return Schedule(self.options, self.samples + samples, self.seconds + seconds)

    @property
    def progress(self) -> float:
        samples, minutes = self.options.sample_limit or math.inf, self.options.minutes or math.inf
        return min(1.0, max(self.samples / samples, self.seconds / 60 / minutes))

    @property
    def learning_rate(self) -> float:
        return self.options.learning_rate * self._warmth

    @property
    def entropy(self) -> float:
        return self.options.entropy * (LAST_ENTROPY + (1 - LAST_ENTROPY) * self._warmth)

    @property
    def points(self) -> float:
        """Points guide the early learning. By the end, only the win counts."""
        return self.options.points * self._warmth

    @property
    def _warmth(self) -> float:
        """1 until the run begins to cool, then falling to 0."""
        left = 1 - self.progress
        return 1.0 if left >= self.options.cooling else left / self.options.cooling
