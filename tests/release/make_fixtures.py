"""Writes data/f68d010. It must be run on the code of that commit, and on no other:

    PYTHONPATH=CLONE:CLONE/agents:CLONE/experiments:tests python tests/release/make_fixtures.py

That commit's own copy of this file wrote data/2d5e201 and the positions. The fixtures say what a
release did, so a failing test is never mended by making them again.
"""

import dataclasses
import gzip
import inspect
import json
import pickle
import re
import shutil
import subprocess
from pathlib import Path
from pkgutil import resolve_name
from typing import Literal, get_args, get_origin, get_type_hints

import gymnasium
import numpy as np
import pyspiel
import torch
from sb3_contrib import MaskablePPO

import pandaspin_env.envs.openspiel
from pandaspin_agents import Mixture, make
from pandaspin_agents.neural.checkpoints import Checkpoint
from pandaspin_env import BatchEnv, Edition, Game, Move, pandaspin_v0
from pandaspin_env.envs.sb3 import PandaSpinVecEnv
from pandaspin_experiments.tournaments import tournament
from support import released
from support.released import actions_of, next_move, parameters, pick, play_agent, play_on
from support.remembering import First, Historian, Plain

RELEASE, GYM = released.LAST, "pandaspin_env:PandaSpin-v0"
DATA = released.DATA / RELEASE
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
        checkpoint = getattr(twin, "_master", twin).checkpoint
        for network in (checkpoint.policy, checkpoint.critic):
            vars(network or checkpoint).pop("_parts", None)  # its weights, packed
        shake(checkpoint)
        yield twin


def played(game, moves):
    for _ in range(moves):
        game.play(next_move(game))
    return game


def small_master():
    """`master`'s classes, with two units in each layer."""
    agent = make("master")
    policy = agent.checkpoint.policy

    def narrowed(layers):
        first, *rest = layers
        cut = [first._replace(weight=first.weight[:, :2].copy(), bias=first.bias[:2])]
        return (*cut, *(type(first)(each.weight[:2, :2].copy(), each.bias[:2]) for each in rest))

    policy = dataclasses.replace(
        policy, context=narrowed(policy.context), move=narrowed(policy.move)
    )
    agent.checkpoint = dataclasses.replace(agent.checkpoint, policy=policy, critic=None)
    agent.choose(Game(seed=0))
    assert all(play_agent(twin) == play_agent(agent) for twin in shaken(agent))
    return agent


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

    batch = BatchEnv(
        6, 3, seed=8, variant=None, abilities=None, reward="points", max_cycles=160, history=4
    )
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

    mixture = Mixture([Historian, Plain, First(), "random"], seed=0)
    for name, opponents in {"plain": [First(), Plain], "mixture": [mixture, None]}.items():
        envs = gymnasium.make_vec(GYM, 4, players=3, opponents=opponents, **short)
        env = gymnasium.make(GYM, players=3, opponents=opponents, **short)
        seen, one = envs.reset(seed=13)[0], env.reset(seed=13)[0]
        for _ in range(4):
            seen, one = envs.step(pick(seen))[0], env.step(pick(one))[0]
        yield f"vector-{name}", envs
        yield f"gymnasium-{name}", env

    state = pyspiel.load_game("pandaspin", {"players": 2, "episode": "round"}).new_initial_state()
    for _ in range(12):
        state.apply_action(state.legal_actions()[-1])
    yield "openspiel", state

    for name in ("random", "greedy", "heuristic", "search@12"):
        agent = make(name, seed=12)
        agent.choose(game)
        yield f"agent-{name.partition('@')[0]}", agent
    torch.manual_seed(0)
    module = torch.nn.Sequential(torch.nn.Linear(687, 2), torch.nn.Linear(2, 409))
    own = {
        "class": Plain,
        "mixture": mixture,
        "torch": module,
        "sb3": f"sb3:{DATA}/files/model.zip",
    }
    for name, given in own.items():
        agent = make(given, seed=12)
        agent.choose(game)
        yield f"agent-{name}", agent
    yield "agent-moves", small_master()
    yield "result", tournament(["greedy", "random"], 4, workers=1, episode="round")
    agent = make(ROOT / "tests/agents/data/seats-format-1.safetensors")  # ppo's classes, but small
    assert all(play_agent(twin) == play_agent(agent) for twin in shaken(agent))
    yield "agent-checkpoint", agent


def make_pickles():
    (DATA / "pickles").mkdir(parents=True, exist_ok=True)
    expected = {}
    for name, thing in things_to_pickle():
        packed = gzip.compress(pickle.dumps(thing), mtime=0)
        (DATA / "pickles" / f"{name}.pickle.gz").write_bytes(packed)
        expected[name] = play_on(name, pickle.loads(gzip.decompress(packed)))
    write("pickles/expected.json", expected, 2)


