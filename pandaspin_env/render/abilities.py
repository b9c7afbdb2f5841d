"""All that is said about each ability, in one table.

The rules page, the picture, the questions, the story of a game and the refusals of illegal moves
take their words from here. An ability with no entry is an error wherever it is met.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple


class QuestionWords(NamedTuple):
    """A question that follows a bet, and its answers."""

    asked: str
    """To the player. `{other}` is the other seat in a swap."""
    answer: str
    """How an answer begins. The card or the seat follows."""
    told: str
    """What was done. The fields in braces are properties of `narration.Story`."""


@dataclass(frozen=True)
class AbilityWords:
    """The words for one ability."""

    rule: str
    """What it does, for the player who may use it. It must fit two lines of the picture."""
    activated: str = ""
    """Follows "You activated the mandate of the goat", for an ability that asks no question."""
    points: int = 0
    """What activating it scores, so that the story does not credit that to bamboo."""
    questions: Mapping[str, QuestionWords] = field(default_factory=dict)
    """By the name of each question that it raises."""
    allows: str = ""
    """The further bets that a herald in the hand makes legal. It follows "you may"."""
    lasting: str = ""
    """What holds for the rest of the trick."""


ABILITY_WORDS = {
    "discard": AbilityWords(
        "Discard one card from your hand.",
        questions={
            "discard": QuestionWords(
                "By the mandate you discard a card. Which one?",
                "Discard",
                "{who} discarded {card} by the mandate.",
            )
        },
    ),
    "match": AbilityWords(
        "Your bet may equal the standing bet, unless that is a bomb.",
        activated=", which lets a bet equal the one before",
        allows="equal the standing bet",
    ),
    "scare": AbilityWords(
        "An opponent who is still in the trick passes at once.",
        questions={
            "target": QuestionWords(
                "Who must pass at once?", "Scare", "{who} scared {other} into passing{other_laid}."
            )
        },
    ),
    "burden": AbilityWords(
        "An opponent who holds cards draws one.",
        questions={
            "target": QuestionWords(
                "Who must draw a card, if the pile has one?",
                "Burden",
                "{who} burdened {other}, and {other} {other_drew}.",
            )
        },
    ),
    "forbid": AbilityWords(
        "No bomb or element card may be played for the rest of the trick.",
        activated=": no bomb or element card may be played in this trick",
        lasting="bombs and element cards are forbidden in this trick",
    ),
    "extend": AbilityWords(
        "You may continue a standing run upward, laying only the new values.",
        activated=", which lets a bet continue a run",
        allows="continue a standing run upward",
    ),
    "recover": AbilityWords(
        "Take an animal card from the discards into your hand, blue side up.",
        questions={
            "recover": QuestionWords(
                "Which card do you take from the discards? It comes blue side up.",
                "Take",
                "{who} took {gained} from the discards.",
            )
        },
    ),
    "graze": AbilityWords("Gain 1 point.", activated=" and gained 1 point", points=1),
    "swap": AbilityWords(
        "Take a card from an opponent, then give them any card of yours.",
        questions={
            "target": QuestionWords(
                "Whom do you swap a card with?", "Swap with", "{who} chose to swap with {other}."
            ),
            "take": QuestionWords(
                "Which card do you take from {other}?", "Take", "{who} took {gained} from {other}."
            ),
            "give": QuestionWords(
                "Which card do you give to {other}? It may be the one that you took.",
                "Give",
                "{who} gave {card} to {other}.",
            ),
        },
    ),
    "reveal": AbilityWords(
        "The cards in an opponent's hand become public.",
        questions={
            "target": QuestionWords(
                "Whose hand is shown to everyone?",
                "Reveal the hand of",
                "{who} made {other} reveal {other_hand}.",
            )
        },
    ),
    "bury": AbilityWords(
        "This bet's cards are discarded at once. The bet still stands.",
        activated=": the bet's cards were discarded at once, and it still stands",
    ),
    "invert": AbilityWords(
        "For the rest of the trick a lower top value beats a higher one.",
        activated=": a lower bet now beats a higher one in this trick",
        lasting="lower beats higher in this trick",
    ),
}


def ability_words(ability: str | None) -> AbilityWords:
    """Look up an ability's words.

    Raises:
        NotImplementedError: The engine has the ability, but `ABILITY_WORDS` does not.
    """
    if ability is None or ability not in ABILITY_WORDS:
        raise NotImplementedError(f"the ability {ability!r} has no entry in `ABILITY_WORDS`")
    return ABILITY_WORDS[ability]
