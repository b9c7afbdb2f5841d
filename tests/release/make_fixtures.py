"""Writes data/. It must be run on the code of commit 2d5e201, release 0.1.0, and on no other.

The fixtures say what the release did, so a failing test is never mended by making them again.
"""

import ast
import dataclasses
import gzip
import inspect
import json
import pickle
import re
import subprocess
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from typing import Literal, get_args, get_origin, get_type_hints

import gymnasium
import numpy as np
import pandaspin_env.openspiel
import pyspiel
from pandaspin_env.sb3 import PandaSpinVecEnv
from test_agents_play import AGENTS, DATA, actions_of, batch_of
from test_names import GYM, OBJECTS, parameters
from test_pickles import next_move, pick, play_agent, play_on

from pandaspin_agents import make
from pandaspin_env import BatchEnv, Edition, Game, Move, pandaspin_v0

RELEASE = "2d5e201"
ROOT = Path(pandaspin_env.__file__).parent.parent
PACKAGES = ("pandaspin_env", "agents/pandaspin_agents", "experiments/pandaspin_experiments")
NOISE, TRIALS = 1e-4, 6  # relative to each weight, where float32 rounds by 1e-7


def write(path, data, depth):
    """JSON, with a line for each entry down to a depth."""

    def text(value, level):
        if level == depth or not isinstance(value, dict) or not value:
            return json.dumps(value)
        pad = " " * level
        lines = (f"{pad} {json.dumps(key)}: {text(part, level + 1)}" for key, part in value.items())
        return "{\n" + ",\n".join(lines) + f"\n{pad}}}"

    (DATA / path).write_text(text(data, 0) + "\n", encoding="utf-8")


def shaken(agent):
    """Copies of a network agent, each with its own noise in every weight."""
    rng = np.random.default_rng(0)

    def shake(part):
        if isinstance(part, np.ndarray) and part.dtype.kind == "f":
            part *= 1 + NOISE * rng.standard_normal(part.shape)
        elif dataclasses.is_dataclass(part) or isinstance(part, tuple):
            for each in part if isinstance(part, tuple) else vars(part).values():
                shake(each)

    for _ in range(TRIALS):
        twin = pickle.loads(pickle.dumps(agent))
        shake(twin.checkpoint)
        yield twin


def played(game, moves):
    for _ in range(moves):
        game.play(next_move(game))
    return game


def things_to_pickle():
    cards = Edition.house().to_dict()
    cards["name"], cards["rules"]["hand_size"], cards["blue"]["fire"]["3"] = "short", 8, "A water"
    edition = Edition(cards)
    yield "edition-house", Edition.house()
    yield "edition-custom", edition
    yield "move", Move.parse("set Kx2: fire-4=water earth-4=bamboo wood-4=water")
    yield "game", (game := played(Game(3, 1), 40))
    yield "view", game.view(game.to_move)
    yield "game-determinized", game.determinize(game.to_move, 2)
    yield "game-custom-variant", played(Game(4, 3, edition=edition, variant=True), 30)
    record = played(Game(2, 4), 120).record()
    assert len(record["rounds"]) > 2
    record["rounds"] = [each | {"moves": []} for each in record["rounds"]]
    yield "game-stacked", played(Game.from_record(record, seed=5), 10)

    env = pandaspin_v0.env(players=3, reward="points", render_mode="ansi")
    env.reset(seed=6)
    while True:
        fields = pandaspin_v0.decode(seen := env.last()[0])
        if fields["due"] and fields["picked"].any() and env.game.round > 1:
            break
        if seen["action_mask"].any():
            env.step(pick(seen))
        else:
            env.reset()
    yield "aec-paying", env
    yield "game-paying", env.unwrapped.game

    env = pandaspin_v0.parallel_env(players=4, episode="round", variant=True)
    env.reset(seed=7)
    for _ in range(20):
        env.step(dict.fromkeys(env.agents, pick(env.game.observe(env.game.to_move))))
    yield "parallel", env

    batch = BatchEnv(6, 3, seed=8, variant=None, abilities=None, reward="points", max_cycles=160)
    batch.reset()
    for _ in range(60):
        batch.step(batch.sample())
    yield "batch", batch

    short = {"episode": "round", "reward": "points"}
    env = gymnasium.make(GYM, players=3, opponents=[make("heuristic"), make("random")], **short)
    seen, _ = env.reset(seed=9)
    for _ in range(4):
        seen, *_ = env.step(pick(seen))
    yield "gymnasium", env

    vector = gymnasium.make_vec(GYM, 4, players=2, opponents=make("greedy"), **short)
    sb3 = PandaSpinVecEnv(4, 3, [make("greedy"), make("random")], seed=11, **short)
    for name, envs, seen in ("vector", vector, vector.reset(seed=10)[0]), ("sb3", sb3, sb3.reset()):
        for _ in range(15):
            seen, *_ = envs.step(pick(seen))
        yield name, envs

    state = pyspiel.load_game("pandaspin", {"players": 2, "episode": "round"}).new_initial_state()
    for _ in range(12):
        state.apply_action(state.legal_actions()[-1])
    yield "openspiel", state

    for name in ("random", "greedy", "heuristic", "search@12"):
        agent = make(name, seed=12)
        agent.choose(game)
        yield f"agent-{name.partition('@')[0]}", agent
    agent = make(ROOT / "tests/agents/data/seats-format-1.safetensors")  # ppo's classes, but small
    assert all(play_agent(twin) == play_agent(agent) for twin in shaken(agent))
    yield "agent-checkpoint", agent


