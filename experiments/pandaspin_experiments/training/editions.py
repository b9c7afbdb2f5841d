"""The entries of `--editions`."""

import re
from collections.abc import Sequence

import numpy as np

from pandaspin_env import Edition, SettingError
from pandaspin_env.errors import shown

from ..tasks import random_edition

FEWEST_GAMES = 4  # of one edition, since each edition costs a call at every step


def random_seeds(entry: str) -> range | None:
    """The seeds for `Edition.random` that an entry names, or None for the house edition."""
    if str(entry).strip().lower() == "house":
        return None
    found = re.fullmatch(r"random:(\d{1,18})(?:-(\d{1,18}))?", str(entry).strip().lower())
    if not (found and (seeds := range(int(found[1]), int(found[2] or found[1]) + 1))):
        raise SettingError(
            f"each of editions is house, random:SEED or random:FIRST-LAST, not {shown(entry)}"
        )
    return seeds


def drawn_editions(entries: Sequence[str], games: int, seed: int) -> list[Edition]:
    """An edition for each game. Where an entry has too many for its games, some are drawn."""
    rng, editions = np.random.default_rng(seed), list[Edition]()
    for entry, share in zip(entries, np.array_split(range(games), len(entries)), strict=True):
        pool = [Edition.house()]
        if seeds := random_seeds(entry):
            count = min(len(seeds), -(-len(share) // FEWEST_GAMES))
            places = rng.choice(len(seeds), count, replace=False)
            pool = [random_edition(seeds[place]) for place in places]
        editions += [pool[game * len(pool) // len(share)] for game in range(len(share))]
    return editions
