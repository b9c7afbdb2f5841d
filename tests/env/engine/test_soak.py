import json

import pytest

from support import soak


def test_a_soak_that_is_stopped_goes_on_from_its_last_part(tmp_path):
    out = tmp_path / "soak.json"
    for _ in range(2):
        soak.soak(soak.Soak(50, 50, part=50, out=out, workers=1, seconds=0))
    report = json.loads(out.read_text())
    assert report["done"] == {"round": 1, "game": 1}
    assert 50 <= report["totals"]["whole_games"] < 100
    assert 50 <= report["totals"]["one_round_games"] < 100
    with pytest.raises(SystemExit, match="the report of another run"):
        soak.soak(soak.Soak(part=60, out=out))
