"""The networks that a run's options ask for."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import nn

from pandaspin_agents import Agent, CheckpointError, TrainedAgent
from pandaspin_agents.neural.architecture import Critic, Policy
from pandaspin_agents.neural.checkpoints import Checkpoint
from pandaspin_agents.nn import Categorical, Choices, MoveNet, Muon
from pandaspin_agents.nn.action_net import ActionNet
from pandaspin_agents.nn.layers import linears_of
from pandaspin_agents.policy import Kind
from pandaspin_env import SettingError

from ..run import Run
from .critics import new_critic, warn_of_new_critic
from .export import take_policy, to_numpy

ACTIONS_DECAY = 0.02


class Learner(nn.Module):
    """A run's networks, of the `network`, `hidden`, `ratings` and `critic` in its options.

    They are on its device, with first weights from its seed or from its `start`.

    Args:
        run: The run.
        kind: "policy", or "action-values", which get no critic.
        without: As for `MoveNet`.
        critic: Whether a policy gets one.
        start: Whether it takes the weights of the run's `start`.

    Attributes:
        actor: A `MoveNet`, or a network over actions. `actor.scores(choices)` suits both.
        critic: `critic(positions)` gives `[positions, 5]`: each seat's value, from the mover's.
    """

    def __init__(
        self,
        run: Run,
        kind: Kind = "policy",
        without: Sequence[str] = (),
        *,
        critic: bool = True,
        start: bool = True,
    ) -> None:
        super().__init__()
        self.has_critic = critic and kind == "policy"
        options, self.kind, self.edition = run.options, kind, run.edition
        self.actor: MoveNet | ActionNet
        with run.seeded():
            if options.network != "actions":
                shape = run.edition, run.hidden, bool(options.ratings)
                self.actor = MoveNet(*shape, kind=kind, critic=False, without=without)
            elif without:
                raise SettingError("only the network over moves can do without some fields")
            else:
                self.actor = ActionNet(run.hidden)
            if self.has_critic:
                self.critic = new_critic(options.critic or "holdings", run.hidden)
        if start and run.start:
            self._take(run.start, options.players)
        self.to(run.device)

    def policy(self, choices: Choices) -> Categorical:
        """The softmax of the actor's scores."""
        return Categorical(self.actor.scores(choices), choices.counts)

    def optimiser(self, weight_decay: float | None = None) -> Muon:
        """Muon for the hidden layers' weights, and Adam for the heads and the biases."""
        heads = [self.critic.head] if self.has_critic else []
        heads.append(linears_of([self.actor])[-1])
        hidden = [layer.weight for layer in linears_of([self]) if layer not in heads]
        rest = [each for each in self.parameters() if not any(each is other for other in hidden)]
        groups: Any = [{"params": hidden}, {"params": rest, "orthogonal": False}]
        if weight_decay is None and isinstance(self.actor, ActionNet):
            weight_decay = ACTIONS_DECAY
        return Muon(groups) if weight_decay is None else Muon(groups, weight_decay=weight_decay)

    @torch.no_grad()
    def follow(self, other: "Learner", rate: float) -> None:
        """Move each weight this share of the way to another's, as a slowly updated copy does."""
        for own, target in zip(self.parameters(), other.parameters(), strict=True):
            own.lerp_(target, rate)

    def snapshot(self, seed: int | None = None, temperature: float = 0) -> Agent:
        """An agent with a copy of the weights as they are now, such as for `set_opponents`."""
        cards = self.edition.name, self.edition.fingerprint
        saved = Checkpoint(*self.export(), "", 0, *cards, self.kind)
        agent = TrainedAgent(seed, self.edition, saved)
        agent.temperature = temperature
        return agent

    def export(self) -> tuple[Policy, Critic | None]:
        """The networks as a checkpoint holds them."""
        actor, critic = self.actor, self.critic.export() if self.has_critic else None
        return actor.export()[0] if isinstance(actor, MoveNet) else to_numpy(actor.layers), critic

    def _take(self, start: Checkpoint, players: int) -> None:
        check_kind(start, self.kind)
        if isinstance(self.actor, MoveNet):
            self.actor.take(start)
        else:
            take_policy(start.policy, self.actor.layers)
        if self.has_critic and not self.critic.take(start.critic, players):
            warn_of_new_critic(start.critic)


def check_kind(start: Checkpoint, kind: Kind) -> None:
    if start.kind != kind:
        raise CheckpointError(
            f"the checkpoint's scores are {start.kind!r} and this algorithm learns {kind!r}, which "
            "would wipe them out: leave out algo, and one that fits is chosen"
        )
