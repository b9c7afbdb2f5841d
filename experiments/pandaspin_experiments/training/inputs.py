"""Opening what the options name: the trainer, the agents, the edition and the first weights."""

import os
from collections.abc import Callable, Mapping
from contextlib import chdir, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

from pandaspin_agents import Agent, make
from pandaspin_agents.adapters.loading import load_module
from pandaspin_agents.neural.checkpoints import Checkpoint
from pandaspin_agents.neural.critic import SeatCritic
from pandaspin_agents.neural.network import Network
from pandaspin_agents.registry import weights_of
from pandaspin_env import Edition, PandaSpinError, SettingError
from pandaspin_env.constants import OBSERVATION_SIZE
from pandaspin_env.errors import shown, unknown
from pandaspin_env.formats.arguments import as_edition

from ..options import named_agent
from .algorithms import ALGORITHMS
from .folder import Folder, State
from .options import Critic, TrainOptions, as_text

Opened = TypeVar("Opened")
# These may differ when a run is resumed. An edition is compared by its cards, not by its path.
FREE = {
    *("samples", "minutes", "edition", "start_from", "device", "threads"),
    *("cooling", "quiet", "keep", "evaluate", "evaluations", "eval_deals", "exact"),
}


@dataclass
class Inputs:
    """What a run begins with. The first rank reads it, and sends it to the others.

    Attributes:
        edition: The edition, read once, so that a later change to its file does nothing.
        hidden: The widths of the hidden layers.
        critic: The kind of critic.
        start: The checkpoint that a new run starts from, if any.
        saved: The state that a resumed run goes on from.
        origins: For each name in the options, the folder in which it was typed.
    """

    edition: Edition
    hidden: tuple[int, ...]
    critic: Critic
    start: Checkpoint | None = None
    saved: State | None = None
    origins: dict[str, str] = field(default_factory=dict)

    @classmethod
    def new(cls, options: TrainOptions) -> "Inputs":
        name = options.start_from
        start = weights_of(name) if name else None
        hidden = getattr(start and start.policy, "hidden", options.hidden)
        critic, origins = options.critic or _critic_of(start), {str(options.edition): os.getcwd()}
        edition = as_edition(options.edition)
        return cls(edition, tuple(map(int, hidden)), critic, start, None, origins)

    @classmethod
    def resumed(cls, options: TrainOptions, folder: Folder) -> "Inputs":
        saved = folder.load()
        origins = dict(saved.get("origins", {}))
        critic: Critic = saved["options"].get("critic") or "state"
        edition = _same_edition(options.edition, saved, origins, folder.path)
        _check_same(saved["options"], replace(options, critic=options.critic or critic))
        return cls(edition, tuple(saved["hidden"]), critic, None, saved, origins)

    def as_state(self, options: TrainOptions) -> State:
        """The part of `trainer.pt` that `resumed` reads."""
        return {
            "options": replace(options, critic=self.critic).as_data(),
            "cards": self.edition.fingerprint,
            "origins": self.origins,
            "hidden": self.hidden,
        }

    def agent(self, entry: Any, edition: Edition) -> tuple[str, Agent]:
        """An entry of `opponents` or `evaluate`, with the name to show for it."""
        if isinstance(entry, str | os.PathLike):
            return self._opened(entry, partial(_named_agent, edition=edition))
        agent = entry if isinstance(entry, Agent) else make(entry, 0, edition)
        agent.edition = edition
        return as_text(entry), agent

    def trainer(self, algo: Any) -> Callable[[Any], object]:
        if callable(algo):
            return algo
        if algo in ALGORITHMS:
            return import_module(f"{__package__}.algorithms.{algo.replace('-', '_')}").train
        return self._opened(algo, _users_trainer)

    def _opened(self, name: Any, read: Callable[[Any], Opened]) -> Opened:
        """Read a name in the folder where it was typed. If the files have moved, read it here."""
        here, first_error = os.getcwd(), None
        origin = self.origins.get(str(name), here)
        if origin != here and os.path.isdir(origin):
            try:
                with chdir(origin):
                    return read(name)
            except PandaSpinError as error:
                first_error = error
        self.origins[str(name)] = here
        try:
            return read(name)
        except PandaSpinError as error:
            raise (first_error or error) from error.__cause__


def _named_agent(entry: Any, edition: Edition) -> tuple[str, Agent]:
    name, agent = named_agent(entry) if isinstance(entry, str) else (str(entry), entry)
    return name, make(agent, 0, edition)


def _users_trainer(name: str) -> Callable[[Any], object]:
    place, _, function = name.rpartition(":")
    label = f"trainer {shown(name)}"
    module = load_module(place, label)
    if not callable(getattr(module, function, None)):
        own = [
            key
            for key, value in vars(module).items()
            if callable(value) and not key.startswith("_")
        ]
        problem = unknown("function", function, own) if own else "it has no function"
        raise SettingError(f"{label}: {problem}")
    return getattr(module, function)


def _critic_of(start: Checkpoint | None) -> Critic:
    """The kind that a checkpoint came with. A new critic's noise would spoil a trained policy."""
    critic = start and start.critic
    if isinstance(critic, SeatCritic):
        return "seats"
    blind = isinstance(critic, Network) and critic.ramps.index.max() < OBSERVATION_SIZE
    return "observation" if blind else "state"


def _same_edition(given: Any, saved: State, origins: dict[str, str], folder: Path) -> Edition:
    """The run's edition. Its cards are known, so its file can safely be sought in many places."""
    if given is not None and str(given) == saved["options"].get("edition"):
        here = os.getcwd()
        for place in [Path(origins.get(str(given), here)), Path(here), *folder.resolve().parents]:
            with suppress(PandaSpinError):
                edition = as_edition(place / str(given))
                if edition.fingerprint == saved["cards"]:
                    return edition
    edition = as_edition(given)
    if edition.fingerprint != saved["cards"]:
        raise SettingError(
            "the run was begun with another edition, so it cannot go on with this: "
            "name the first one's file with --edition"
        )
    origins[str(given)] = os.getcwd()
    return edition


def _check_same(saved: Mapping[str, Any], options: TrainOptions) -> None:
    saved = {**TrainOptions().as_data(), **saved}  # an older run lacks the newer options
    for name, value in options.as_data().items():
        if name not in FREE and saved[name] != value:
            raise SettingError(
                f"the run was begun with {name} {shown(saved[name])}, not "
                f"{shown(value)}: to change it, begin a new run with --start-from"
            )
