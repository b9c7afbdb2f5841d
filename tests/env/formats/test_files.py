"""Files that a statistical guess at the encoding gets wrong."""

import codecs

import pytest

from pandaspin_env.formats.editions import HOUSE_FILE
from pandaspin_env.formats.files import read_text

HOUSE = HOUSE_FILE.read_text(encoding="utf-8")
TEXTS = {
    "two characters": "{}",
    "mostly accents": '{"a":"\xc0\xc9\xce\xd5\xdc \xdf"}\n',
    "mostly signs": '{"a":"\u20ac \xbd \xa9\xae\u2122"}\n',
    "a banner": "#~!@$%^&*()_+\n" * 40 + HOUSE.replace("house-1", "Zo\xeb\u2019s"),
    "a false declaration": "# coding: cp1252\n# Zo\xeb\n" + HOUSE,
    "an accent at the very end": '{"a": 1}\n' * 3000 + '{"\xe9": 1}',
}
ENCODINGS = [
    *((b"", name) for name in ("utf-8", "cp1252", "utf-16-le", "utf-16-be")),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
]


@pytest.mark.parametrize("text", TEXTS.values(), ids=list(TEXTS))
def test_a_file_gives_its_text_in_every_encoding_alone_or_joined(text, tmp_path):
    path = tmp_path / "file"
    for mark, encoding in ENCODINGS:
        for copies in (1, 2):
            path.write_bytes((mark + text.encode(encoding)) * copies)
            assert read_text(path, 10**6) == text * copies, (mark, encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le"])
def test_a_large_file_is_not_judged_by_its_beginning(encoding, tmp_path):
    text = '{"a": 1}\n' * 1_200_000 + '{"\xe9": 1}'  # the library reads lazily from 10 MB
    (tmp_path / "file").write_bytes(text.encode(encoding))
    same = read_text(tmp_path / "file", 10**8) == text  # too long for pytest to compare
    assert same
