"""move-ppo's networks. Their first layers skip the inputs that are zero, on a CPU."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from pandaspin_agents import CheckpointError
from pandaspin_agents.compiled.move_ratings import UNIT, Rating
from pandaspin_agents.compiled.seat_features import SeatRow
from pandaspin_agents.neural.checkpoints import architecture_of
from pandaspin_agents.neural.critic import SeatCritic
from pandaspin_agents.neural.inputs import ramps_of
from pandaspin_agents.neural.move_network import ROW_SIZE, MoveNetwork
from pandaspin_agents.neural.network import Layer, Ramps
from pandaspin_agents.neural.sparse_inputs import SparseInputs
from pandaspin_env.constants import Context, Holding, MoveRow

from .export import alike, from_numpy, layers_of, warn_of_new_critic
from .models import hidden_layers, perceptron
from .seat_values import values_by_seat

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
RATING_EDGES = dict.fromkeys(("worth", "shed"), (-72, -24, 0, 24, 72)) | {"risk": (0, 6, 12, 24)}
FIRST_PRIOR = 4.0  # so that a new policy plays much as the heuristic does
ACTIVE = 100  # about how many inputs are set in a row, which sizes the first weights


def _move_ramps() -> Ramps:
    facts, ratings = ramps_of(MoveRow, MOVE_EDGES), ramps_of(Rating, RATING_EDGES)
    ratings = ratings._replace(index=ratings.index + MoveRow.nbytes)
    return Ramps(*map(np.concatenate, zip(facts, ratings, strict=True)))


class _Products(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, weight: Tensor, starts: Tensor, inputs: SparseInputs, *rows: Tensor
    ) -> Tensor:
        ctx.inputs, ctx.rows = inputs, [part.numpy() for part in rows]
        vectors = inputs.vectors(weight.detach().numpy())
        return torch.from_numpy(ctx.inputs.products(*ctx.rows, vectors, starts.detach().numpy()))

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        found = ctx.inputs.gradients(*ctx.rows, gradients[0].contiguous().numpy())
        return *map(torch.from_numpy, found), None, None, None, None


class SparseLayer(nn.Module):
    """A dense layer over the ramps of int8 rows. Its weight is [inputs, outputs]."""

    def __init__(self, inputs: SparseInputs, width: int) -> None:
        super().__init__()
        self.inputs = inputs
        self.weight = nn.Parameter(torch.randn(len(inputs.ramps.index), width) / ACTIVE**0.5)
        self.bias = nn.Parameter(torch.zeros(width))

    def forward(self, rows: Tensor) -> Tensor:
        owners = rows.new_zeros(len(rows), dtype=torch.long)
        return self.updated(self.bias[None], rows.new_zeros(1, 0), rows, owners)

    def updated(self, starts: Tensor, bases: Tensor, rows: Tensor, owners: Tensor) -> Tensor:
        """Each row's output, from `starts`: the output of its owner's base."""
        if rows.is_cpu:
            return _Products.apply(self.weight, starts, self.inputs, rows, bases, owners)
        return self.densely(starts, bases, rows, owners)

    def densely(self, starts: Tensor, bases: Tensor, rows: Tensor, owners: Tensor) -> Tensor:
        """As `updated`, in the way that suits a GPU."""
        index, start, slope = (torch.tensor(part, device=rows.device) for part in self.inputs.ramps)

        def products(some: Tensor) -> Tensor:
            fields = nn.functional.pad(some, (0, self.inputs.fields - some.shape[1]))
            return ((fields[:, index] - start) * slope).clamp(0, self.inputs.top) @ self.weight

        return (starts - products(bases)).index_select(0, owners) + products(rows)

    def export(self) -> Layer:
        return Layer(*(part.detach().cpu().numpy().copy() for part in (self.weight, self.bias)))

    @torch.no_grad()
    def take(self, layer: Layer) -> None:
        self.weight.copy_(torch.tensor(layer.weight))
        self.bias.copy_(torch.tensor(layer.bias))


class MoveScorer(nn.Module):
    """See `MoveNetwork`."""

    def __init__(self, hidden: Sequence[int], ratings: bool) -> None:
        super().__init__()
        self.ratings, self.prior = ratings, nn.Parameter(torch.tensor([FIRST_PRIOR]))
        width, self.head = hidden[0], nn.Linear(hidden[-1], 1)
        self.context = SparseLayer(
            SparseInputs(ramps_of(Context, CONTEXT_EDGES), Context.nbytes), width
        )
        self.move = SparseLayer(SparseInputs(_move_ramps(), ROW_SIZE), width)
        self.mix = nn.Linear(width, width)
        self.rest = perceptron(width, hidden[1:], self.head)

    def forward(self, context: Tensor, features: Tensor, games: Tensor) -> Tensor:
        """Each move's score. `features` is from `rows_of`; `games` gives each its `context`."""
        hands = context[:, : Holding.nbytes]
        starts = self.mix(self.context(context).relu_()) + self.move(hands)
        scores = self.rest(self.move.updated(starts, hands, features, games).relu_())[:, 0]
        return scores + self.prior * features[:, MoveRow.nbytes] / UNIT

    def export(self) -> MoveNetwork:
        context = (self.context.export(), *layers_of([self.mix]))
        move = (self.move.export(), *layers_of(self.rest))
        prior = self.prior.item() if self.ratings else None
        return MoveNetwork(self.context.inputs.ramps, context, self.move.inputs.ramps, move, prior)

    def take(self, policy: object) -> None:
        """Begin from a checkpoint's policy."""
        if not isinstance(policy, MoveNetwork):
            raise CheckpointError(
                f"this algorithm starts from a 'move-scorer', not a {architecture_of(policy)!r}: "
                "use the --algo that trained the checkpoint"
            )
        own = (*self.context.inputs.ramps, *self.move.inputs.ramps)
        same = all(map(np.array_equal, own, (*policy.context_ramps, *policy.move_ramps)))
        if not (same and alike(policy.context[1:], [self.mix])):
            raise CheckpointError(
                "the checkpoint has other inputs or layers than this algorithm trains"
            )
        if (policy.prior is not None) != self.ratings:
            raise CheckpointError(
                f"the checkpoint needs --{'no-' * self.ratings}ratings, as it was trained"
            )
        self.prior.data.fill_(policy.prior or 0)
        self.context.take(policy.context[0])
        self.move.take(policy.move[0])
        from_numpy(policy.context[1:], [self.mix])
        from_numpy(policy.move[1:], self.rest)


