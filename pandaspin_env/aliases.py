"""Where released modules and names have moved to. Programs and pickles still find them here."""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# By package, `old: new`. A `module:name` is for a name that did not go with the rest of its module.
MOVED = {
    "pandaspin_env": {
        "aec": "envs.aec",
        "batch": "envs.batch",
        "drawing": "render.drawing",
        "drawing.cards": "render.drawing.cards",
        "drawing.icons": "render.drawing.icons",
        "drawing.panels": "render.drawing.panels",
        "drawing.seats": "render.drawing.seats",
        "drawing.svg": "render.drawing.svg",
        "drawing.table": "render.drawing.table",
        "edition_check": "formats.edition_check",
        "editions": "formats.editions",
        "files": "formats.files",
        "leniency": "formats.leniency",
        "moves": "formats.notation",
        "names": "formats.names",
        "narration": "render.narration",
        "narration:opening": "game.telling:opening",
        "narration:play_and_tell": "game.telling:play_and_tell",
        "openspiel": "envs.openspiel",
        "parallel": "envs.parallel",
        "phrases": "render.phrases",
        "reasons": "game.reasons",
        "record_files": "formats.record_files",
        "records": "game.records",
        "rendering": "render.modes",
        "sb3": "envs.sb3",
        "seated": "envs.single_seat_batch",
        "seated:SeatedBatch": "envs.single_seat_batch:SingleSeatBatch",
        "settings": "game.settings",
        "settings:SEEDS": "formats.arguments:SEEDS",
        "settings:as_seed": "formats.arguments:as_seed",
        "single_seat": "envs.single_seat",
        "spaces": "envs.spaces",
        "spelling": "game.spelling",
        "text": "render.views",
        "threads": "envs.threads",
        "vector": "envs.vector",
        "views": "render.views",
    },
    "pandaspin_agents": {
        "champion": "search.champion",
        "checkpoints": "neural.checkpoints",
        "critic": "neural.critic",
        "critic.seats": "compiled.features.seat_features",
        "critic.seats:Seat": "compiled.features.seat_features:SeatRow",
        "custom": "plain",
        "custom:load_class": "loading:load_class",
        "futures": "neural.rollouts",
        "futures:Futures": "neural.rollouts:Rollouts",
        "greedy": "scripted.greedy",
        "heuristic": "scripted.heuristic",
        "heuristic:SearchAgent": "search.heuristic_search:SearchAgent",
        "network": "neural.network",
        "random": "scripted.random",
        "trained": "neural.trained",
    },
    "pandaspin_experiments": {
        "commands": "cli",
        "commands.bench": "cli.bench",
        "commands.edition": "cli.edition",
        "commands.exploit": "cli.exploit",
        "commands.measuring": "cli.measuring",
        "commands.play": "cli.play",
        "commands.replay": "cli.replay",
        "commands.serve": "cli.serve",
        "commands.study": "cli.study",
        "commands.tournament": "cli.tournament",
        "commands.train": "cli.train",
        "entrants": "tournaments.entrants",
        "estimates": "reporting.estimates",
        "exploit": "studies.exploit",
        "learning": "studies.training_jobs",
        "matches": "tournaments.matches",
        "playing": "play",
        "playing.guard": "play.guard",
        "playing.lobby": "play.lobby",
        "playing.odds": "play.odds",
        "playing.prompts": "play.prompts",
        "playing.recorded": "play.recorded",
        "playing.replays": "play.replays",
        "playing.replays:Step": "play.replays:Frame",
        "playing.rules": "play.rules",
        "playing.server": "play.server",
        "playing.sitting": "play.session",
        "playing.sitting:Sitting": "play.session:Session",
        "playing.sitting:SittingOptions": "play.options:SessionOptions",
        "playing.terminal": "play.terminal",
        "playing.terminal_table": "play.terminal_table",
        "plots": "reporting.plots",
        "reports": "reporting.reports",
        "suite": "studies.suite",
        "training.choices": "training.networks.distributions",
        "training.choices:Choices": "training.networks.distributions:MaskedCategorical",
        "training.critics": "training.networks.critics",
        "training.critics:Plain": "training.networks.critics:PlainCritic",
        "training.critics:Seats": "training.networks.critics:SeatsCritic",
        "training.dmc": "training.algorithms.dmc",
        "training.encoding": "training.networks.encoding",
        "training.judges": "training.evaluation",
        "training.judges:Judges": "training.evaluation:Evaluator",
        "training.maskable_ppo": "training.algorithms.maskable_ppo",
        "training.models": "training.networks.models",
        "training.models:from_numpy": "training.networks.export:from_numpy",
        "training.models:layers_of": "training.networks.export:layers_of",
        "training.models:to_numpy": "training.networks.export:to_numpy",
        "training.muon": "training.networks.muon",
        "training.schedule": "training.annealing",
        "training.schedule:Schedule": "training.annealing:Annealing",
        "training.selfplay_ppo": "training.algorithms.selfplay_ppo",
        "workers": "jobs.workers",
    },
}


class OldPaths(MetaPathFinder, Loader):
    """Imports an old path as a stand-in that hands on each name."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        package, _, old = name.partition(".")
        return ModuleSpec(name, self, is_package=True) if old in MOVED.get(package, ()) else None

    def exec_module(self, module: ModuleType) -> None:
        package, _, old = module.__name__.partition(".")
        moved = MOVED[package]
        new = import_module(f"{package}.{moved[old]}")

        def look_up(name: str) -> Any:
            if f"{old}:{name}" in moved:
                home, new_name = moved[f"{old}:{name}"].split(":")
                return getattr(import_module(f"{package}.{home}"), new_name)
            if name == "__all__" and not hasattr(new, name):
                return [each for each in vars(new) if not each.startswith("_")]
            return getattr(new, name)

        vars(module).update(__getattr__=look_up, __dir__=lambda: dir(new), __doc__=new.__doc__)


def old_module(package: str, name: str) -> ModuleType:
    """A package's `__getattr__`: importing it made its modules its attributes."""
    if name not in MOVED[package]:
        raise AttributeError(f"module {package!r} has no attribute {name!r}")
    return import_module(f"{package}.{name}")


FINDER = OldPaths()
sys.meta_path.insert(0, FINDER)  # first, or a folder left with only __pycache__ would be found
