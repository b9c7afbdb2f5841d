"""Each algorithm's options and defaults, for `--help`."""

import inspect
import textwrap
from itertools import starmap
from typing import Any

from pandaspin_env.extras import MissingExtraError

from .algorithm import ALGORITHMS, Algorithm
from .filling import PLAIN, SPECIFIC

CASES = {"small_game": "On a small game: ", "large_table": "In self-play with four seats or more: "}


def algorithms_help(algo: str) -> str:
    """About the built-in algorithms, and about `algo` if it is a user's."""
    try:
        entries = [_entry(name) for name in dict.fromkeys([*ALGORITHMS, algo])]
    except MissingExtraError as error:
        return f"The algorithms cannot be listed: {error}"
    return "\n\n".join(["The algorithms, with their own options and their defaults:", *entries])


def _entry(name: str) -> str:
    algorithm = Algorithm.named(name)
    own = ", ".join(str(each.replace(annotation=each.empty)) for each in algorithm.options.values())
    declared = SPECIFIC if algorithm.defaults is None else algorithm.defaults
    values = {key: value for key, value in PLAIN.items() if key not in SPECIFIC} | dict(declared)
    values = {k: v for k, v in values.items() if k != "last_entropy" or "entropy" in values}
    cases = [(words, values.pop(key)) for key, words in CASES.items() if key in values]
    lines = (
        words + " ".join(starmap(_flag, each.items())) for words, each in [("", values), *cases]
    )
    flags = "\n".join(textwrap.fill(line, 92, break_on_hyphens=False) for line in lines)
    about = (inspect.getdoc(algorithm.train) or "").replace("\n\nArgs:", "")
    details = f"{about}\n{flags.replace('=', ' ')}".strip()
    return f"--algo {f'{name}({own})' if own else name}\n{textwrap.indent(details, '    ')}"


def _flag(name: str, value: Any) -> str:
    """With `=` for a space, so that a line is never broken inside it."""
    flag = name.replace("_", "-")
    if isinstance(value, bool):
        return f"--{'no-' * (not value)}{flag}"
    return "=".join([f"--{flag}", *map(str, value if isinstance(value, tuple) else [value])])
