import json

import pytest
import soak


def test_a_soak_that_is_stopped_goes_on_from_its_last_part(tmp_path, monkeypatch):
    out = tmp_path / "soak.json"
    monkeypatch.setattr(soak, "cores", lambda: 1)
    for _ in range(2):
        soak.soak(soak.Soak(games=10_000, out=out, seconds=0))
    report = json.loads(out.read_text())
    parts = [soak.play_part(10_000 // soak.WHOLE_PARTS, number)[0] for number in range(2)]
    assert report["totals"] == {key: parts[0][key] + parts[1][key] for key in parts[0]}
    assert report["totals"]["whole_games"] >= 100
    with pytest.raises(SystemExit, match="the report of another run"):
        soak.soak(soak.Soak(games=20_000, out=out))
