"""PSRO (Lanctot et al., arXiv 1711.00832) on a pocket task, with its exact exploitability.

    python psro.py --iterations 8

Each iteration trains a response to the population's equilibrium mixture, and adds it.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import tyro
from scipy.optimize import linprog

from pandaspin_agents import Agent, Mixture, make
from pandaspin_env.typing import Array
from pandaspin_experiments.exact import SmallGame
from pandaspin_experiments.tournaments import tournament
from pandaspin_experiments.training import TrainOptions, train


def equilibrium(payoffs: Array) -> Array:
    """The mixture of a symmetric zero-sum game's rows that loses to no column."""
    count = len(payoffs)
    found = linprog(np.zeros(count), -payoffs.T, np.zeros(count), np.ones((1, count)), [1])
    return found.x.clip(0)


def response(opponent: Agent, task: str, samples: int, seed: int) -> Agent:
    """Any trainer would do."""
    with TemporaryDirectory() as folder:
        options = TrainOptions(
            algo="move-ppo",
            task=task,
            opponents=(opponent,),
            samples=samples,
            games=256,
            minibatch=512,
            seed=seed,
            evaluate=(),
            out=Path(folder),
            quiet=True,
        )
        return make(train(options), edition=opponent.edition)


def main(
    task: str = "pocket-small-v0", iterations: int = 8, samples: int = 100_000, deals: int = 2000
) -> list[float]:
    """Returns the exploitability of the mixture, at the start and after each iteration."""
    game = SmallGame(task)
    population, weights, curve = [make("greedy", edition=game.edition)], np.ones(1), []
    for iteration in range(iterations + 1):
        mixture = Mixture(population, seed=iteration, weights=weights)
        curve.append(game.exploitability(mixture).mean)
        print(f"{iteration}: exploitability {curve[-1]:.3f}, weights {weights.round(2)}")
        if iteration < iterations:
            population.append(response(mixture, task, samples, iteration))
            results = tournament(population, deals, workers=1, **game.settings)
            weights = equilibrium(results.payoff_matrix())
    return curve


if __name__ == "__main__":
    tyro.cli(main)
