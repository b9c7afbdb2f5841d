"""The Rules page for a person in the middle of a game."""

from pandaspin_env import Edition
from pandaspin_env.render.rules import brief_rules

_PICTURE = [
    "The blue strip at the foot of a white card shows its blue side: what the card will be "
    "once it is spun.",
    "An eye on a card in your hand means that the card is public: the other players have seen it.",
    "A gold band marks a herald.",
]


def rules_in_brief(edition: Edition, picture: bool = True) -> dict[str, list[str]]:
    """Give the rules with the edition's own numbers, and say whose they are.

    Args:
        edition: The game's edition.
        picture: Also explain the marks on the drawn cards.

    Returns:
        Paragraphs, by heading.
    """
    credit = (
        "Panda Spin is a game by Carl Chudyk, and this program is unofficial. The twelve "
        "abilities, some rulings and the house edition's cards are this project's own design. "
        f"This game's edition is {edition.name}."
    )
    marks = {"Reading the cards": list(_PICTURE)} if picture else {}
    return brief_rules(edition) | marks | {"Whose rules": [credit]}
