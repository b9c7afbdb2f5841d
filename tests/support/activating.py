"""One stacked position in which any ability can be used, and has something to do."""

from pandaspin_agents.compiled.features.seat_features import seat_rows
from pandaspin_env import Edition, Game
from support.stacking import dealt

HANDS = (
    "fire-3 fire-4 fire-9 fire-J fire-K fire-2",
    "earth-3 earth-4 earth-5 earth-7 earth-K earth-2",
    "wood-3 wood-5 wood-9 wood-J wood-K wood-2",
)
OFFERING = ("run 4-5: earth-4 earth-5", "offer", "discard earth-7")


def facing_a_run(ability):
    """The goat has the ability. Seat 1 holds its herald, and is to answer `run 3-4`."""
    record = dealt(*HANDS, pile="fire-A fire-Q", mandate="goat").record()
    data = record.pop("edition_data")
    data["animals"]["goat"]["ability"] = ability
    game = Game.from_record(record, Edition(data))
    game.play("run 3-4: fire-3 fire-4")
    return game


def critic_features(game):
    return seat_rows(game.state()[None], game.edition.packed)[0].tobytes()
