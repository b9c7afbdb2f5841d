"""How strong each trainer's agent is after the same time on one core."""

from typing import Any

from pandaspin_agents import make
from pandaspin_env import Edition

from ..studies import training_jobs
from ..studies.trained import Trained, origin_of
from ..tournaments.matches import win_rate

OPPONENTS = ("heuristic", "ppo")
DEALS, SEED = 1000, 2028


def strength(algo: str, minutes: float, edition: Edition) -> dict[str, Any]:
    """Train with the trainer's defaults and opponents, and rate the result in two-player games."""
    settings = {"players": 2, "edition": edition}
    options = training_jobs.training(settings, algo=algo, minutes=minutes, device="cpu")
    training_jobs.sample_training(options)  # so that no compiling is timed
    with training_jobs.trained(options) as file:
        agent = make(file, 0, edition)
        origin, _ = origin_of(Trained(file))
    rivals = {name: make(name, 0, edition) for name in OPPONENTS}
    rates = {name: win_rate(agent, each, DEALS, SEED, **settings) for name, each in rivals.items()}
    return {"samples": origin.samples, "seconds": origin.seconds, "win_rates": rates}
