"""Training, tournaments, studies and play. Importing this package loads nothing heavy."""

import sys
from importlib.machinery import ModuleSpec
from typing import Any


class _OldPaths:
    """Asks the table of aliases only when a module is not found, as importing it loads numba."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if not name.startswith(f"{__name__}."):
            return None
        from pandaspin_env.aliases import FINDER

        return FINDER.find_spec(name)


sys.meta_path.append(_OldPaths())
