"""The inputs that new networks over whole moves read. A checkpoint stores its own."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np

from pandaspin_env import SettingError
from pandaspin_env.constants import Context, MoveRow
from pandaspin_env.errors import unknown

from ..compiled.features.matchups import Matchup
from ..compiled.features.move_ratings import Rating
from ..compiled.features.seat_holdings import SeatHolding
from ..compiled.features.tactics import Tactics
from .inputs import ramps_of
from .network import Ramps
from .sparse_inputs import SparseInputs

# A count gets a ramp between each two of its edges. Any other field gets one over its whole range.
HAND_SIZES = (0, 1, 2, 3, 4, 5, 7, 10, 16)
HOLDING_EDGES = {
    "values": (0, 1, 2, 3, 4, 7),
    **dict.fromkeys(("white", "blue"), (0, 1, 3)),
    **dict.fromkeys(("bound", "spun_values", "laid_values", "laid_symbols"), (0, 3)),
    "symbols": (0, 1, 2, 5),
    "spun_symbols": (0, 4),
    "elements": (0, 1, 3),
    "element_kinds": (0, 2),
    "element_values": (0, 3),
    "element_tops": (0, 12),
    "hand_size": HAND_SIZES,
    **dict.fromkeys(("blue_size", "public_size"), (0, 6)),
    "heralds": (0, 1, 3),
    "laid_size": (0, 1, 6),
}
MOVE_EDGES = HOLDING_EDGES | {
    **dict.fromkeys(("bet_length", "bet_width", "bet_cards"), (0, 2, 5)),
    "bet_heralds": (0, 1),
    "shown_answers": (0, 1, 4),
    "open_answers": (0, 1, 3, 10),
    **dict.fromkeys(("element_answers", "earns", "drawn"), (0, 2)),
    "target_score": (0, 10, 15),
    "target_hand_size": (0, 1, 3, 12),
    **dict.fromkeys(("target_hidden_size", "target_laid_size"), (0, 6)),
}
CONTEXT_EDGES = HOLDING_EDGES | {
    **dict.fromkeys(("pending", "public_elements", "unseen_heralds", "recoverable"), (0, 2)),
    **dict.fromkeys(("standing_length", "standing_width"), (0, 1, 2, 5)),
    "scores": (0, 1),
    "short": (-4, 0, 1, 2, 3, 5, 8, 11, 15),
    "gains": (-2, 6),
    "hand_sizes": HAND_SIZES,
    "hidden_sizes": (0, 1, 4, 12),
    "laid_sizes": (0, 1, 6),
    "shown_out": (0, 1, 4),
    **dict.fromkeys(("public_values", "public_symbols"), (0, 1, 2, 4)),
    **dict.fromkeys(("returning_values", "returning_symbols"), (0, 3)),
    "unseen": (0, 1, 4),
    "pile": (0, 2, 20),
    **dict.fromkeys(("dealt", "show_out_cap"), (0, 14)),
}
RATING_EDGES = dict.fromkeys(("utility", "shed"), (-72, -24, 0, 24, 72)) | {"risk": (0, 6, 12, 24)}
SEAT_EDGES = HOLDING_EDGES | {
    **dict.fromkeys(("players", "steps", "standing_length", "standing_width"), (0, 1, 2, 3, 4, 5)),
    "standing_top": (0, 3, 5, 7, 9, 10, 11, 12, 13),
    "pile": (0, 1, 2, 8),
    "short": (-4, -2, *range(16)),
    "gain": (-2, 0, 6),
    "shown_out": (0, 1, 2),
    "pending": (0, 2),
    "answers": (0, 1, 2, 4),
    "edges": (-6, -2, -1, 0, 1, 2, 6),
    "unbeaten": (0, 1, 2, 4),
}
SPLIT_EDGES = dict.fromkeys(("kept", "spun"), (0, 1, 2, 3, 5, 10, 25, 60)) | {"raises": (0, 1, 4)}
TACTICS_EDGES = SPLIT_EDGES | {
    **dict.fromkeys(("topped", "last_word"), (0, 1, 8, 16, 23, 24)),
    "control": (0, 12, 24),
    "bombed": (0, 6, 24),
    "rival_left": (0, 1, 2, 3, 5, 9),
}
MATCHUP_EDGES = SPLIT_EDGES | {"ahead": (0, 1, 2, 3)}


@cache
def move_inputs(without: tuple[str, ...] = ()) -> tuple[SparseInputs, SparseInputs]:
    """Those of a context and of a move's row, less the fields that are named."""
    fields = {**Context.fields, **MoveRow.fields}
    for name in without:
        if name not in fields:
            raise SettingError(unknown("field", name, fields))
    none = dict.fromkeys(without, ())
    row = (MoveRow, MOVE_EDGES | none), (Rating, RATING_EDGES), (Tactics, TACTICS_EDGES)
    return _side_by_side((Context, CONTEXT_EDGES | none)), _side_by_side(*row)


@cache
def seat_inputs() -> SparseInputs:
    """Those of a row of `seat_holdings`."""
    return _side_by_side((SeatHolding, SEAT_EDGES), (Matchup, MATCHUP_EDGES))


def _side_by_side(*parts: tuple[Any, Mapping[str, Sequence[int]]]) -> SparseInputs:
    """The inputs of a row that holds several layouts, each given with its edges."""
    *firsts, size = accumulate((layout.nbytes for layout, _ in parts), initial=0)
    own = [ramps_of(*part) for part in parts]
    moved = [
        ramps._replace(index=ramps.index + first) for ramps, first in zip(own, firsts, strict=True)
    ]
    return SparseInputs(Ramps(*map(np.concatenate, zip(*moved, strict=True))), size)
