"""Opening the pickles of earlier releases, which name classes by where they were then."""

import pickle
import sys
import threading
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

from .errors import PandaSpinError
from .typing import FilePath

# The first release's modules, and where their classes are now.
_MOVED = {
    "pandaspin_env.aec": "envs.aec",
    "pandaspin_env.batch": "envs.batch",
    "pandaspin_env.editions": "formats.editions",
    "pandaspin_env.moves": "formats.notation",
    "pandaspin_env.openspiel": "envs.openspiel",
    "pandaspin_env.parallel": "envs.parallel",
    "pandaspin_env.records": "game.records",
    "pandaspin_env.rendering": "render.modes",
    "pandaspin_env.sb3": "envs.sb3",
    "pandaspin_env.seated": "envs.single_seat_batch",
    "pandaspin_env.settings": "game.settings",
    "pandaspin_env.single_seat": "envs.single_seat",
    "pandaspin_env.spaces": "envs.spaces",
    "pandaspin_env.vector": "envs.vector",
    "pandaspin_env.views": "render.views",
    "pandaspin_agents.champion": "search.champion",
    "pandaspin_agents.checkpoints": "neural.checkpoints",
    "pandaspin_agents.critic": "neural.critic",
    "pandaspin_agents.custom": "adapters.plain",
    "pandaspin_agents.greedy": "scripted.greedy",
    "pandaspin_agents.heuristic": "scripted.heuristic",
    "pandaspin_agents.network": "neural.network",
    "pandaspin_agents.random": "scripted.random",
    "pandaspin_agents.trained": "neural.trained",
    "pandaspin_experiments.estimates": "reporting.estimates",
    "pandaspin_experiments.exploit": "studies.exploit",
    "pandaspin_experiments.matches": "tournaments.matches",
    "pandaspin_experiments.suite": "studies.suite",
}
# The classes that did not go with their module, or not by their name.
_EXCEPTIONS = {
    "SearchAgent": "search.heuristic_search:SearchAgent",
    "SeatedBatch": "envs.single_seat_batch:SingleSeatBatch",
}
_LOADING = threading.Lock()


class _OldModule(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        place = _EXCEPTIONS.get(name, f"{_MOVED[self.__name__]}:{name}")
        return resolve_name(f"{self.__name__.partition('.')[0]}.{place}")


def load_pickle(path: FilePath) -> Any:
    """Read a game, an environment, an agent or a result that any release pickled.

    Like `pickle.load`, this can run code. Use it only for files that you trust.

    Args:
        path: The file that `pickle.dump` wrote.

    Raises:
        PandaSpinError: The file is not a whole pickle.
    """
    data = Path(path).read_bytes()
    with _LOADING:
        # Not a subclass of Unpickler: OpenSpiel's states hold a second pickle, which it opens.
        sys.modules.update({name: _OldModule(name) for name in _MOVED})
        try:
            return pickle.loads(data)
        except (pickle.UnpicklingError, EOFError) as error:
            raise PandaSpinError(f"{path} is not a whole pickle: {error}") from None
        finally:
            for name in _MOVED:
                del sys.modules[name]


def stored_as(module: str, *classes: Any) -> None:
    """Let plain `pickle` find these in the module where the last release had them."""
    sys.modules[module] = ModuleType(module)
    vars(sys.modules[module]).update({each.__name__: each for each in classes})
