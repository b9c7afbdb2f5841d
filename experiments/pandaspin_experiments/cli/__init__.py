"""The `pandaspin` command. It imports a command only to run it, so that `--help` is instant."""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

COMMANDS = {
    "train": "train an agent",
    "tournament": "rate agents against each other, on duplicate deals",
    "exploit": "train a best response to an agent",
    "study": "compare the algorithms, or measure the mandates",
    "play": "play in the terminal",
    "serve": "play in a browser",
    "replay": "show a recorded game, as text or as a page",
    "bench": "measure speed, beside other environments",
    "edition": "write or check a file of cards",
}
INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):  # a user's names may not fit a pipe's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = argparse.ArgumentParser(
        prog="pandaspin",
        description="Train, rate and play agents for the card game Panda Spin.",
        epilog="Run 'pandaspin COMMAND --help' for a command's options.",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        commands.add_parser(name, help=purpose, add_help=False)
    command = parser.parse_args(argv[:1] or ["--help"]).command
    try:
        return _run(command, list(argv[1:]))
    except KeyboardInterrupt:
        print(f"\npandaspin {command}: interrupted", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1


def _run(command: str, argv: list[str]) -> int:
    """Run a command, reporting a user's mistake in a line, with no traceback."""
    from pandaspin_env import PandaSpinError
    from pandaspin_env.extras import MissingExtraError

    warnings.formatwarning = lambda message, *_, **__: f"pandaspin {command}: warning: {message}\n"
    try:
        return import_module(f"{__package__}.{command}").main(argv) or 0
    except BrokenPipeError:
        raise
    except (PandaSpinError, MissingExtraError, OSError) as error:
        print(f"pandaspin {command}: {error}", file=sys.stderr)
        return 2
