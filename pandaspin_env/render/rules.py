"""The rules in brief, with an edition's own numbers and cards."""

from ..formats.editions import Edition
from ..formats.names import CARD_IDS, CARD_NAMES
from .abilities import ability_words
from .decoding import card_of
from .phrases import PANDAS, SYMBOLS, TIE_BREAK, capital, counted, value_words


def mandate_words(edition: Edition) -> dict[str, str]:
    """Each animal's heralds and ability."""
    return {
        animal: f"White {value_words(each['value'])}s are heralds. "
        + ability_words(each["ability"]).rule
        for animal, each in edition.to_dict()["animals"].items()
    }


def brief_rules(edition: Edition) -> dict[str, list[str]]:
    """Give the rules as a player needs them in the middle of a game.

    Args:
        edition: The edition whose numbers, element cards and abilities are quoted.

    Returns:
        Paragraphs, by heading.
    """
    numbers = edition.to_dict()["rules"]
    cards = (card_of(CARD_IDS[name], edition, 0) for name in edition.deck or CARD_NAMES)
    elements = [f"The {card.suit} element beats {card.beats}." for card in cards if card.beats]
    sections = {
        "The aim": [
            f"Everyone starts with {counted(numbers['start_score'], 'point')}, and is dealt "
            f"{counted(numbers['hand_size'], 'card')} each round. A random player starts the "
            "first round, and the start then moves on one seat each round.",
            "Get rid of your cards. If your hand is empty when a trick ends, you show out, and "
            f"gain as many points as the largest hand has cards, up to {numbers['show_out_cap']}.",
            "A round ends when at most one player holds cards. If someone then has "
            f"{counted(numbers['target_score'], 'point')} or more, the game ends, and the most "
            f"points wins. {capital(TIE_BREAK)}.",
        ],
        "A trick": [
            "The leader makes a bet, and lays its cards. Each player in turn beats it or passes, "
            "and a pass is final for the trick. The last one left wins, discards what they laid, "
            "and leads the next. If the winner shows out, the largest hand leads.",
            "Losing has its use. If you pass and all your laid cards are white, they come back "
            "spun to their stronger blue side. If one is already blue, all are discarded.",
        ],
        "Bets": [
            "Values run 3 4 5 6 7 8 9 10 J Q K A 2, and suits do not matter. "
            "A bet is beaten by a higher one of the same kind and size.",
            "Single: one value. Set: two or more of a value. Run: two to five values in a row. "
            "Formation: sets in a row, as 5 5 6 6. No run or formation holds a 2.",
            "Bomb: four or more of a value, with no water symbol. It beats any other kind, and a "
            "bomb that is smaller, or as large and lower. Its symbols do nothing. "
            f"It {'may' if numbers['bombs_may_lead'] else 'cannot'} lead.",
        ],
        "Blue cards": [
            "A blue card may hold several values, and a bet uses them all. "
            "Its symbols act when you bet it. Everyone can see a blue card.",
            *(f"{capital(symbol)} symbol: {meaning}." for symbol, meaning in SYMBOLS.items()),
            f"Panda symbol: {' or '.join(PANDAS.values())}, as this game's panda tile says.",
            "Water and fire are also the names of suits and of element cards. Those are not "
            "symbols: a white queen of the water suit is a plain queen, and may be in a bomb.",
        ],
        "Element cards": [
            "An element card wins the trick at once, and you draw "
            f"{counted(numbers['element_draw'], 'card')}. None beats a bomb. You may lead one "
            "only if you hold nothing else.",
            *elements,
        ],
        "The mandate": [
            "Each round has a mandate, and the white cards of its animal are heralds. When you "
            "make a bet that is no bomb, you may use its ability: by a herald in the bet, or by "
            "an offering, where you draw a card and then discard a herald from your hand.",
            *(f"{capital(animal)}: {words}" for animal, words in mandate_words(edition).items()),
        ],
        "The variant": [
            "If it is on, and you face a bet before making one in this trick, you may play "
            "heralds as symbols of your choice. Those played as water symbols must make a bet "
            "that beats the standing one. With no water symbol, the turn counts as a pass.",
        ],
    }
    if not elements:
        del sections["Element cards"]
    return sections
