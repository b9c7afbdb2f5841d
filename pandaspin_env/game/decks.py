"""Checking a game's settings against an edition that lists its deck."""

from ..engine.jit.primitives import bits, opened
from ..engine.rules.edition import PackedEdition
from ..errors import SettingError, listed
from ..formats.edition_check import too_few_cards
from ..formats.editions import Edition
from ..formats.names import SUIT_NAMES


def check_deck(edition: Edition, players: int, suits: int) -> None:
    """Refuse a game that the edition's deck cannot deal. `suits` has a bit a suit, or is 0."""
    packed, cards = opened(edition.packed, PackedEdition), len(edition.deck or ())
    if cards < players * packed.hand_size:
        reason = too_few_cards(cards, players, packed.hand_size)
        raise SettingError(f"the deck of the edition {edition.name!r} is too small: {reason}")
    if suits and suits != packed.deck_suits:
        own = listed(SUIT_NAMES[suit] for suit in bits(packed.deck_suits))
        raise SettingError(
            f"the deck of the edition {edition.name!r} has the suits {own}; "
            "give exactly those as suits, or leave suits out"
        )
