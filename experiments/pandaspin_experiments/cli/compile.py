"""`pandaspin compile`."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..compiling import compile_all
from ..options import parse


@dataclass(frozen=True)
class CompileOptions:
    """Compile everything now, on all cores, so that no later command or program waits for it.
    NUMBA_CACHE_DIR chooses where the machine code is kept."""


def main(argv: Sequence[str]) -> None:
    parse(CompileOptions, "compile", argv)
    compile_all()
