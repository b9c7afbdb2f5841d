"""Each library of the base install, used once as the product uses it.

`make test-lowest` and `make test-newest` run this with no extra installed, so import none here.
"""

import json
from importlib.resources import files

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, parallel_api_test

from pandaspin_agents import make
from pandaspin_env import Edition, Game, pandaspin_v0
from pandaspin_experiments.cli import main
from support.recorded import check_conformance, conformance_records

GYM = "pandaspin_env:PandaSpin-v0"


def test_numba_compiles_the_rules():
    for record in conformance_records()[::40]:
        check_conformance(record)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_pettingzoo_and_gymnasium_accept_the_environments():
    api_test(pandaspin_v0.env(episode="round"), num_cycles=20)
    parallel_api_test(pandaspin_v0.parallel_env(episode="round"), num_cycles=20)
    check_env(gymnasium.make(GYM, on_illegal="lose").unwrapped, skip_render_check=True)
    for mode in ("vector_entry_point", "sync"):
        games = gymnasium.make_vec(GYM, 2, vectorization_mode=mode, episode="round")
        seen, _ = games.reset(seed=0)
        for _ in range(60):
            seen, *_ = games.step(seen["action_mask"].argmax(axis=1))
        assert seen in games.observation_space


def test_resvg_and_pillow_draw_the_table():
    env = pandaspin_v0.env(render_mode="rgb_array")
    env.reset(seed=0)
    assert env.render().std() > 10


def test_charset_normalizer_reads_an_edition(tmp_path):
    house = files("pandaspin_env.formats").joinpath("house.toml").read_text(encoding="utf-8")
    text = house.replace(f'"{Edition.house().name}"', '"édition"')
    for encoding in ("cp1252", "utf-16"):
        (tmp_path / "cards.toml").write_text(text, encoding, "replace")
        assert Edition.load(tmp_path / "cards.toml").name == "édition"


def test_safetensors_and_threadpoolctl_serve_the_champion():
    game = Game(2, seed=0)
    assert make("champion@4", 0).choose(game) in game.legal_moves()


def test_a_tournament_uses_the_rest(tmp_path, capsys):
    options = "--deals 6 --deals-per-job 3 --workers 2 --out"
    assert main(["tournament", "random", "greedy", "ppo", *options.split(), str(tmp_path)]) == 0
    standings = json.loads((tmp_path / "results.json").read_text())["tables"]["standings"]
    assert [row["agent"] for row in standings][::2] == ["ppo", "random"]
    assert next(tmp_path.glob("*.png")).read_bytes().startswith(b"\x89PNG")
    assert "greedy" in capsys.readouterr().out
