"""Panda Spin's workloads: uniformly random legal play of whole three-player games."""

import random
import tracemalloc
from typing import Any

import numpy as np
from pettingzoo import AECEnv

from pandaspin_env import BatchEnv, Edition, Game, pandaspin_v0

from .timing import Workload

MOST_POSITIONS = 1000
SETTLING_STEPS = 100  # a new batch has every game at its first lead, the slowest decision


def usual_loop(env: AECEnv[str, Any, Any]) -> Workload:
    """One episode, in the loop of PettingZoo's documentation."""
    env.reset(seed=0)

    def play() -> int:
        decisions = 0
        env.reset()
        for agent in env.agent_iter():
            observation: Any
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
            else:
                env.step(env.action_space(agent).sample(observation["action_mask"]))
                decisions += 1
        return decisions

    return play


def aec(edition: Edition) -> Workload:
    return usual_loop(pandaspin_v0.env(edition=edition))


def batch(edition: Edition, games: int, threads: int, history: int = 0) -> Workload:
    env = BatchEnv(games, seed=0, threads=threads, edition=edition, history=history)
    env.reset()

    def step() -> int:
        env.step(env.sample())
        return games

    for _ in range(SETTLING_STEPS):
        step()
    return step


def whole_moves(edition: Edition, games: int) -> Workload:
    """Two players, on one thread. It counts the moves that are described."""
    env, rng = BatchEnv(games, 2, seed=0, threads=1, edition=edition), np.random.default_rng(0)
    env.reset()

    def play() -> int:
        moves = env.moves()
        env.play((rng.random(games) * moves.counts).astype(int))
        return len(moves.features)

    for _ in range(SETTLING_STEPS):
        play()
    return play


def copy(edition: Edition) -> Workload:
    games = _positions(edition)
    return lambda: len([game.copy() for game in games])


def determinize(edition: Edition) -> Workload:
    seats = list(enumerate((game, game.to_move or 0) for game in _positions(edition)))
    return lambda: len([game.determinize(seat, seed) for seed, (game, seat) in seats])


def bytes_a_game(edition: Edition, games: int = 10_000, moves: bool = False) -> float:
    """The most that a batch allocates while it is made and stepped, output buffers included.

    With `moves`, it also keeps 32 events of history, and plays by whole moves.
    """
    whole_moves(edition, 1) if moves else batch(edition, 1, 1)  # loads the compiled code
    tracemalloc.start()
    try:
        env = BatchEnv(games, seed=0, threads=1, edition=edition, history=32 * moves)
        env.reset()
        env.play(env.moves().counts - 1) if moves else env.step(env.sample())
        return tracemalloc.get_traced_memory()[1] / games
    finally:
        tracemalloc.stop()


def _positions(edition: Edition) -> list[Game]:
    """Every position of a game."""
    game, choose = Game(seed=0, edition=edition), random.Random(0).choice
    positions: list[Game] = []
    while game.to_move is not None and len(positions) < MOST_POSITIONS:
        positions.append(game.copy())
        game.play(choose(game.legal_moves()))
    return positions
