"""Opening what the options name: the trainer, the agents, the edition and the first weights."""

import os
from collections.abc import Callable
from contextlib import chdir, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from pandaspin_agents import Agent, make
from pandaspin_agents.neural.checkpoints import Checkpoint
from pandaspin_agents.registry import weights_of
from pandaspin_env import Edition, PandaSpinError, SettingError
from pandaspin_env.errors import shown
from pandaspin_env.formats.arguments import as_edition

from ...options import named_agent
from ..algorithm import Algorithm
from ..filling import PLAIN, SPECIFIC, algo_for, asks_nothing, fill, with_brackets
from ..options import TrainOptions, Unnamed, as_text
from .folder import Folder, State

Opened = TypeVar("Opened")
# These may differ when a run is resumed. An edition is compared by its cards, not by its path.
FREE = {
    *("samples", "minutes", "edition", "device", "threads"),
    *("cooling", "quiet", "keep", "evaluate", "evaluations", "eval_deals", "exact"),
}
KEPT = {*PLAIN, *SPECIFIC, "start_from"}  # if a resumed run leaves them out


@dataclass
class Inputs:
    """What a run begins with. The first rank reads it, and sends it to the others.

    Attributes:
        edition: The edition, read once, so that a later change to its file does nothing.
        start: The checkpoint that a new run starts from, if any.
        saved: The state that a resumed run goes on from.
        origins: For each name in the options, the folder in which it was typed.
    """

    edition: Edition
    start: Checkpoint | None = None
    saved: State | None = None
    origins: dict[str, str] = field(default_factory=dict)

    @classmethod
    def new(cls, options: TrainOptions) -> "Inputs":
        start = weights_of(options.start_from) if options.start_from else None
        return cls(as_edition(options.edition), start, None, {str(options.edition): os.getcwd()})

    @classmethod
    def resumed(cls, options: TrainOptions, folder: Folder) -> "Inputs":
        saved = folder.load()
        origins = dict(saved.get("origins", {}))
        return cls(
            _same_edition(options.edition, saved, origins, folder.path), None, saved, origins
        )

    def as_state(self, options: TrainOptions) -> State:
        """The part of `trainer.pt` that `resumed` reads."""
        cards = self.edition.fingerprint
        return {"options": options.as_data(), "cards": cards, "origins": self.origins}

    def filled(self, options: TrainOptions) -> tuple[TrainOptions, Algorithm]:
        """As `options.filled()`; but in a resumed run, what is left out is as it was."""
        recorded = self.saved and self.saved["options"]
        if isinstance(options.algo, Unnamed):
            options = replace(options, algo=recorded["algo"] if recorded else algo_for(self.start))
        if recorded:
            _check_same("algo", recorded["algo"], options.algo_name)
        algorithm = self._opened(options.algo_name, lambda _: Algorithm.named(options.algo))
        if not recorded:
            return fill(options, algorithm, self.start), algorithm
        options = with_brackets(options, algorithm)
        unread = {name for name, value in recorded.items() if value is None}
        left_out = [
            name
            for name, value in vars(options).items()
            if value is None or (name in unread and asks_nothing(name, value))
        ]
        kept = {name: recorded.get(name) for name in left_out if name in KEPT}
        own = algorithm.own_values({**recorded.get("algo_options", {}), **options.algo_options})
        opponents = options.opponents or tuple(recorded["opponents"])
        options = replace(options, **kept, algo_options=own, opponents=opponents)
        before = {**TrainOptions().as_data(), **recorded}  # an older run lacks the newer options
        before |= {"algo_options": options.as_data()["algo_options"] | before["algo_options"]}
        for name, value in options.as_data().items():
            if name not in FREE:
                _check_same(name, before[name], value)
        return options, algorithm

    def agent(self, entry: Any, edition: Edition) -> tuple[str, Agent]:
        """An entry of `opponents` or `evaluate`, with the name to show for it."""
        if isinstance(entry, str | os.PathLike):
            return self._opened(entry, partial(_named_agent, edition=edition))
        agent = entry if isinstance(entry, Agent) else make(entry, 0, edition)
        agent.edition = edition
        return as_text(entry), agent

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


def _check_same(name: str, before: Any, now: Any) -> None:
    if before != now:
        raise SettingError(
            f"the run was begun with {name} {shown(before)}, not {shown(now)}: to change it, "
            "begin a new run with --start-from"
        )
