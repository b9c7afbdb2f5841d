"""Nothing of the user's is deleted, or replaced by another kind of file."""

import os
import threading
from pathlib import Path

import pytest

from pandaspin_env import SettingError
from pandaspin_experiments import storage


def test_claiming_deletes_only_our_own_temporary_files(tmp_path):
    kept = [
        ".1.bak",
        ".2024.notes",
        ".git/.7.pack",
        ".other/.lock",
        f".other/{storage.UNFINISHED}1",
    ]
    for name in [*kept, f"{storage.UNFINISHED}2.pt"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("mine")
    with storage.claim(tmp_path, "plan.json"):
        files = {file for file in tmp_path.rglob("*") if file.is_file()}
    assert files - {tmp_path / ".lock"} == {tmp_path / name for name in kept}


@pytest.mark.parametrize("name", ["thesis.txt", ".lock"])
def test_a_folder_with_the_users_files_is_refused_untouched(tmp_path, name):
    (tmp_path / name).write_text("mine")
    for folder in (tmp_path, tmp_path / name):
        with (
            pytest.raises(SettingError, match="not an empty folder"),
            storage.claim(folder, "plan"),
        ):
            pass
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {name: "mine"}


def test_a_link_stays_a_link_and_a_file_keeps_its_permissions(tmp_path):
    file, link = tmp_path / "file", tmp_path / "link"
    file.touch(0o600)
    link.symlink_to(file)
    storage.write(link, "caf\udce9")
    assert link.is_symlink()
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("caf\\udce9", 0o600)


def test_a_pipe_is_written_to_and_stays_a_pipe(tmp_path):
    pipe, read = tmp_path / "pipe", []
    os.mkfifo(pipe)
    reader = threading.Thread(target=lambda: read.append(pipe.read_text()), daemon=True)
    reader.start()
    storage.write(pipe, "page" * 100_000)
    reader.join()
    assert read == ["page" * 100_000]
    assert pipe.is_fifo()


def test_a_folder_is_refused_as_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for path in (Path(), Path(".."), tmp_path):
        with pytest.raises(OSError, match="it is a folder"):
            storage.write(path, "page")
    assert not list(tmp_path.iterdir())
