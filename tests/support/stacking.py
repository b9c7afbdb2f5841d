"""Small games with chosen cards, for worked examples."""

from pandaspin_env import Edition, Game
from pandaspin_env.formats.names import CARD_IDS, CARD_NAMES, SUIT_NAMES


def edition_with(**rules):
    """The house cards with other numbers."""
    data = Edition.house().to_dict()
    return Edition(data | {"name": "example", "rules": data["rules"] | rules})


def dealt(*hands, pile="", mandate=None, panda="hungry", variant=False, abilities=True, **rules):
    """A game in which each seat holds these cards, the pile begins so, and seat 0 leads."""
    (hand_size,) = {len(hand.split()) for hand in hands}
    edition = edition_with(hand_size=hand_size, **rules)
    chosen = " ".join([*hands, pile]).split()
    used = {card.split("-")[0] for card in chosen}
    suits = sorted(SUIT_NAMES, key=lambda suit: suit not in used)[: max(len(hands), 3)]
    rest = [card for card in CARD_NAMES if card.split("-")[0] in suits and card not in chosen]
    record = {
        "format": 1,
        "edition": edition.name,
        "players": len(hands),
        "suits": suits,
        "panda": panda,
        "abilities": abilities and mandate is not None,
        "variant": variant,
        "starter": 0,
        "rounds": [{"mandate": mandate, "deck": chosen + rest}],
    }
    return Game.from_record(record, edition)


def play(game, *moves):
    for move in moves:
        game.play(move)


def legal(game):
    return {str(move) for move in game.legal_moves()}


def hand(game, seat, seen_by=None):
    """The cards that can be seen, each blue one followed by what it shows."""
    cards = sorted(game.view(seen_by).seats[seat].hand, key=lambda card: CARD_IDS[card.name])
    return " ".join(f"{card.name}[{card.blue_side}]" if card.blue else card.name for card in cards)


def discards(game):
    return " ".join(sorted(game.view().discards, key=CARD_IDS.get))