def make_pickles():
    (DATA / "pickles").mkdir(parents=True, exist_ok=True)
    expected = {}
    for name, thing in things_to_pickle():
        packed = gzip.compress(pickle.dumps(thing), mtime=0)
        (DATA / "pickles" / f"{name}.pickle.gz").write_bytes(packed)
        expected[name] = play_on(name)
    write("pickles/expected.json", expected, 2)


def make_actions():
    """At each player count, 24 turns and up to 5 of every other question."""
    rng, rows = np.random.default_rng(0), []
    for players in range(2, 6):
        batch = BatchEnv(128, players, seed=players, variant=None, abilities=None)
        step, seen = batch.reset(), []
        for _ in range(400):
            seen.append(np.hstack([step.observation, step.action_mask]))
            step = batch.step(batch.sample())
        seen, size = rng.permutation(np.vstack(seen)), step.observation.shape[1]
        questions = pandaspin_v0.decode(seen[:, :size])["question"]
        for question, asked in enumerate(questions.T):
            rows.extend(seen[asked == 1][: 5 if question else 24])
    rows = rng.permutation(rows)
    positions = {"observation": rows[:, :size], "action_mask": rows[:, size:]}
    np.savez_compressed(DATA / "positions.npz", **positions)

    alone = {}
    for name in AGENTS:
        agent, quick = make(name), {"search": "heuristic", "champion": "ppo"}.get(name)
        actions = actions_of(agent, positions, range(100 if quick else len(rows)))
        if quick:  # the default budget is slow, so keep positions where searching matters
            plain = actions_of(make(quick), positions, actions)
            actions = dict([each for each in actions.items() if each not in plain.items()][:12])
        for twin in shaken(agent) if hasattr(agent, "checkpoint") else ():
            again = actions_of(twin, positions, actions)
            actions = {row: action for row, action in actions.items() if again[row] == action}
        alone[name] = actions
    batches = {name: batch_of(name, positions) for name in AGENTS[:4]}
    write("actions.json", {"alone": alone, "batch": batches}, 2)


# What the manual names in passing, with the only members that it shows.
EXTENDING = {
    "pandaspin_experiments.training.options:Algo": (),
    "pandaspin_experiments.training.arena:Arena": (),
    "pandaspin_experiments.training.run:Run": (
        "attach",
        "draw_seed",
        "going",
        "count",
        "descend",
        "note",
    ),
}
ENTRY_POINTS = (
    "pandaspin_env.single_seat:SingleSeatEnv",
    "pandaspin_env.vector:PandaSpinVectorEnv",
    "pandaspin_experiments.cli:main",
)


