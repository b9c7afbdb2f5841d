"""Saying which extra a feature needs."""

from importlib.util import find_spec


class MissingExtraError(ImportError):
    """An optional library is not installed. The message has the line that installs it."""


def require(extra: str, *modules: str) -> None:
    """Raise unless the modules, which the extra installs, can be imported."""
    for module in modules:
        if find_spec(module) is None:
            raise MissingExtraError(
                f"this needs {module}, from the {extra!r} extra. "
                f'In a clone of pandaspin, run: pip install ".[{extra}]"'
            )
