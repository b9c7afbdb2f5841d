"""Random valid editions, from ordinary ones to the far corners of the limits."""

import random

from pandaspin_env import Edition
from pandaspin_env.engine.rules.cards import ANIMAL_NAMES, VALUE_NAMES
from pandaspin_env.formats.edition_check import LIMITS
from pandaspin_env.formats.names import ABILITY_NAMES, KIND_NAMES, SUIT_NAMES

SIDES = [(copies, water) for copies in range(4) for water in range(4) if 1 <= copies + water <= 3]


def some_edition(seed, **fixed_rules):
    rng = random.Random(seed)

    def some(items):
        """One, a few or all: an edition with few values or abilities piles them up."""
        return rng.sample(items, rng.choice([1, 3, len(items)]))

    values, sides, abilities = some(VALUE_NAMES), some(SIDES), some(ABILITY_NAMES)

    def side():
        copies, water = rng.choice(sides)
        symbols = [[name] * rng.choice([0, 0, 1, 3]) for name in ("bamboo", "panda", "fire")]
        return " ".join(sum(symbols, [rng.choice(values)] * copies + ["water"] * water))

    def element():
        conditions = {
            "kinds": rng.sample(KIND_NAMES[:-1], rng.randint(1, 4)),
            "min_values": rng.randint(1, 12),
            "min_top": rng.choice(VALUE_NAMES),
        }
        return dict(rng.sample(list(conditions.items()), rng.choice([0, 1, 1, 3])))

    rules = {key: rng.choice([*ends, rng.randint(*ends)]) for key, ends in LIMITS.items()}
    rules["start_score"] = min(rules["start_score"], rules["target_score"] - 1)
    return Edition(
        {
            "format": 1,
            "name": f"random-{seed}",
            "rules": rules | {"bombs_may_lead": rng.random() < 0.5} | fixed_rules,
            "animals": {
                animal: {"value": value, "ability": rng.choice(abilities)}
                for animal, value in zip(ANIMAL_NAMES, rng.sample(VALUE_NAMES, 12), strict=True)
            },
            "elements": {suit: element() for suit in SUIT_NAMES},
            "blue": {suit: {value: side() for value in VALUE_NAMES} for suit in SUIT_NAMES},
        }
    )


def with_deck(cards, hand_size=2, **rules):
    """The house edition, played with only these cards."""
    data = Edition.house().to_dict()
    data["rules"] |= {"deck": cards, "hand_size": hand_size, **rules}
    return Edition(data | {"name": "small"})
