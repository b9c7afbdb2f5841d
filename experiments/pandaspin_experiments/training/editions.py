"""Sets of random editions, and the entries of `--editions`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from pandaspin_env import Edition, SettingError
from pandaspin_env.errors import shown

FEWEST_GAMES = 4  # of one edition, since each edition costs a call at every step

_random_edition = lru_cache(1024)(Edition.random)


@dataclass(frozen=True)
class RandomEditions(Sequence[Edition]):
    """`Edition.random` for each of some seeds, made when it is asked for."""

    seeds: range

    def __len__(self) -> int:
        return len(self.seeds)

    def __getitem__(self, place: Any) -> Any:
        seeds = self.seeds[place]
        return RandomEditions(seeds) if isinstance(seeds, range) else _random_edition(seeds)

    def __str__(self) -> str:
        """As an entry of `--editions`."""
        return f"random:{self.seeds[0]}-{self.seeds[-1]}"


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
            pool = [_random_edition(seeds[place]) for place in places]
        editions += [pool[game * len(pool) // len(share)] for game in range(len(share))]
    return editions
