"""What each release pickled in mid-game still opens, and plays on as it did then."""

import gzip
import pickle
import subprocess
import sys
from importlib import import_module

import pytest

from pandaspin_env import PandaSpinError, load_pickle, pickles
from support.released import DATA, FIRST, LAST, play_on, stored


def cases(release):
    expected = stored(release, "pickles", "expected.json")
    return [pytest.param(release, *case, id=f"{release}-{case[0]}") for case in expected.items()]


def unzipped(release, name):
    return gzip.decompress((DATA / release / "pickles" / f"{name}.pickle.gz").read_bytes())


@pytest.mark.parametrize(("release", "name", "expected"), cases(FIRST) + cases(LAST))
def test_a_released_pickle_plays_on_as_it_did(release, name, expected, tmp_path):
    (tmp_path / name).write_bytes(unzipped(release, name))
    assert play_on(name, load_pickle(tmp_path / name)) == expected


def test_the_last_releases_need_only_plain_pickle_and_no_import():
    names = sorted(stored(LAST, "pickles", "expected.json"), key=lambda name: name != "agent-class")
    program = "import pickle, sys; list(map(pickle.loads, pickle.load(sys.stdin.buffer)))"
    data = pickle.dumps([unzipped(LAST, name) for name in names])
    subprocess.run([sys.executable, "-c", program], input=data, cwd=DATA.parents[1], check=True)


def test_each_old_module_leads_somewhere_and_is_gone_after_loading(tmp_path):
    for old, new in pickles._MOVED.items():
        import_module(f"{old.partition('.')[0]}.{new}")
    (tmp_path / "cut").write_bytes(unzipped(FIRST, "game")[:-20])
    with pytest.raises(PandaSpinError, match="cut is not a whole pickle"):
        load_pickle(tmp_path / "cut")
    assert not sys.modules.keys() & pickles._MOVED
