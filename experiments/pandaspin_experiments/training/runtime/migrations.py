"""A `trainer.pt` of an earlier format, as today's trainers would have saved it."""

import re
from typing import Any

# What format 1 meant by an option that it did not record.
UNRECORDED = {
    "network": "actions",
    "warmup": 0,
    "cooling": 0.5,
    "last_entropy": 0.2,
    "critic": "state",
    "ratings": True,
    "lookahead": 0.0,
}
# By algorithm, the options that make today's trainer do what that format's did.
OPTIONS: dict[str, dict[str, Any]] = {
    "maskable-ppo": {"ratings": False, "algo_options": {"horizon": "game"}},
    "selfplay-ppo": {"ratings": False},
    "dmc": {
        "ratings": False,
        "algo_options": {"exploration": 0.02, "horizon": "game", "weight_decay": 0.02},
    },
    "move-ppo": {"network": "moves", "critic": "holdings", "algo_options": {"weight_decay": 0.02}},
}
# By algorithm, each pattern in the names of its weights, and what replaces it. None drops them.
NAMES: dict[str, dict[str, str | None]] = {
    "selfplay-ppo": {r"head\.": None, r"inputs\.": "actor.inputs.", r"policy\.": "actor.layers."},
    "dmc": {"": "actor."},
    "move-ppo": {r"policy\.": "actor."},
}
HEAD_WEIGHTS = 3  # of the layer that scores the actions


def from_format_1(state: dict[str, Any]) -> dict[str, Any]:
    recorded = {name: value for name, value in state["options"].items() if value is not None}
    algo, hidden = recorded["algo"], list(state["hidden"])
    opponents = recorded.get("opponents") or ["greedy" if algo == "maskable-ppo" else "self"]
    options = state["options"] | UNRECORDED | recorded | OPTIONS.get(algo, {})
    options |= {"hidden": hidden, "opponents": opponents}
    if algo == "move-ppo" and "self" not in opponents:
        options["lookahead"] = 0.0
    if algo not in NAMES:
        return state | {"options": options}
    muon, adam = state["optimisers"]
    if algo == "selfplay-ppo":  # its head came before the hidden layers' biases
        places, end = adam["param_groups"][0]["params"], HEAD_WEIGHTS + len(hidden)
        places[:end] = places[HEAD_WEIGHTS:end] + places[:HEAD_WEIGHTS]
    model = {new: each for old, each in state["model"].items() if (new := _renamed(old, algo))}
    return state | {"options": options, "model": model, "optimisers": [_as_one(muon, adam)]}


def _renamed(name: str, algo: str) -> str | None:
    for pattern, prefix in NAMES[algo].items():
        if found := re.match(pattern, name):
            return prefix and prefix + name[found.end() :]
    return name


def _as_one(muon: dict[str, Any], adam: dict[str, Any]) -> dict[str, Any]:
    """The states of the two optimisers, as that of one with two groups."""
    states: dict[int, Any] = {}
    groups, count = [], 0
    for old in (muon, adam):
        places = list(enumerate(old["param_groups"][0]["params"], count))
        states |= {new: old["state"][place] for new, place in places if place in old["state"]}
        settings = {"lr": 0.0, "weight_decay": 0.02, "orthogonal": old is muon}
        groups.append(settings | {"params": [new for new, _ in places]})
        count += len(places)
    return {"state": states, "param_groups": groups}
