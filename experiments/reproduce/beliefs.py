"""Trains the network that weighs `grandmaster`'s redeals, and measures what it gains.

    python experiments/reproduce/beliefs.py train|measure [SCALE]

The network learns to tell true deals from uniform redeals, which gives each redeal's odds. Then two
searches choose a move, one with those odds, and both moves are played out in the true deal.
"""

import sys
from itertools import islice
from pathlib import Path

import numpy as np
import torch

from pandaspin_agents import make
from pandaspin_agents.compiled.features.seat_holdings import seat_holdings
from pandaspin_agents.compiled.rollouts.redeals import new_games
from pandaspin_agents.neural.checkpoints import BELIEFS, critic_to_bytes
from pandaspin_agents.nn import Muon
from pandaspin_agents.nn.ragged import Ragged
from pandaspin_agents.search.beliefs import LOG_ODDS, shipped_beliefs, uniform_redeals
from pandaspin_env import BatchEnv, Edition, describe_moves
from pandaspin_experiments import storage
from pandaspin_experiments.reporting.estimates import ratio
from pandaspin_experiments.training.networks.critics import HoldingsCritic

FILE, SEED = Path("results/beliefs.json"), 2030
HIDDEN, STEPS, LEARNING_RATE, FAKES = (128, 64), 900, 0.006, 3
GAMES = {2: 384, 3: 192, 4: 256, 5: 192}
EDITIONS, GAMES_EACH = 12, 24  # random ones, besides the house edition
DECISIONS, MOVES, DEALS = {2: 8000, 3: 8000, 4: 12000}, 4, 16
HOUSE = Edition.house()


def contests(players, games, rng, edition=HOUSE, variant=False):
    """From `master`'s self-play: each true position, then some redeals, as rows for the seats."""
    master = make("master", players, edition=edition, temperature=1)
    batch = BatchEnv(games, players, seed=players, threads=1, edition=edition, variant=variant)
    step = batch.reset()
    while True:
        seen = zip(step.observation, step.action_mask, strict=True)
        fakes = [uniform_redeals(*each, FAKES, edition, rng).positions for each in seen]
        positions = np.hstack([batch.state()[:, None], fakes]).reshape(games * (1 + FAKES), -1)
        yield Ragged(*map(torch.from_numpy, seat_holdings(positions, edition)))
        for _ in range(2):  # neighbouring positions teach much the same
            step = batch.step(master.act(step._asdict()))


def tables(rng):
    yield from (contests(players, games, rng) for players, games in GAMES.items())
    for seed in range(EDITIONS):
        yield contests(2 + seed % 4, GAMES_EACH, rng, Edition.random(seed), variant=seed >= 8)


def train(scale):
    """Picking out the true deal is best done by its odds against a uniform one."""
    torch.manual_seed(SEED)
    network, rng, steps = HoldingsCritic(HIDDEN), np.random.default_rng(SEED), STEPS // scale
    optimiser = Muon(network.parameters())
    for step, parts in enumerate(islice(zip(*tables(rng), strict=True), steps)):
        odds = LOG_ODDS * network(Ragged.joined(parts))[:, 0].view(-1, 1 + FAKES)
        loss = -odds.log_softmax(1)[:, 0].mean()
        network.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(1, 2 * (1 - step / steps))
        optimiser.step()
        if step % 50 == 0:
            print(f"step {step}: loss {loss.item():.3f}", flush=True)
    storage.write(BELIEFS, critic_to_bytes(network.export()))


def decisions(players, games=256):
    """Seat 0's, in games of `ppo`, whose play the network has never seen."""
    batch, ppo = BatchEnv(games, players, seed=SEED, threads=1), make("ppo")
    step, size = batch.reset(), new_games(1).shape[1]
    while True:
        for _ in range(7):
            step = batch.step(ppo.act(step._asdict()))
        for game in np.flatnonzero(step.seat == 0):
            true = batch._slots[[game], :size]
            yield game, step.observation[game], step.action_mask[game], true


def gains(players, rng):
    """What a search's move is worth beyond `master`'s, in the true deal: uniform, then weighed."""
    agent = make("grandmaster")
    for game, observation, mask, true in decisions(players):
        moves = describe_moves(observation[None])
        scores = agent.checkpoint.policy(moves)
        asked = observation, mask, DEALS, HOUSE, rng
        deals = np.vstack([uniform_redeals(*asked).games, shipped_beliefs().deals(*asked), true])
        values = agent._roll_out(deals, moves.actions[np.argsort(-scores)[:MOVES]])
        chosen = values[:, :-1].reshape(-1, 2, DEALS).mean(axis=2).argmax(axis=0)
        yield game, *(values[chosen, -1] - values[0, -1])


def measure(scale):
    rows = []
    for players, count in DECISIONS.items():
        found = islice(gains(players, np.random.default_rng(SEED)), count // scale)
        games, uniform, weighed = map(np.array, zip(*found, strict=True))
        games = np.unique(games, return_inverse=True)[1]  # one game's decisions share their luck
        columns = {"uniform": uniform, "weighed": weighed, "difference": weighed - uniform}
        rows.append(
            {"players": players, "decisions": len(games)}
            | {k: ratio(np.bincount(games, v), np.bincount(games)) for k, v in columns.items()}
        )
        print(rows[-1], flush=True)
    storage.write_json(FILE, {"format": 1, "seed": SEED, "rows": rows})


if __name__ == "__main__":
    torch.set_num_threads(1)
    {"train": train, "measure": measure}[sys.argv[1]](int(sys.argv[2]) if sys.argv[2:] else 1)
