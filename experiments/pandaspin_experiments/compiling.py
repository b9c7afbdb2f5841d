"""Compiling ahead of need. numba compiles on first use, so each part is given a little work."""

import io
import sys
import warnings
from collections.abc import Callable, Mapping
from concurrent.futures import as_completed
from contextlib import redirect_stderr
from functools import partial
from importlib.util import find_spec
from time import perf_counter

import numpy as np
from loky import ProcessPoolExecutor
from numba.core import event

import pandaspin_agents
from pandaspin_agents.compiled.rollouts.afterstates import afterstates
from pandaspin_env import BatchEnv, Game, describe_moves, pandaspin_v0
from pandaspin_env.envs.threads import cores
from pandaspin_env.game.settings import check_game
from pandaspin_env.tree.nodes import Node

Work = Callable[[], object]


def use_game() -> None:
    """All that a `Game` and the AEC environment do."""
    game = Game(2, seed=0)
    game.play(game.legal_moves()[0])
    game.view(), game.prompt(0), game.determinize(0, 0), game.record()
    env = pandaspin_v0.env(reward="points")
    env.reset(seed=0)
    env.step(env.last()[0]["action_mask"].argmax())
    env.reset()


def use_agent(source: str) -> None:
    """Let a new instance of an agent make some moves, and value a position."""
    agent, game = pandaspin_agents.make(source, 0), Game(2, seed=0)
    agent.assess(game.observe(game.to_move or 0))
    for _ in range(2):
        game.play(agent.choose(game))


def _use_batches() -> None:
    batch = BatchEnv(2, seed=0, history=2, threads=1)
    batch.reset()
    step = batch.step(batch.sample())
    describe_moves(step.observation)
    batch.play(np.zeros_like(batch.moves().counts))
    batch.observe(0), batch.state(), batch.reset()


def _use_agents(*sources: str) -> None:
    for source in sources:
        use_agent(source)


def _use_small_games() -> None:
    from .exact import SmallGame  # here, as a command that only plays has no use for it

    game = SmallGame("pocket-small-v0", threads=1)
    game.exploitability("random"), game.solve(iterations=2).purified
    root = Node.roots(check_game(**game.settings))[0]  # as OpenSpiel walks a game
    deal = root.next_round(root.mandates()[0])
    deal.chances(), deal.child(deal.branches()[0])


def _use_training() -> None:
    batch = BatchEnv(2, seed=0, threads=1)
    batch.reset()
    moves = batch.moves()
    afterstates(batch.state(), moves.counts.astype(np.int64), moves.actions, batch.edition, 0)
    if find_spec("torch"):
        from pandaspin_agents.nn import MoveNet

        MoveNet().scores(moves).sum().backward()


_SCRIPTED = ("greedy", "heuristic", "search")
_NETWORKS = [name for name in pandaspin_agents.LADDER if name not in _SCRIPTED]
# The parts of one stage are compiled side by side. They use those of the stage before.
STAGES: tuple[dict[str, Work], ...] = (
    {"the game": use_game, "batches and whole moves": _use_batches},
    {
        "the networks": partial(_use_agents, *_NETWORKS),
        "the scripted agents": partial(_use_agents, *_SCRIPTED),
        "the exact solver": _use_small_games,
    },
    {"training": _use_training},
)


def compile_all() -> None:
    """Compile every part that the cache lacks, on all cores, and tell the progress."""
    total, done, began = sum(map(len, STAGES)), 0, perf_counter()
    with ProcessPoolExecutor(min(cores(), max(map(len, STAGES)))) as pool:
        for stage in STAGES:
            parts = {pool.submit(_quietly, work): part for part, work in stage.items()}
            for future in as_completed(parts):
                future.result()
                done += 1
                seconds = perf_counter() - began
                print(f"{done} of {total} ready after {seconds:.0f} s: {parts[future]}", flush=True)


def compile_here(parts: Mapping[str, Work]) -> None:
    """Compile or load these parts in this process. Standard error names each that is compiled."""
    for number, (part, work) in enumerate(parts.items(), 1):
        words = f"Compiling {part} ({number} of {len(parts)}), the first time only..."
        with event.install_listener("numba:compile", _Progress(words)):
            _quietly(work)


def _quietly(work: Work) -> None:
    """Without the engine's own notice, or warnings about a game that nobody asked for."""
    with redirect_stderr(io.StringIO()), warnings.catch_warnings(action="ignore"):
        work()


class _Progress(event.Listener):
    def __init__(self, words: str) -> None:
        self.words, self.stream = words, sys.stderr

    def on_start(self, event: event.Event) -> None:
        if self.words:
            print(self.words, file=self.stream, flush=True)
        self.words = ""

    def on_end(self, event: event.Event) -> None:
        pass
