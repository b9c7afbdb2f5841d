"""The ways that people, Windows and editors save a text file."""

import codecs
import gzip

import pytest

SAVED = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16 with CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 big-endian": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "UTF-16 with no mark": lambda text: text.encode("utf-16-le"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "Ctrl-Z": lambda text: text.encode() + b"\x1a",
    "blank lines and indents": lambda text: ("\n" + text.replace("\n", " \n\n\t")).encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzip of UTF-16": lambda text: gzip.compress(text.encode("utf-16")),
}

each_way_of_saving = pytest.mark.parametrize("save", SAVED.values(), ids=list(SAVED))
