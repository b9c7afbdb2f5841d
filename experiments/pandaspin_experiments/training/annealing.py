"""How much of a run's budget is spent, and the settings that are annealed as it runs out."""

import math
from dataclasses import dataclass

from .options import TrainOptions


@dataclass(frozen=True)
class Annealing:
    """One moment of a run. A trainer reads it as `run.now`.

    Attributes:
        options: The run's options.
        samples: The samples so far, on all ranks together.
        seconds: The time spent so far, without the evaluations.
        cpu_seconds: The same in the processor's time, on this rank.
    """

    options: TrainOptions
    samples: int = 0
    seconds: float = 0.0
    cpu_seconds: float = 0.0

    def after(self, samples: int, seconds: float, cpu_seconds: float) -> "Annealing":
        """The moment that is so much later."""
        return Annealing(
            self.options,
            self.samples + samples,
            self.seconds + seconds,
            self.cpu_seconds + cpu_seconds,
        )

    @property
    def progress(self) -> float:
        """The share of the budget that is spent, from 0 to 1."""
        samples, minutes = self.options.sample_limit or math.inf, self.options.minutes or math.inf
        return min(1.0, max(self.samples / samples, self.seconds / 60 / minutes))

    @property
    def factor(self) -> float:
        """1 until the last `cooling` of the run, then falling steadily to 0."""
        left = 1 - self.progress
        return 1.0 if left >= self.options.cooling else left / self.options.cooling

    @property
    def schedule(self) -> float:
        """The share of its full learning rate that an optimiser has: `factor`, after a warm-up."""
        coming = self.samples + self.options.games * self.options.steps
        return float(self.factor * min(1, coming / (self.options.warmup or 1)))

    @property
    def learning_rate(self) -> float:
        """The learning rate, annealed to zero."""
        return float(self.options.learning_rate * self.schedule)  # trainer.pt holds no numpy number

    @property
    def entropy(self) -> float:
        """The weight of the entropy bonus, annealed to its share `last_entropy`."""
        last = self.options.last_entropy
        return self.options.entropy * (last + (1 - last) * self.factor)

    @property
    def points(self) -> float:
        """The shaping reward for a point, annealed to zero so that in the end only wins count."""
        return self.options.points * self.factor
