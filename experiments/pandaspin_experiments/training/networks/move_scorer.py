"""move-ppo's networks."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from pandaspin_agents import CheckpointError
from pandaspin_agents.compiled.features.matchups import Matchup
from pandaspin_agents.compiled.features.move_ratings import UNIT, Rating
from pandaspin_agents.compiled.features.seat_holdings import SEAT_SIZE, SeatHolding
from pandaspin_agents.compiled.features.tactics import Tactics
from pandaspin_agents.neural.checkpoints import architecture_of
from pandaspin_agents.neural.critic import HoldingCritic
from pandaspin_agents.neural.inputs import ramps_of
from pandaspin_agents.neural.move_network import ROW_SIZE, MoveNetwork
from pandaspin_agents.neural.network import Ramps
from pandaspin_env.constants import Context, Holding, MoveRow

from . import tiled
from .export import alike, from_numpy, layers_of, warn_of_new_critic
from .models import linears_of, perceptron
from .ragged import Ragged
from .seat_values import values_by_seat
from .sparse_layers import SparseLayers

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
FIRST_PRIOR = 4.0  # so that a new policy plays much as the heuristic does


def _side_by_side(*parts: tuple[Any, Mapping[str, Sequence[int]]]) -> Ramps:
    """The ramps of a row that holds several layouts, each given with its edges."""
    firsts = accumulate((layout.nbytes for layout, _ in parts), initial=0)
    own = [ramps_of(*part) for part in parts]
    moved = [
        ramps._replace(index=ramps.index + first) for ramps, first in zip(own, firsts, strict=False)
    ]
    return Ramps(*map(np.concatenate, zip(*moved, strict=True)))


class MoveScorer(nn.Module):
    """See `MoveNetwork`."""

    def __init__(self, hidden: Sequence[int], ratings: bool) -> None:
        super().__init__()
        self.ratings, self.prior = ratings, nn.Parameter(torch.tensor([FIRST_PRIOR]))
        ramps, tiles = ramps_of(Context, CONTEXT_EDGES), tiled.suits(hidden)
        self.context = SparseLayers(ramps, Context.nbytes, [hidden[0], hidden[0]], tiles)
        parts = (MoveRow, MOVE_EDGES), (Rating, RATING_EDGES), (Tactics, TACTICS_EDGES)
        self.move = SparseLayers(_side_by_side(*parts), ROW_SIZE, [*hidden, 1], tiles)
        nn.init.zeros_(self.head.weight)

    @property
    def head(self) -> nn.Linear:
        return self.move.linears[-1]

    def forward(self, context: Tensor, moves: Ragged) -> Tensor:
        """Each move's score. The moves' rows are from `rows_of`."""
        groups = moves.counts, context[:, : Holding.nbytes], self.context(context)
        scores = self.move(moves.rows, groups)[:, 0]
        return scores + self.prior * moves.rows[:, MoveRow.nbytes] / UNIT

    def export(self) -> MoveNetwork:
        prior = self.prior.item() if self.ratings else None
        return MoveNetwork(*self.context.export(), *self.move.export(), prior)

    def take(self, policy: object) -> None:
        """Begin from a checkpoint's policy."""
        if not isinstance(policy, MoveNetwork):
            raise CheckpointError(
                f"this algorithm starts from a 'move-scorer', not a {architecture_of(policy)!r}: "
                "use the --algo that trained the checkpoint"
            )
        if not (
            self.context.fits(policy.context_ramps, policy.context)
            and self.move.fits(policy.move_ramps, policy.move)
        ):
            raise CheckpointError(
                "the checkpoint has other inputs or layers than this algorithm trains"
            )
        if (policy.prior is not None) != self.ratings:
            raise CheckpointError(
                f"the checkpoint needs --{'no-' * self.ratings}ratings, as it was trained"
            )
        self.prior.data.fill_(policy.prior or 0)
        from_numpy(policy.context, self.context.layers)
        from_numpy(policy.move, self.move.layers)


class Holdings(nn.Module):
    """See `HoldingCritic`."""

    def __init__(self, hidden: Sequence[int]) -> None:
        super().__init__()
        ramps = _side_by_side((SeatHolding, SEAT_EDGES), (Matchup, MATCHUP_EDGES))
        self.own = SparseLayers(ramps, SEAT_SIZE, [hidden[0], hidden[-1]], tiled.suits(hidden))
        self.head = nn.Linear(hidden[-1], 1)
        self.joint = perceptron(2 * hidden[-1], hidden[1:] or hidden, self.head)

    def forward(self, seats: Ragged) -> Tensor:
        """[positions, 5]: each seat's value, in the order of its rows from `seat_holdings`."""
        joint: Callable[[Tensor], Tensor] = self.joint
        if self.own.tiles and seats.rows.is_cpu:
            joint = partial(tiled.through, linears_of(self.joint))
        return values_by_seat(self.own(seats.rows).relu(), seats.counts, joint)

    def export(self) -> HoldingCritic:
        return HoldingCritic(*self.own.export(), layers_of(self.joint))

    def take(self, critic: object) -> None:
        """Begin from a checkpoint's critic, or warn that it is of another kind."""
        if (
            isinstance(critic, HoldingCritic)
            and self.own.fits(critic.ramps, critic.own)
            and alike(critic.joint, self.joint)
        ):
            from_numpy(critic.own, self.own.layers)
            from_numpy(critic.joint, self.joint)
        else:
            warn_of_new_critic(critic)
