"""Wrong numbers for every compiled entry that takes a user's arrays. Only our errors may come out.

    NUMBA_BOUNDSCHECK=1 PYTHONPATH=tests python -m support.fuzz_arrays 20000

Most inputs are a true observation with a few numbers changed, since one that is all noise is
refused at the first check.
"""

import sys
from collections import Counter
from contextlib import suppress

import numpy as np

from pandaspin_agents import make
from pandaspin_env import BatchEnv, PandaSpinError, describe_moves
from pandaspin_env.constants import ACTIONS, Observation

LOWS, HIGHS = Observation.bounds()
PLACES = [np.arange(Observation.nbytes)[Observation.place(name)] for name in Observation.fields]


def true_observations(steps):
    seen = []
    for players in range(2, 6):
        batch = BatchEnv(4, players, players, threads=1, variant=True)
        step = batch.reset()
        for _ in range(steps):
            step = batch.step(batch.sample())
            seen += zip(step.observation.copy(), step.action_mask.copy(), strict=True)
    return seen


def damaged(seen, rng):
    """A field is drawn first, so that the small ones are hit as often as the lists of cards."""
    observation = seen[rng.integers(len(seen))][0].copy()
    for _ in range(rng.integers(1, 4)):
        field, way = PLACES[rng.integers(len(PLACES))], rng.integers(5)
        place = rng.choice(field)
        if way == 0:
            observation[place] = rng.choice([-128, -1, 127, rng.integers(-128, 128)])
        elif way == 1:
            observation[place] = rng.integers(LOWS[place], int(HIGHS[place]) + 1)
        elif way == 2:
            observation[field] = np.roll(observation[field], rng.integers(1, 5))
        elif way == 3:
            observation[field] = 0
        else:
            observation[field] = seen[rng.integers(len(seen))][0][field]
    return observation


def fuzz_observations(count, agents, steps=150):
    """How many inputs were tried, and how many each entry answered. An answer must be legal."""
    rng, seen, tally = np.random.default_rng(0), true_observations(steps), Counter()
    players = {name: make(name, 0) for name in agents}
    for _ in range(count):
        observation, mask = damaged(seen, rng), seen[rng.integers(len(seen))][1]
        tally["tried"] += 1
        with suppress(PandaSpinError):
            if len(actions := describe_moves(observation).actions):
                mask = np.zeros(ACTIONS, np.int8)  # the position's own, so the agents go further
                mask[actions[:, 0]] = 1
                tally["describe_moves"] += 1
        given = {"observation": observation, "action_mask": mask}
        for name, agent in players.items():
            with suppress(PandaSpinError):
                answer = agent.assess(given)[0].argmax() if name == "ppo" else agent.act(given)
                assert mask[answer], name
                tally[name] += 1
    return tally


def fuzz_batch(count):
    """The same for `BatchEnv`'s arguments. A refused call must leave the games as they were."""
    rng, tally = np.random.default_rng(0), Counter()
    batch = BatchEnv(3, 3, 0, threads=1, variant=True, history=4)
    batch.reset()

    def numbers(usual):
        odd = [-1, -2, -3, ACTIONS, 2**31, 2**63 - 1, -(2**63), *rng.integers(ACTIONS, size=4)]
        values = np.where(rng.random(3) < 0.8, usual, rng.choice(odd, 3))
        dtype = rng.choice([np.int64, np.int64, np.int8, np.uint8, np.uint64, np.float32, bool])
        return np.resize(values.astype(dtype), [3, 3, 3, 3, 0, 4, (3, 1)][rng.integers(7)])

    def flags():
        return [None, rng.random(3) < 0.5, numbers(1)][rng.integers(3)]

    calls = {
        "step": lambda: batch.step(numbers(batch.sample()), flags()),
        "play": lambda: batch.play(numbers(0), flags()),
        "observe": lambda: batch.observe(numbers(1), flags(), final=rng.random() < 0.2),
        "reset": lambda: batch.reset(numbers(5), flags()),
    }
    for name in rng.choice(list(calls), count, p=[0.45, 0.45, 0.09, 0.01]):
        before = batch.state()
        tally["tried"] += 1
        try:
            calls[name]()
            tally[str(name)] += 1
        except PandaSpinError:
            assert np.array_equal(batch.state(), before), name
    return tally


if __name__ == "__main__":
    inputs = int(sys.argv[1])
    print(fuzz_observations(inputs, ["greedy", "heuristic", "search@4", "ppo", "champion@4"]))
    print(fuzz_batch(inputs))
