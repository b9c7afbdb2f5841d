"""The Rules page for a person in the middle of a game."""

from pandaspin_env import Edition
from pandaspin_env.render.rules import brief_rules

_PICTURE = [
    "The blue strip at the foot of a white card shows its blue side: what the card will be "
    "once it is spun.",
    "An eye on a card in your hand means that the card is public: the other players have seen it.",
    "A gold band marks a herald: a white card of the mandate's animal.",
    "A dashed gold outline marks the laid cards of the seat whose bet stands.",
    "The grid has a cell for every card in play, with a row for each suit and a column for each "
    "white value. E is the element card. A lit cell is a card in the discards.",
]


def rules_in_brief(edition: Edition, picture: bool = True) -> dict[str, list[str]]:
    """Give the rules with the edition's own numbers, and say whose they are.

    Args:
        edition: The game's edition.
        picture: Also explain the marks in the drawing.

    Returns:
        Paragraphs, by heading.
    """
    credit = (
        "Panda Spin is a game by Carl Chudyk, and this program is unofficial. The twelve "
        "abilities, some rulings and the house edition's cards are this project's own design. "
        f"This game's edition is {edition.name}."
    )
    marks = {"Reading the table": list(_PICTURE)} if picture else {}
    return marks | brief_rules(edition) | {"Whose rules": [credit]}
