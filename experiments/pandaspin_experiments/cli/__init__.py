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
    "solve": "solve a small game exactly",
    "compare": "put your trained agents beside the baselines",
    "tune": "search for an algorithm's settings on a task",
    "study": "train and score the algorithms, or measure the mandates",
    "play": "play in the terminal",
    "serve": "play in a browser",
    "replay": "show a recorded game, as text or as a page",
    "engine": "play through JSON lines, for other programs",
    "bench": "measure speed, beside other environments",
    "compile": "compile everything now, so that nothing waits later",
    "edition": "write or check a file of cards",
}
INTERRUPTED = 130
TRACEBACK = "PANDASPIN_TRACEBACK"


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
    warnings.formatwarning = lambda message, *_, **__: f"pandaspin {command}: warning: {message}\n"
    try:
        return import_module(f"{__package__}.{command}").main(argv) or 0
    except BrokenPipeError:
        raise
    except Exception as error:
        if os.environ.get(TRACEBACK) or (message := _mistake(error)) is None:
            raise
        message = message.encode(errors="backslashreplace").decode()
        print(f"pandaspin {command}: {message}", file=sys.stderr)
        return 2


def _mistake(error: Exception) -> str | None:
    """What to tell the user, or None if the fault is this program's."""
    from pandaspin_env import PandaSpinError
    from pandaspin_env.extras import MissingExtraError

    from ..errors import raised_by_agent, what_it_did

    if isinstance(error, PandaSpinError | MissingExtraError):
        return str(error)
    if isinstance(error, MemoryError):
        detail = f" ({error})" if str(error) else ""
        return f"there is not enough memory{detail}: ask for fewer games, deals or workers"
    if raised_by_agent(error):
        return f"an agent {what_it_did(error)}. Set {TRACEBACK}=1 to see the traceback"
    if isinstance(error, UnicodeError):
        return f"a name or a text is not valid UTF-8, so rename or save it again: {error}"
    return str(error) if isinstance(error, OSError) else None
