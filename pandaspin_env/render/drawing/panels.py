"""The parts of the table that belong to no seat."""

from pandaspin_env.constants import VALUE_NAMES

from ..phrases import ABILITIES, QUESTIONS, bet_words, capital, series, symbol_words, value_words
from ..views import View
from .icons import SUIT_COLOURS, suit_icon, symbol_icon
from .svg import (
    DIM,
    GOLD,
    INK,
    LIGHT,
    LINE,
    MUTED,
    PANEL,
    WELL,
    Box,
    paragraph,
    rect,
    shortened,
    text,
)


def title(box: Box, view: View, narrow: bool) -> str:
    """The round, the edition, and how the game is won. A phone has that on a second line."""
    facts = [f"Round {view.round}"] * bool(view.round) + [view.edition]
    line = shortened(" \N{MIDDLE DOT} ".join(facts), 45 if narrow else 62)
    if narrow:
        goal = paragraph(box._replace(y=box.y + 26, height=32), view.goal, 12.5, MUTED)
    else:
        goal = text(box.right, box.y + 16, view.goal, 13, MUTED, anchor="end")
    icon = symbol_icon("panda", box.x + 1, box.y - 1, 23)
    return icon + text(box.x + 30, box.y + 16, line, 13, MUTED) + goal


def mandate(box: Box, view: View) -> str:
    """The round's mandate, its ability and its heralds."""
    inside = box.inset(12, 7)
    if view.mandate is None:
        heading, words = "Base game", "There is no mandate. Be the first to empty your hand."
    else:
        heading = f"Mandate of the {view.mandate}"
        words = ABILITIES[view.ability] if view.ability else "Abilities are off."
    notes = []
    if view.mandate:
        use = " Bet or offer one to use this." * bool(view.ability)
        notes.append(f"Heralds: white {value_words(view.herald_value or '')}s.{use}")
    if view.variant:
        notes.append("Variant: a herald may be played as any symbol.")
    return "".join(
        [
            rect(box, PANEL),
            text(inside.x, inside.y + 15, heading, 16, GOLD, bold=True),
            paragraph(inside._replace(y=inside.y + 21, height=36), words, 14),
            *(
                text(inside.x, inside.bottom - 3 - 15 * row, note, 12, MUTED)
                for row, note in enumerate(reversed(notes))
            ),
        ]
    )


def symbols(box: Box, view: View) -> str:
    """What each symbol does in this game."""
    inside = box.inset(12, 8)
    step = inside.height / 4
    parts = [rect(box, PANEL)]
    for row, (symbol, meaning) in enumerate(symbol_words(view.panda).items()):
        y = inside.y + step * (row + 0.5)
        # These two are also the names of suits.
        words = f"{capital(symbol)}{' symbol' * (symbol in SUIT_COLOURS)}: {meaning}"
        parts.append(symbol_icon(symbol, inside.x, y - 9, 18))
        parts.append(text(inside.x + 25, y + 4.5, words, 12.5))
    return "".join(parts)


def discards(box: Box, view: View) -> str:
    """Every card in play as a cell, by suit and white value, lit once it is discarded."""
    inside = box.inset(10, 7)
    parts = [
        rect(box, PANEL),
        text(inside.x, inside.y + 11, f"Lit cards are discarded: {len(view.discards)}", 12, MUTED),
        text(inside.right, inside.y + 11, f"Pile: {view.pile}", 12, MUTED, anchor="end"),
    ]
    ranks = (*VALUE_NAMES, "element")
    across = (inside.width - 17) / len(ranks)
    down = min(22, (inside.height - 16) / len(view.suits))
    for row, suit in enumerate(view.suits):
        y = inside.y + 17 + row * down
        parts.append(f"\n{suit_icon(suit, inside.x, y + down / 2 - 7.5, 13, MUTED)}")
        for column, rank in enumerate(ranks):
            cell = Box(inside.x + 18 + column * across, y, across - 1.5, down - 1.5)
            gone = (name := f"{suit}-{rank}") in view.discards
            x, label = cell.x + cell.width / 2, "E" if rank == "element" else rank
            parts.append(rect(cell, MUTED if gone else WELL, 3, data_cell=name if gone else None))
            parts.append(text(x, y + down / 2 + 3, label, 10, INK if gone else DIM, gone, "middle"))
    return "".join(parts)


def trick(box: Box, view: View, ending: str) -> str:
    """The standing bet and whose turn it is, or how the game ended."""
    inside = box.inset(12, 7)
    if ending and view.tie_break:
        heading = inside._replace(y=box.y + 3, height=23)
        reason = inside._replace(y=heading.bottom, height=box.bottom - heading.bottom - 2)
        return "".join(
            [
                rect(box, GOLD),
                paragraph(heading, ending, 18, INK, bold=True, centred=True),
                paragraph(reason, view.tie_break, 14, INK, centred=True),
            ]
        )
    if ending:
        line = inside._replace(y=box.y + box.height / 2 - 13, height=27)
        return rect(box, GOLD) + paragraph(line, ending, 20, INK, bold=True, centred=True)
    heading, below = inside._replace(height=24), inside._replace(y=inside.y + 24)
    return "".join(
        [
            rect(box, WELL, stroke=LINE),
            paragraph(heading, view.bet_to_beat, 18, GOLD, bold=True, centred=True),
            paragraph(
                below._replace(height=inside.height - 22), _turn(view), 14, LIGHT, centred=True
            ),
        ]
    )


def _turn(view: View) -> str:
    own = view.to_move == view.viewer
    if view.question in (None, "turn"):
        lines = ["It is your turn." if own else f"It is seat {view.to_move}'s turn."]
    else:
        who = "You are" if own else f"Seat {view.to_move} is"
        lines = [f"{who} to {QUESTIONS[view.question]}."]
    if view.declared:
        picked = f", so far with {series(view.picked)}" if view.picked else ""
        lines.append(f"Declared: {bet_words(view.declared)}{picked}.")
    return " ".join(lines + view.trick_rules)
