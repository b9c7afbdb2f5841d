"""The pocket tasks: games small enough to solve. A name never changes its game."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from pandaspin_env import Edition, SettingError
from pandaspin_env.errors import unknown
from pandaspin_env.formats.arguments import as_edition
from pandaspin_env.typing import FilePath


class Pocket(NamedTuple):
    """One round, with a few cards."""

    name: str
    deck: str
    mandate: tuple[str, ...]
    panda: str = "hungry"
    hand_size: int = 3
    players: int = 2

    def edition(self, cards: Edition | FilePath | None = None) -> Edition:
        """The task's deck and hand size, with the cards of an edition: by default the house's."""
        data = as_edition(cards).to_dict()
        data["rules"] |= {"deck": self.deck, "hand_size": self.hand_size}
        return Edition(data | {"name": self.name} if data["name"] == Edition.house().name else data)

    def settings(self, cards: Edition | FilePath | None = None) -> dict[str, Any]:
        """Keywords for `Game` or any environment."""
        chosen = {"mandate": self.mandate, "panda": self.panda, "edition": self.edition(cards)}
        return {"players": self.players, "episode": "round", **chosen}


POCKETS: Mapping[str, Pocket] = MappingProxyType(
    {
        pocket.name: pocket
        for pocket in (
            Pocket(
                "pocket-small-v0",
                "fire-10 fire-Q fire-K metal-8 metal-10 metal-Q metal-K",
                ("dragon",),
            ),
            Pocket(
                "pocket-medium-v0",
                "earth-4 earth-9 earth-10 earth-K metal-4 metal-9 metal-10 metal-K",
                ("ox",),
            ),
            Pocket(
                "pocket-large-v0",
                "wood-7 wood-10 wood-Q wood-K metal-7 metal-10 metal-J metal-Q metal-K",
                ("ox", "tiger", "rabbit", "dragon", "goat"),
            ),
            Pocket(
                "pocket-three-v0",
                "fire-3 fire-6 fire-7 fire-8 metal-3 metal-7 metal-8",
                ("goat",),
                hand_size=2,
                players=3,
            ),
        )
    }
)


def pocket_named(name: str) -> Pocket:
    if not isinstance(name, str) or name.lower() not in POCKETS:
        raise SettingError(unknown("pocket task", name, POCKETS))
    return POCKETS[name.lower()]
