"""A seat's view of the table, for a colour terminal. It reads the same without colour."""

from rich.columns import Columns
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from pandaspin_env.render.phrases import ABILITIES, capital, symbol_words
from pandaspin_env.render.views import Card, Seat, View

_COLOURS = {"fire": "red", "earth": "yellow", "wood": "green", "water": "cyan", "metal": "magenta"}
_BLUE = "bright_white on blue"


def terminal_table(view: View, names: list[str]) -> RenderableType:
    """The seats, and while play goes on the mandate and the viewer's hand. `names` is by seat."""
    stopped = view.to_move is None
    seats = Table(box=None, padding=(0, 1), header_style="dim")
    for heading in ("", "Points", "Cards", "", "Laid", "Known to hold"):
        seats.add_column(heading, justify="right" if heading in ("Points", "Cards") else "left")
    for number, seat in enumerate(view.seats):
        own = number == view.viewer
        seats.add_row(
            Text("You" if own else f"Seat {number}, {names[number]}", "bold" if own else ""),
            str(seat.score),
            str(seat.hand_size),
            _result(view, number) if stopped else seat.status,
            _row(seat.laid),
            "" if own else _row(seat.hand),
        )
    if stopped:
        title = f"Round {view.round} is over" if view.winner is None else "The game is over"
        tie = [Text(view.tie_break)] if view.tie_break else []
        return Group(Rule(title), seats, *tie)
    hand = _hand(view, view.seats[view.viewer or 0])
    return Group(Rule(f"Round {view.round}"), *_facts(view), "", seats, "", *hand)


def _result(view: View, seat: int) -> str:
    return "winner" if seat == view.winner else f"{view.seats[seat].gain:+} this round"


def _facts(view: View) -> list[Text]:
    facts = [Text(view.goal, "dim")]
    if view.mandate:
        heralds = f"Each white {view.herald_value} is a herald. "
        ability = f"{ABILITIES[view.ability]} " if view.ability else ""
        variant = "A herald may be played as any symbol." * view.variant
        heading = (f"Mandate of the {view.mandate}. ", "bold yellow")
        facts.append(Text.assemble(heading, ability, heralds, variant))
    symbols = (f"{capital(name)}: {words}." for name, words in symbol_words(view.panda).items())
    facts.append(Text(" ".join(symbols), "dim"))
    facts.append(Text(f"Pile: {view.pile}. Discards: {' '.join(view.discards) or 'none'}.", "dim"))
    if view.standing:
        facts.append(Text(" ".join([f"{view.bet_to_beat}.", *view.trick_rules]), "bold"))
    return facts


def _row(cards: tuple[Card, ...]) -> Text:
    return Text(" ").join(
        Text(str(card).replace(" ", "+"), _BLUE if card.blue else _COLOURS[card.suit])
        for card in cards
    )


def _hand(view: View, seat: Seat) -> list[RenderableType]:
    def cell(card: Card) -> Text:
        if card.blue:
            below = Text(f"BLUE: {card.blue_side}", _BLUE)
        else:
            below = Text(
                f"beats {card.beats}" if card.beats else f"spins to {card.blue_side}", "dim"
            )
        herald = " herald" * view.is_herald(card)
        return Text.assemble((card.name, f"bold {_COLOURS[card.suit]}"), herald, "\n", below)

    cards = Columns([cell(card) for card in seat.hand], padding=(0, 2))
    return [
        Text("Your hand:" if seat.hand else "Your hand is empty.", "bold"),
        Padding(cards, (0, 1)),
    ]
