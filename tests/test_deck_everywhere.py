"""An edition with a deck works in every adapter, agent, trainer, record and picture."""

import json
import pickle
from xml.etree import ElementTree

import gymnasium
import numpy as np
import pyspiel
import pytest
from pettingzoo.test import api_test, parallel_api_test

from pandaspin_agents import make
from pandaspin_agents.registry import BUILT_IN, SEARCHERS
from pandaspin_env import BatchEnv, Edition, Game, RecordError, SettingError, pandaspin_v0
from pandaspin_env.envs.openspiel import PandaSpinGame
from pandaspin_env.envs.sb3 import PandaSpinVecEnv
from pandaspin_env.formats.names import CARD_IDS, CARD_NAMES
from pandaspin_experiments.cli import main
from pandaspin_experiments.tournaments import tournament
from pandaspin_experiments.training import train
from support.designing import with_deck
from support.invariants import check_random_play
from support.training import blank_curve, every_algo, tiny  # noqa: F401

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # of ppo's edition, and PettingZoo's

CARDS = ["wood-6", "wood-8", "wood-J", "wood-element", "water-4", "water-6", "water-8", "water-J"]
SMALL = with_deck(CARDS, target_score=5)
SETTINGS = {"players": 3, "edition": SMALL, "mandate": ("monkey", "horse", "rabbit", "pig")}
DECKS = {
    "two suits": SMALL,
    "two cards": with_deck(["fire-3", "fire-4"], 1, target_score=2),  # often with no decision
    "all dealt": with_deck(CARDS, 4),
    "only elements": with_deck([card for card in CARD_NAMES if "element" in card]),
    "no elements": with_deck([card for card in CARD_NAMES if "element" not in card], 12),
}
every_deck = pytest.mark.parametrize("edition", DECKS.values(), ids=list(DECKS))


@pytest.fixture
def file(tmp_path):
    (tmp_path / "small.toml").write_text(SMALL.to_toml())
    return str(tmp_path / "small.toml")


def played(game, agent):
    while game.to_move is not None:
        game.play(agent.choose(game))
    return game


@every_deck
def test_every_invariant_holds(edition):
    settings = {"players": 2, "edition": edition, "variant": True, "max_cycles": 40}
    assert sum(check_random_play(settings, seed).total() for seed in range(3))


@every_deck
def test_a_batch_deals_only_the_deck_in_the_same_spaces(edition):
    batch = BatchEnv(32, players=2, seed=0, edition=edition, history=4, threads=1)
    step, held = batch.reset(), set()
    assert batch.single_observation_space == BatchEnv(1, history=4).single_observation_space
    for _ in range(40):
        assert step.action_mask.sum(axis=1).min() > 1
        held |= set(pandaspin_v0.decode(step.observation)["hand_white"].nonzero()[1].tolist())
        step = batch.play(batch.moves().counts - 1)
    assert set() < held <= {CARD_IDS[card] for card in edition.deck}


@every_deck
def test_a_record_carries_the_deck(edition):
    game = played(Game(2, 0, edition=edition, episode="round"), make("random", 0))
    record = json.loads(json.dumps(game.record()))
    assert sorted(record["rounds"][0]["deck"]) == sorted(edition.deck)
    assert Game.from_record(record).record() == pickle.loads(pickle.dumps(game)).record() == record
    record["rounds"][0]["deck"].pop()
    with pytest.raises(RecordError, match="the deck lacks"):
        Game.from_record(record)


@every_deck
def test_the_one_seat_environment_always_begins_at_a_decision(edition):
    env = gymnasium.make("PandaSpin-v0", players=2, edition=edition, episode="round")
    for seed in range(8):
        assert env.reset(seed=seed)[0]["action_mask"].sum() > 1


def test_too_many_players_or_other_suits_are_refused():
    with pytest.raises(SettingError, match="8 cards are too few to deal 2 to each of 5 players"):
        Game(5, edition=SMALL)
    with pytest.raises(SettingError, match="has the suits wood, water"):
        Game(2, edition=SMALL, suits=["fire", "wood", "water"])


def test_pettingzoo():
    api_test(pandaspin_v0.env(**SETTINGS), num_cycles=30)
    parallel_api_test(pandaspin_v0.parallel_env(**SETTINGS), num_cycles=30)


def test_the_vector_environments():
    vector = gymnasium.make_vec("PandaSpin-v0", 4, **SETTINGS)
    sb3, ends = PandaSpinVecEnv(4, **SETTINGS), np.zeros(2)
    sb3.seed(0), sb3.reset()
    seen, _ = vector.reset(seed=0)
    for _ in range(60):
        seen, _, ended, *_ = vector.step(seen["action_mask"].argmax(axis=1))
        ends += ended.sum(), sb3.step(sb3.action_masks().argmax(axis=1))[2].sum()
    assert ends.all()


@pytest.mark.parametrize("chance", ["seed", "cards"])
def test_openspiel(file, chance):
    game = PandaSpinGame({"edition": file, "chance": chance, "history": 2, "mandate": "monkey"})
    pyspiel.random_sim_test(game, num_sims=1, serialize=False, verbose=False)


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_agent_plays(name):
    agent = make(f"{name}@2" if name in SEARCHERS else name, 0, SMALL)
    assert played(Game(seed=0, **SETTINGS), agent).winner is not None


def test_a_tournament_ranks_agents():
    standings = tournament(
        ["heuristic", "random"], 60, workers=1, players=2, edition=SMALL
    ).standings
    assert standings["heuristic"]["win_rate"].mean > 0.5


@every_algo
def test_every_trainer_learns_the_edition(algo, file, tmp_path):
    train(tiny(tmp_path / "run", algo=algo, edition=file))
    assert make(tmp_path / "run", edition=SMALL).checkpoint.fingerprint == SMALL.fingerprint


def test_the_pictures_and_the_words_show_only_the_deck(file, tmp_path, capsys):
    game = Game(seed=0, **SETTINGS)
    assert ElementTree.fromstring(game.svg(0)).tag.endswith("svg")
    words = str(game) + game.prompt(game.to_move).replace("fire-3", "")  # its example of a card
    assert set() < {card for card in CARD_NAMES if card in words} <= set(CARDS)
    record = played(game, make("greedy")).record()
    (tmp_path / "game.json").write_text(json.dumps(record))
    assert main(["replay", str(tmp_path / "game.json"), "--html", str(tmp_path / "a.html")]) == 0
    assert main(["edition", "check", file]) == 0
    assert f"only 8 cards: {' '.join(CARDS)}" in capsys.readouterr().out
    assert Edition.load(file) == SMALL
