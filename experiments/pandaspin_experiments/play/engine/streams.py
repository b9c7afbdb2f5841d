"""Keeping standard input and output for the protocol alone."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import IO


@contextmanager
def private_streams() -> Iterator[tuple[IO[bytes], IO[str]]]:
    """The requests and the replies. All else that is printed goes to standard error.

    That holds for C libraries and child processes too, which also find their input empty. It is
    never undone, since a C library writes out its buffer only as the process ends.
    """
    requests: IO[bytes] = sys.stdin.buffer
    replies: IO[str] = sys.stdout
    if replies is sys.__stdout__:  # or else a Python program has called the command, with its own
        requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w", encoding="utf-8")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
    with redirect_stdout(sys.stderr):
        yield requests, replies
