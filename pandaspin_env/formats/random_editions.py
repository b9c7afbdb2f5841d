"""Random editions in the spirit of the house one. What a seed gives must never change."""

import random
from collections.abc import Iterable
from numbers import Integral
from typing import Any

from ..engine.rules.cards import VALUE_NAMES
from ..errors import SettingError, shown

SEEDS = 2**64
LOWEST_BLUE = VALUE_NAMES.index("7")  # as in the house edition


def redrawn(data: dict[str, Any], seed: Any) -> dict[str, Any]:
    """Give an edition's data other blue sides and abilities, in place."""
    if isinstance(seed, bool) or not isinstance(seed, Integral) or not 0 <= int(seed) < SEEDS:
        raise SettingError(f"seed must be a whole number from 0 to 2**64 - 1, not {shown(seed)}")
    rng = random.Random(int(seed))  # only its `random` is the same in every Python

    def shuffled(items: Iterable[str]) -> list[str]:
        return sorted(items, key=lambda _: rng.random())

    animals = data["animals"].values()
    for animal, ability in zip(animals, shuffled(each["ability"] for each in animals), strict=True):
        animal["ability"] = ability
    for sides in data["blue"].values():
        for white, side in enumerate(shuffled(sides.values())):
            values = VALUE_NAMES[max(white, LOWEST_BLUE) :]  # spinning never lowers a card
            value = values[int(rng.random() * len(values))]
            words = (value if word in VALUE_NAMES else word for word in side.split())
            sides[VALUE_NAMES[white]] = " ".join(words)
    return data | {"name": f"random-{int(seed)}"}