class SparseSeats(nn.Module):
    """See `SeatCritic`."""

    def __init__(self, hidden: Sequence[int]) -> None:
        super().__init__()
        fields, width = SeatRow.nbytes, hidden[-1]
        ramps = Ramps(np.arange(fields), np.zeros(fields, np.float32), np.ones(fields, np.float32))
        self.first, self.head = (
            SparseLayer(SparseInputs(ramps, fields, top=np.inf), hidden[0]),
            nn.Linear(width, 1),
        )
        self.own = hidden_layers(hidden[0], [width])
        self.joint = perceptron(2 * width, [width], self.head)

    def forward(self, rows: Tensor, players: Tensor) -> Tensor:
        """[positions, 5]: each seat's value, from the one to move. `rows` are `seat_rows`."""
        return values_by_seat(self.own(self.first(rows).relu_()), players, self.joint)

    def export(self) -> SeatCritic:
        return SeatCritic(
            (self.first.export(), *layers_of(list(self.own)[:-1])), layers_of(self.joint)
        )

    def take(self, critic: object) -> None:
        """Begin from a checkpoint's critic, or warn that it is of another kind."""
        modules = [*self.own, *self.joint]
        if isinstance(critic, SeatCritic) and alike(critic.own[1:] + critic.joint, modules):
            self.first.take(critic.own[0])
            from_numpy(critic.own[1:] + critic.joint, modules)
        else:
            warn_of_new_critic(critic)
