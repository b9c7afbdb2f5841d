"""The torch network that scores whole moves."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from pandaspin_env import Edition, Moves, SettingError, describe_moves
from pandaspin_env.constants import ACTIONS, MOVE_SIZE, Holding
from pandaspin_env.errors import shown, unknown
from pandaspin_env.formats.arguments import as_edition, whole
from pandaspin_env.typing import Array, Bytes, FilePath

from ..compiled.features.move_ratings import UNIT
from ..neural.checkpoints import Checkpoint, CheckpointError, architecture_of
from ..neural.critic import ContextCritic
from ..neural.move_inputs import move_inputs
from ..neural.move_network import MoveNetwork, action_logits, rows_of
from ..policy import KINDS, Kind, NetworkAgent
from ..registry import weights_of
from .categorical import Categorical
from .observations import moves_of, numbers_of, vectors_of
from .ragged import Choices
from .sparse_layers import SparseLayers

ILLEGAL = -1e9
FIRST_PRIOR = 4.0  # so that a new policy with ratings plays much as the heuristic does


class LegalActions(NamedTuple):
    """The first observation's legal actions, then the second's, and so on."""

    places: Tensor
    """Each one's place in a table of [observations, actions], in rising order."""
    logits: Tensor
    values: Tensor | None
    """One for each observation."""


class MoveNet(nn.Module):
    """Scores each legal whole move by what it leaves behind. It is a plain torch module.

    An action's logit is the log-sum-exp of the scores of the moves that begin with it. So drawing
    action by action makes each whole move exactly as likely as drawing it at once.

    Args:
        edition: The edition of its observations, or its file. None is the house edition.
        hidden: The widths of the hidden layers. Multiples of 64 are quickest.
        ratings: Also read the `heuristic`'s rating of each move, and its card counting. Without
            them it reads facts of the rules only.
        kind: "policy", or "action-values" if the scores are to be returns. Then an action's
            logit is the score of its best move.
        critic: Whether it has layers for the values. Without them, the values are None.
        without: Fields of a move's row and of the context that it does not read, for a control.

    Example:
        >>> from pandaspin_env import BatchEnv
        >>> net, batch = MoveNet(), BatchEnv(games=8, players=2, seed=0)
        >>> logits, values = net(batch.reset())
        >>> tuple(logits.shape), tuple(values.shape)
        ((8, 409), (8,))
    """

    def __init__(
        self,
        edition: Edition | FilePath | None = None,
        hidden: Sequence[int] = (128, 64),
        ratings: bool = False,
        *,
        kind: Kind = "policy",
        critic: bool = True,
        without: Sequence[str] = (),
    ) -> None:
        super().__init__()
        if kind not in KINDS:
            raise SettingError(unknown("kind", kind, KINDS))
        if not isinstance(hidden, Sequence) or not hidden:
            raise SettingError(
                f"hidden must be some widths, such as (128, 64), not {shown(hidden)}"
            )
        self.hidden = tuple(whole("each of hidden", width, 1) for width in hidden)
        self.edition, self.ratings, self.kind = as_edition(edition), bool(ratings), kind
        context, row = move_inputs(tuple(without))
        self.prior = nn.Parameter(torch.tensor([FIRST_PRIOR * (kind == "policy")]))
        self.context = SparseLayers(context, [hidden[0], hidden[0]])
        self.move = SparseLayers(row, [*hidden, 1])
        self.critic = SparseLayers(context, [*hidden, 1]) if critic else None
        for layers in filter(None, [self.move, self.critic]):
            nn.init.zeros_(layers.head.weight)
            nn.init.zeros_(layers.head.bias)

    def forward(self, observation: Any) -> tuple[Tensor, Any]:
        """Each action's logit, and the return that the seat can expect.

        An illegal action's logit is -1e9. A seat that is not to move, as in a finished game, has
        `skip` as its one action.

        Args:
            observation: From any adapter: the dict, a `Step`, or the vectors alone, as arrays or
                tensors of any dtype and with any leading axes.

        Returns:
            `[..., 409]` and `[...]`, on the module's device.

        Raises:
            SettingError: The numbers are scaled, or are of another edition's cards.
        """
        numbers = numbers_of(observation)
        if isinstance(numbers, Tensor) and torch.func.debug_unwrap(numbers) is not numbers:
            return _UnderVmap.apply(self, numbers)
        places, logits, values = self.legal_actions(observation, self.kind == "action-values")
        axes = np.shape(numbers)[:-1]
        lowest = max(ILLEGAL, torch.finfo(logits.dtype).min / 2)
        table = logits.new_full((np.prod(axes, dtype=int) * ACTIONS,), lowest)
        table = table.index_copy_(0, places, logits).view(*axes, ACTIONS)
        return table, None if values is None else values.view(axes)

    def scores(self, moves: Moves | Choices) -> Tensor:
        """One score for each whole move. A softmax over a game's is the policy.

        Args:
            moves: From `BatchEnv.moves`, `describe_moves` or `choices`.
        """
        choices = self.choices(moves) if isinstance(moves, Moves) else moves
        groups = choices.counts, choices.context[:, : Holding.nbytes], self.context(choices.context)
        scores = self.move(choices.rows, groups)[:, 0]
        return scores + self.prior * choices.rows[:, MOVE_SIZE] / UNIT

    def values(self, moves: Moves | Choices) -> Tensor:
        """For each game, the return that its seat to move can expect.

        Raises:
            SettingError: It was made with no critic.
        """
        if self.critic is None:
            raise SettingError("this MoveNet was made with critic=False, so it has no values")
        return self.critic(torch.as_tensor(moves.context, device=self.prior.device))[:, 0]

    def choices(self, moves: Moves) -> Choices:
        """The moves as tensors with their ratings, to keep, to pick batches from and to score."""
        parts = rows_of(moves, self.ratings), moves.counts, moves.context
        return Choices(*(torch.from_numpy(part).to(self.prior.device) for part in parts))

    def save(self, path: FilePath) -> None:
        """Write a checkpoint, which `make` plays without torch."""
        name, cards = self.edition.name, self.edition.fingerprint
        Checkpoint(*self.export(), "MoveNet", 0, name, cards, self.kind).save(path)

    @classmethod
    def load(cls, name: FilePath, edition: Edition | FilePath | None = None) -> Self:
        """The network of `master`, of a checkpoint or of a run's folder.

        Its values start from nothing, unless a `MoveNet`'s own were saved.

        Raises:
            CheckpointError: The file is not a checkpoint of a network over whole moves.
        """
        saved = weights_of(name)
        policy = _over_moves(saved.policy)
        net = cls(edition, policy.hidden, policy.prior is not None, kind=saved.kind)
        net.take(saved)
        return net

    def legal_actions(self, observation: Any, best: bool = False) -> LegalActions:
        """As `forward`, for the legal actions alone. `best` gives each its best move's score."""
        editions = getattr(observation, "editions", None) or self.edition
        moves = moves_of(vectors_of(numbers_of(observation)), editions)
        choices, places = self.choices(moves), moves.games * ACTIONS + moves.actions[:, 0]
        firsts = np.flatnonzero(np.diff(places, prepend=-1))  # an action's moves stand together
        places, counts = (
            torch.from_numpy(part).to(self.prior.device)
            for part in (places[firsts], np.diff(firsts, append=len(places)))
        )
        by_action = Categorical(self.scores(choices), counts)
        logits = by_action.most(by_action.scores) if best else by_action.log_totals
        values = None if self.critic is None else self.values(choices)
        return LegalActions(places, logits, values)

    def as_agent(self) -> NetworkAgent:
        """What `make` plays: it shares the weights."""
        return MoveNetAgent(self)

    def export(self) -> tuple[MoveNetwork, ContextCritic | None]:
        """A copy of its policy and its critic, as a checkpoint holds them."""
        prior = self.prior.item() if self.ratings else None
        policy = MoveNetwork(*self.context.export(), *self.move.export(), prior)
        return policy, None if self.critic is None else ContextCritic(*self.critic.export())

    def take(self, saved: Checkpoint) -> None:
        """Copy the weights of a checkpoint that has the same inputs and layers."""
        policy, critic = _over_moves(saved.policy), saved.critic
        if not (
            self.context.fits(policy.context_ramps, policy.context)
            and self.move.fits(policy.move_ramps, policy.move)
            and self.ratings == (policy.prior is not None)
        ):
            raise CheckpointError("the checkpoint has other inputs or layers than this network")
        nn.init.constant_(self.prior, policy.prior or 0)
        self.context.take(policy.context)
        self.move.take(policy.move)
        if self.critic is not None and isinstance(critic, ContextCritic):
            self.critic.take(critic.layers)