def make_files():
    files = DATA / "files"
    files.mkdir(parents=True, exist_ok=True)
    cards = Edition.random(3).to_dict()
    cards["rules"] |= {
        "hand_size": 3,
        "deck": [f"{s}-{v}" for s in ("wood", "metal") for v in "34K2"],
    }
    edition = Edition(cards)
    (files / "edition.toml").write_text(edition.to_toml(), encoding="utf-8")
    record = played(Game(2, 0, edition=edition), 9).record()
    (files / "record.json").write_text(json.dumps(record), encoding="utf-8")
    game = Game.from_record(record, seed=0)
    expected = {"edition": play_on("edition", edition), "game": play_on("game", game)}

    for name in ("seats", "dmc"):
        checkpoint = Checkpoint.load(ROOT / f"tests/agents/data/{name}-format-1.safetensors")
        (files / f"{name}.safetensors").write_bytes(checkpoint.to_bytes())
        expected[name] = play_agent(make(files / f"{name}.safetensors"))

    results = tournament(["greedy", "random"], 4, workers=1, episode="round", out=files / "run")
    (files / "run" / "results.json").rename(files / "results.json")
    shutil.rmtree(files / "run")
    expected["result"] = play_on("result", results)

    small = {"n_steps": 32, "n_epochs": 1, "policy_kwargs": {"net_arch": [2]}, "seed": 0}
    model = MaskablePPO("MultiInputPolicy", PandaSpinVecEnv(2, 2), learning_rate=0.01, **small)
    model.learn(64).save(files / "model.zip")
    write("files/expected.json", expected | {"sb3": play_agent(make(model))}, 1)


def make_actions():
    """Of the agents that were new in this release."""
    positions, alone = released.load_positions(), {}
    counts = {"master": 150, "easy": 60, "medium": 60, "hard": 60, "grandmaster@24": 24}
    for name, rows in (counts | {"grandmaster": 6}).items():
        agent = make(name)
        actions = actions_of(agent, positions, range(rows))
        for twin in shaken(agent):
            again = actions_of(twin, positions, actions)
            actions = {row: action for row, action in actions.items() if again[row] == action}
        alone[name] = actions
    write("actions.json", {"alone": alone}, 2)


def documented_names():
    """By `module:name`, the members that the reference shows; and what the other pages import."""
    reference, names = (ROOT / "docs" / "api.md").read_text("utf-8"), {}
    for part in reference.split("\n## `")[1:]:
        module = part.partition("`")[0]
        names |= {f"{module}:{name}": [] for name in resolve_name(module).__all__}
        for entry in part.split("\n### `")[1:]:
            fields = "".join(re.findall(r"\*\*Attributes:\*\*\n\n(.*?)\n\n", entry, re.S))
            members = re.findall(r"^#### `(\w+)`", entry, re.M) + re.findall(r"- \*\*(\w+)", fields)
            names[f"{module}:{entry.partition('`')[0]}"] = members
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("experiments/examples/*.py")]
    text = "\n".join(page.read_text("utf-8") for page in pages)
    for module, imported in re.findall(r"from (pandaspin_[\w.]+) import ([\w, ]+)", text):
        for name in imported.split(","):
            names.setdefault(f"{module}:{name.strip()}", [])
    for dotted in re.findall(r"\bpandaspin_(?:env|agents|experiments)(?:\.\w+)+", text):
        if not inspect.ismodule(resolve_name(dotted)):
            names.setdefault(":".join(dotted.rsplit(".", 1)), [])
    return dict(sorted(names.items()))


def describe(path, members):
    thing, found = resolve_name(path), {}
    if inspect.isfunction(thing):
        return {"parameters": parameters(thing)}
    if path.endswith((":LADDER", ":LEVELS", ":TASKS", ":POCKETS", ":ARCHITECTURES")):
        return {"items": list(thing)}
    if inspect.isclass(thing) and thing.__module__.startswith("pandaspin"):
        if inspect.isfunction(thing.__init__) or inspect.isfunction(thing.__new__):
            found["parameters"] = parameters(thing)
        methods = [name for name in members if callable(getattr(thing, name, None))]
        found["methods"] = {name: parameters(getattr(thing, name)) for name in methods}
        found["attributes"] = [name for name in members if name not in methods]
        found |= {"fields": thing._fields} if hasattr(thing, "_fields") else {}
    return found


COMMANDS = {
    "train": "train:TrainOptions",
    "tournament greedy random": "tournament:TournamentOptions",
    "exploit greedy": "exploit:ExploitOptions",
    "study algorithms": "study:Algorithms",
    "study mandates": "study:Mandates",
    "compare greedy": "compare:CompareOptions",
    "solve": "solve:SolveOptions",
    "engine": "engine:EngineOptions",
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
    "task": "pocket-small-v0",
    "algo": "dmc",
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
    options, found = resolve_name(f"pandaspin_experiments.cli.{path}"), {}
    for name, kind in get_type_hints(options, include_extras=True).items():
        flag = name.replace("_", "-")
        if kind is bool:
            found[f"--{flag}"] = [f"--{flag}", f"--no-{flag}"]
        elif not hasattr(kind, "__metadata__"):  # which marks a positional argument
            found[f"--{flag}"] = [f"--{flag} {each}".strip() for each in samples(name, kind)]
    return found


def make_surface():
    names = {path: describe(path, members) for path, members in documented_names().items()}
    commands = {command: flags(path) for command, path in COMMANDS.items()}
    write("surface.json", {"names": names, "commands": commands}, 3)


if __name__ == "__main__":
    if subprocess.run(["git", "diff", "--quiet", RELEASE, "--", *PACKAGES], cwd=ROOT).returncode:
        raise SystemExit(f"the installed code is not that of commit {RELEASE}")
    make_files()
    make_pickles()
    make_surface()
    make_actions()
