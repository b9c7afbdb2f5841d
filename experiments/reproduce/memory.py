"""Searches small two-player decks for a game that cannot be played well without history.

    python experiments/reproduce/memory.py DECKS

A deck's gap is the exploitability of the best policy found that sees only the observation. Half
the decks are drawn afresh, and half are one change away from one of the best so far.
"""

import sys
import time
from pathlib import Path

import numpy as np

from pandaspin_env import Edition, PandaSpinError
from pandaspin_env.formats.names import SUIT_NAMES, VALUE_NAMES
from pandaspin_experiments import storage
from pandaspin_experiments.exact import SmallGame
from pandaspin_experiments.exact.pockets import Pocket
from pandaspin_experiments.reporting.provenance import versions

FILE = Path("results/memory.json")
HERALDS = {name: own["value"] for name, own in Edition.house().to_dict()["animals"].items()}
TILES = ("hungry", "spinning")
MAX_NODES = 2_500_000
# A gap under the bound is taken as it is. A larger one may only show that the search was short.
ITERATIONS = {40: 0.015, 200: 0.015, 1000: 1}


def drawn(rng):
    """Few suits and values, so that there are pairs and runs, and a herald among them."""
    mandate, size = str(rng.choice(list(HERALDS))), rng.choice([7, 7, 8])
    values = {HERALDS[mandate], *rng.choice(VALUE_NAMES[:13], rng.integers(3, 6), replace=False)}
    suits = rng.choice(SUIT_NAMES, rng.integers(2, 4), replace=False)
    cards = sorted(f"{suit}-{value}" for suit in suits for value in values)
    deck = rng.choice(cards, min(size, len(cards)), replace=False)
    return Pocket("pocket", " ".join(sorted(deck)), (mandate,), str(rng.choice(TILES)))


def changed(pocket, rng):
    deck, other = pocket.deck.split(), drawn(rng)
    if rng.random() < 0.2:
        return pocket._replace(mandate=other.mandate, panda=other.panda)
    suit = rng.choice([card.split("-")[0] for card in deck] + list(SUIT_NAMES))
    value = rng.choice([card.split("-")[1] for card in deck] + list(VALUE_NAMES[:13]))
    deck[rng.integers(len(deck))] = f"{suit}-{value}"
    return pocket._replace(deck=" ".join(sorted(deck)))


def gap_of(pocket):
    game = SmallGame(max_nodes=MAX_NODES, threads=1, **pocket.settings())
    for iterations, bound in ITERATIONS.items():
        gap = game.exploitability(game.best_without_history(iterations)).mean
        if gap < bound:
            break
    return {"gap": gap, "iterations": iterations, "nodes": game.size.nodes}


if __name__ == "__main__":
    rng, found, tried = np.random.default_rng(0), {}, set()
    while len(found) < int(sys.argv[1]):
        best = sorted(found, key=lambda each: -found[each]["gap"])[:5]
        fresh = len(found) < 30 or rng.random() < 0.5
        pocket = drawn(rng) if fresh else changed(best[rng.integers(len(best))], rng)
        if pocket in tried:
            continue
        tried.add(pocket)
        try:
            found[pocket] = gap_of(pocket)
        except PandaSpinError:  # too large, or a card is there twice
            continue
        rows = [
            {"deck": each.deck, "mandate": each.mandate[0], "panda": each.panda, **own}
            for each, own in found.items()
        ]
        print(rows[-1], flush=True)
        about = {"cpu_seconds": time.process_time(), "versions": versions()}
        storage.write_json(FILE, {"format": 1, **about, "decks": rows})