class MoveNetAgent(NetworkAgent):
    """Plays a `MoveNet` with the weights that it has at that moment, as its checkpoint would."""

    def __init__(self, net: MoveNet) -> None:
        super().__init__(None, net.edition)
        self.net, self.kind = net, net.kind

    @torch.no_grad()
    def _logits(self, observations: Bytes, masks: Bytes, temperature: float) -> Array:
        moves = describe_moves(observations, self.edition)
        scores = self.net.scores(moves).float().numpy(force=True)
        return action_logits(moves, scores, masks, self.edition, temperature)

    @torch.no_grad()
    def _values(self, observations: Bytes, masks: Bytes) -> Array | None:
        if self.kind == "action-values":
            return self._logits(observations, masks, 0).max(axis=1)
        if self.net.critic is None:
            return None
        values = self.net.values(describe_moves(observations, self.edition))
        return values.double().numpy(force=True)


class _UnderVmap(torch.autograd.Function):
    """The engine cannot read inside `torch.vmap`, which TorchRL uses. So its axis is made plain."""

    @staticmethod
    def forward(net: MoveNet, numbers: Tensor) -> Any:
        raise SettingError("of the transforms of torch.func, a MoveNet takes only vmap")

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Any) -> None:
        """It is never differentiated itself."""

    @staticmethod
    def vmap(info: Any, in_dims: Any, net: MoveNet, numbers: Tensor) -> Any:
        logits, values = MoveNet.forward(net, numbers.movedim(in_dims[1], 0))
        return (logits, values), (0, None if values is None else 0)


def _over_moves(policy: object) -> MoveNetwork:
    if not isinstance(policy, MoveNetwork):
        raise CheckpointError(
            f"a MoveNet starts from a 'move-scorer', not from a {architecture_of(policy)!r}"
        )
    return policy
