"""Observations from the middle of random games."""

from pandaspin_env import BatchEnv


def some_observations(games, players=2, **settings):
    batch = BatchEnv(games, players, seed=0, **settings)
    step = batch.reset()
    for _ in range(12):
        step = batch.step(batch.sample())
    keys = ["observation", "action_mask", *(["history"] if "history" in settings else [])]
    return {key: getattr(step, key) for key in keys}


def row_of(observations, row):
    return {key: rows[row] for key, rows in observations.items()}
