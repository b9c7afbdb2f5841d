"""Measures single two-player matches, in groups that the manual shows as tables.

python experiments/reproduce/matches.py GROUP [SCALE]
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from filelock import FileLock

from pandaspin_agents import TrainedAgent, make
from pandaspin_env import Edition
from pandaspin_env.constants import Context
from pandaspin_experiments import storage
from pandaspin_experiments.reporting.estimates import bounded_mean
from pandaspin_experiments.tournaments.matches import play_against

FILE, SEED = Path("results/matches.json"), 2029
DEALS, SEARCHING_DEALS = 1250, 270
EDITIONS = range(2_000_000, 2_000_010)  # no training uses these


def match(agent, opponent, deals, edition=None, seed=SEED):
    agents = (make(each, seed + place, edition) for place, each in enumerate((agent, opponent)))
    return play_against(*agents, max(deals, 2), seed, players=2, edition=edition).shares


def unaware():
    """`master`, with no weight on the ability or on the heralds' value, which gives it away."""
    checkpoint = make("master").checkpoint
    policy, fields = checkpoint.policy, np.arange(Context.nbytes)
    hidden = np.r_[fields[Context.place("ability")], fields[Context.place("herald_value")]]
    first, *rest = policy.context
    weight = first.weight * ~np.isin(policy.context_ramps.index, hidden)[:, None]
    policy = replace(policy, context=(first._replace(weight=weight), *rest))
    return TrainedAgent(checkpoint=replace(checkpoint, policy=policy))


def master(scale):
    yield "`master` against `champion`", match("master", "champion", SEARCHING_DEALS // scale)
    deals = DEALS // scale // len(EDITIONS)
    shares = [match("master", "heuristic", deals, Edition.random(n), n) for n in EDITIONS]
    yield "`master` against `heuristic`, on 10 new random editions", np.concatenate(shares)
    yield (
        "`master` with the ability hidden, against `master`",
        match(unaware(), "master", DEALS // scale),
    )


def levels(scale):
    for pair in (("easy", "greedy"), ("medium", "easy"), ("hard", "medium"), ("hard", "master")):
        yield "`{}` against `{}`".format(*pair), match(*pair, DEALS // scale)


if __name__ == "__main__":
    group, scale = sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 1
    measure = {each.__name__: each for each in (master, levels)}[group]
    rows = [
        {"match": label, "games": 2 * len(shares), "win_rate": bounded_mean(shares)}
        for label, shares in measure(scale)
    ]
    print(*rows, sep="\n")
    Path("runs/reproduce").mkdir(parents=True, exist_ok=True)
    with FileLock("runs/reproduce/matches.lock"):
        groups = storage.read_json(FILE, 1)["groups"] if FILE.exists() else {}
        storage.write_json(FILE, {"format": 1, "seed": SEED, "groups": groups | {group: rows}})
