"""The blind control of `unseen-cards-v0` is denied what varies with the edition, and no more."""

import runpy
from pathlib import Path

import numpy as np

from pandaspin_env import BatchEnv, Edition
from pandaspin_env.constants import Context, MoveRow, Observation

TABLE = ("hand_white", "hand_blue", "public", "laid", "discards", "hand_sizes", "scores")
TURN = ("question", "symbols", "forbidden", "inverted")


def differing(layout, one, other):
    return {name for name in layout.fields if (one != other)[layout.place(name)].any()}


def varying_fields(seed, rng):
    """Plays one game in two editions, for as long as the same cards are in the same places."""
    pair = [BatchEnv(1, 2, seed=seed, edition=Edition.random(each)) for each in (1, 2)]
    steps = [batch.reset() for batch in pair]
    while differing(Observation, *(step.observation[0] for step in steps)).isdisjoint(TABLE + TURN):
        moves = [batch.moves() for batch in pair]
        yield from differing(Context, *(own.context[0] for own in moves))
        one, other = (dict(zip(map(bytes, m.actions), m.features, strict=True)) for m in moves)
        for move in one.keys() & other.keys():
            yield from differing(MoveRow, one[move], other[move])
        legal = np.flatnonzero(steps[0].action_mask & steps[1].action_mask)
        if not len(legal):
            return
        action = rng.choice(legal, 1)
        steps = [batch.step(action) for batch in pair]


def test_the_blind_control_hides_what_varies_with_the_edition():
    script = runpy.run_path(str(Path(__file__).parents[3] / "experiments/reproduce/baselines.py"))
    rng = np.random.default_rng(0)
    varying = {name for seed in range(60) for name in varying_fields(seed, rng)}
    # An ability can change how many cards a move leaves laid. The control may still count them.
    assert varying - {"laid_size"} == set(script["HIDDEN"]["move-ppo, blind"])
