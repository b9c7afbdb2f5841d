"""The files that a release wrote still open, and play the same. Never rewrite them."""

import gymnasium
import pytest
from sb3_contrib import MaskablePPO

from pandaspin_agents import make
from pandaspin_env import Edition, Game, load_records
from pandaspin_env.envs.sb3 import PandaSpinVecEnv
from pandaspin_experiments.tournaments import Tournament
from support import released
from support.playthrough import FOLDER, PLAYTHROUGHS, playthrough
from support.recorded import DATA

FILES = released.DATA / released.LAST / "files"
EXPECTED = released.stored(FILES, "expected.json")


@pytest.mark.parametrize("name", PLAYTHROUGHS)
def test_version_0_has_not_changed(name):
    kept = (FOLDER / f"{name}.txt").read_text()
    assert playthrough(PLAYTHROUGHS[name]).splitlines() == kept.splitlines()


def test_the_house_edition_has_not_changed():
    assert Edition.house().name == "house-1"
    assert Edition.house().fingerprint == "8c12d0b672d7"


def test_an_edition_of_format_1_opens():
    edition = Edition.load(DATA / "edition-format-1.toml")
    assert (edition.name, edition.fingerprint) == ("short", "156bb8a00a10")
    assert edition.blue_side("metal-3") == "A water bamboo"


def test_records_of_format_1_replay():
    house, custom = map(Game.from_record, load_records(DATA / "records-format-1.jsonl"))
    assert (house.scores, house.winner) == ([16, 10], 0)
    assert (custom.scores, custom.winner) == ([5, 5, 1], 0)
    assert custom.edition == Edition.load(DATA / "edition-format-1.toml")


def test_an_edition_of_format_2_and_its_record_open():
    edition = Edition.load(FILES / "edition.toml")
    assert released.play_on("edition", edition) == EXPECTED["edition"]
    (record,) = load_records(FILES / "record.json")
    game = Game.from_record(record, seed=0)
    assert (game.edition, released.play_on("game", game)) == (edition, EXPECTED["game"])


@pytest.mark.parametrize(("name", "kind"), [("seats", "policy"), ("dmc", "action-values")])
def test_a_checkpoint_of_format_2_plays_as_it_did(name, kind):
    agent = make(FILES / f"{name}.safetensors")
    assert (agent.kind, released.play_agent(agent)) == (kind, EXPECTED[name])


def test_a_tournaments_results_open():
    assert released.play_on("result", Tournament.load(FILES)) == EXPECTED["result"]


@pytest.mark.parametrize("batched", [True, False])
def test_a_stable_baselines3_model_plays_and_trains_on(batched):
    assert released.play_agent(make(f"sb3:{FILES / 'model.zip'}")) == EXPECTED["sb3"]
    env = PandaSpinVecEnv(2, 2) if batched else gymnasium.make("pandaspin_env:PandaSpin-v0")
    model = MaskablePPO.load(FILES / "model.zip", env=env)
    assert released.play_agent(make(model)) == EXPECTED["sb3"]
    assert model.learn(64, reset_num_timesteps=False).num_timesteps == 128