def public_names():
    names = {*ENTRY_POINTS, *EXTENDING}
    for package in PACKAGES:
        for path in (ROOT / package).rglob("*.py"):
            if listed := re.search(r"^__all__ = (\[.*?\])", path.read_text("utf-8"), re.M | re.S):
                parts = path.relative_to((ROOT / package).parent).with_suffix("").parts
                module = ".".join(parts).removesuffix(".__init__")
                names |= {f"{module}:{name}" for name in ast.literal_eval(listed[1])}
    text = "\n".join(
        page.read_text("utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    )
    for notebook in ROOT.glob("notebooks/*.ipynb"):
        for cell in json.loads(notebook.read_bytes())["cells"]:
            text += "\n" + "".join(cell["source"])
    for module, imported in re.findall(r"from (pandaspin_[\w.]+) import ([\w, ]+)", text):
        names |= {f"{module}:{name.strip()}" for name in imported.split(",")}
    for dotted in re.findall(r"\bpandaspin_(?:env|agents|experiments)(?:\.\w+)+", text):
        if not inspect.ismodule(resolve_name(dotted)):
            names.add(":".join(dotted.rsplit(".", 1)))
    return sorted(names)


def signature(function):
    """With the keywords that a typed `**settings` stands for."""
    found = parameters(function)
    for each in inspect.signature(function).parameters.values():
        if each.kind == each.VAR_KEYWORD and get_args(each.annotation):
            keys = get_type_hints(get_args(each.annotation)[0])
            found += [{"name": key, "kind": "KEYWORD_ONLY", "default": "..."} for key in keys]
    return found


def members(thing, only=None):
    """Of a class or an instance, without what other libraries' base classes define."""
    kind = thing if inspect.isclass(thing) else type(thing)
    ours = [base for base in kind.__mro__ if base.__module__.startswith("pandaspin")]
    names = {name for base in ours for name in vars(base)}
    names |= {*getattr(thing, "__dataclass_fields__", ()), *getattr(thing, "__dict__", ())}
    names = sorted(name for name in names if name[0] != "_" and (only is None or name in only))
    methods = [name for name in names if inspect.isroutine(getattr(thing, name, None))]
    found = {"attributes": [name for name in names if name not in methods]}
    found["methods"] = {name: signature(getattr(thing, name)) for name in methods}
    return found | ({"fields": kind._fields} if hasattr(kind, "_fields") else {})


def describe(path, paths):
    thing, found = resolve_name(path), {}
    if inspect.isclass(thing):
        found = members(thing, EXTENDING.get(path))
        if inspect.isfunction(thing.__init__) or inspect.isfunction(thing.__new__):
            found["parameters"] = signature(thing)
        bases = [*paths, "builtins:ValueError", "builtins:UserWarning"]
        parents = thing.__mro__[1:]
        found["bases"] = [base for base in bases if any(resolve_name(base) is p for p in parents)]
    elif inspect.isfunction(thing):
        found["parameters"] = signature(thing)
    elif path.endswith((":LADDER", ":TASKS")):
        found["items"] = list(thing)
    return found


COMMANDS = {
    "train": "train:TrainOptions",
    "tournament greedy random": "tournament:TournamentOptions",
    "exploit greedy": "exploit:ExploitOptions",
    "study algorithms": "study:Algorithms",
    "study mandates": "study:Mandates",
    "play": "play:PlayOptions",
    "serve": "serve:ServeOptions",
    "replay game.json": "replay:ReplayOptions",
    "bench": "bench:BenchOptions",
    "edition new mine.toml": "edition:EditionOptions",
    "edition check mine.toml": "edition:EditionOptions",
}
WORDS = {
    "mandate": "rat ox",
    "suits": "fire wood metal",
    "panda": "hungry",
    "edition": "mine.toml",
    "tasks": "small-v0",
    "algorithms": "dmc",
    "device": "cpu",
    "host": "127.0.0.1",
    "scheduler": "ADDRESS",
    "start_from": "ppo",
}


def samples(name, kind):
    if get_origin(kind) is Literal:
        return list(get_args(kind))
    if get_origin(kind) is tuple:
        each = samples(name, get_args(kind)[0])
        return [WORDS.get(name, " ".join(each if each[1:] else each * 2)), ""]
    if get_args(kind):
        return [sample for part in get_args(kind) for sample in samples(name, part)]
    plain = {int: "2", float: "0.5", Path: "some-path", type(None): "None"}
    return [plain.get(kind) or WORDS.get(name, "greedy")]


def flags(path):
    options, found = resolve_name(f"pandaspin_experiments.commands.{path}"), {}
    for name, kind in get_type_hints(options, include_extras=True).items():
        flag = name.replace("_", "-")
        if kind is bool:
            found[f"--{flag}"] = [f"--{flag}", f"--no-{flag}"]
        elif not hasattr(kind, "__metadata__"):  # which marks a positional argument
            found[f"--{flag}"] = [f"--{flag} {each}".strip() for each in samples(name, kind)]
    return found


def make_surface():
    paths, modules = public_names(), {}
    for path in paths:
        module, name = path.split(":")
        listed = name in getattr(import_module(module), "__all__", ())
        modules.setdefault(module, {})[name] = {"in_all": listed} | describe(path, paths)
    objects = {name: members(build()) for name, build in OBJECTS.items()}
    commands = {command: flags(path) for command, path in COMMANDS.items()}
    write("surface.json", {"modules": modules, "objects": objects, "commands": commands}, 4)


if __name__ == "__main__":
    if subprocess.run(["git", "diff", "--quiet", RELEASE, "--", *PACKAGES], cwd=ROOT).returncode:
        raise SystemExit(f"the installed code is not that of commit {RELEASE}")
    make_pickles()
    make_surface()
    make_actions()
