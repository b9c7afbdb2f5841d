import pickle
import random
import re

import numpy as np
import pytest

from pandaspin_agents import ForfeitError, TextAgent
from pandaspin_agents.text import read_reply
from pandaspin_env import BatchEnv, Game, Move, PandaSpinError, SettingError, pandaspin_v0
from pandaspin_env.envs.opponents import Lineup
from pandaspin_experiments.tournaments import tournament
from support.stacking import dealt, edition_with

MOVES = [Move.parse(text) for text in ("pass", "single 7: fire-3", "set Qx2: fire-Q earth-Q")]


def listed(prompt):
    return re.findall(r"^\d+\. (.*)$", prompt, re.MULTILINE)


class Dice:
    """Replies at random, and keeps what it was asked and what it chose."""

    def __init__(self):
        self.rng, self.prompts, self.chosen = random.Random(0), [], []

    def __call__(self, prompt):
        number, move = self.rng.choice(list(enumerate(listed(prompt), 1)))
        self.prompts.append(prompt)
        self.chosen.append(move)
        return f"Let me think.\n{self.rng.choice([number, move])}"


def moves_with_a_choice(record):
    """With targets counted from the mover, as in an environment's prompts."""
    game = Game.from_record(record | {"rounds": [r | {"moves": []} for r in record["rounds"]]})
    for move in (Move.parse(move) for round_ in record["rounds"] for move in round_["moves"]):
        if len(game.legal_moves()) > 1:
            aimed = move.target is not None
            yield f"target {(move.target - game.to_move) % game.players}" if aimed else str(move)
        game.play(move)


@pytest.mark.parametrize(
    "settings",
    [
        {"players": 2, "mandate": "snake"},
        {"players": 3, "mandate": "monkey", "variant": True, "history": "all"},
        {"players": 4, "mandate": "tiger", "variant": True, "history": 3},
    ],
)
def test_it_is_asked_once_a_move_and_that_move_is_made(settings):
    dice, env = Dice(), pandaspin_v0.env(episode="round", **settings)
    agent, actions = TextAgent(dice, rules=False), 0
    env.reset(seed=1)
    for _ in env.agent_iter():
        observation, _, terminated, _, _ = env.last()
        env.step(None if terminated else agent.act(observation))
        actions += not terminated
    assert dice.chosen == list(moves_with_a_choice(env.unwrapped.game.record()))
    assert actions > len(dice.chosen)
    assert ("This round so far" in dice.prompts[-1]) == ("history" in settings)
    assert ("Earlier events" in dice.prompts[-1]) == (settings.get("history") == 3)
    assert not agent.tallies
    assert not agent._unfinished


def test_it_keeps_the_games_of_a_batch_apart():
    def last(prompt):
        return listed(prompt)[-1]

    edition = edition_with(hand_size=6)
    lineup = Lineup([TextAgent(last, edition=edition)], np.zeros((4, 2), int))
    batch = BatchEnv(4, players=2, edition=edition, history=lineup.history)
    step = batch.reset(seed=0)
    for _ in range(12):
        actions = lineup.act(step)
        # The last move listed is the one whose every action is the highest.
        assert actions.tolist() == [mask.nonzero()[0][-1] for mask in step.action_mask]
        step = lineup.step(batch, actions)


def test_a_move_that_was_never_made_gives_way_to_the_next_reply():
    game = dealt("fire-3 earth-3 wood-3", "fire-4 earth-4 wood-4")
    replies = iter(["single 3: fire-3", "single 3: wood-3"])
    agent = TextAgent(lambda prompt: next(replies), edition=game.edition)
    agent.act(game.observe(0))
    assert game.move_by(agent.act) == Move.parse("single 3: wood-3")


def test_in_a_game_it_reads_the_games_own_prompt():
    game, dice = Game(3, 2), Dice()
    assert game.to_move != 0
    assert str(TextAgent(dice).choose(game)) == dice.chosen[0]
    assert dice.prompts == [game.prompt(game.to_move, rules=True)]


def test_it_is_not_asked_for_a_forced_move():
    dice = Dice()
    assert TextAgent(dice).choose(dealt("fire-3", "fire-4")) == Move.parse("single 3: fire-3")
    assert not dice.prompts


def test_it_asks_again_with_the_reason_and_then_forfeits():
    game, prompts, replies = Game(2, 0), [], iter(["pass", "2", "banana", "0"])
    agent = TextAgent(lambda prompt: prompts.append(prompt) or next(replies))
    assert agent.choose(game) == game.legal_moves()[1]
    assert prompts[1].startswith(prompts[0])
    assert "'pass' is not one of the legal moves" in prompts[1]
    with pytest.raises(ForfeitError, match="numbered 1 to"):
        agent.act(game.observe(game.to_move))
    assert agent.tallies == {"illegal replies": 3}


@pytest.mark.parametrize(
    "reply",
    [
        2,
        " 2.\r\n\r\n",
        "Passing (1) is weak.\n\n**Answer: 2**",
        "I choose move 2.",
        "```\n2\n```",
        "<answer>2</answer>",
        r"$\boxed{2}$",
        "[2]",
        r"\[\boxed{2}\]",
        "So:\n\\[\n\\boxed{\\text{Answer: } 2}\n\\]",
        r"\(\mathbf{2}\).",
        r"$$\boxed{\text{single 7: fire-3}}$$",
        "**2**. **single** 7: fire-3",
        "<answer>\n2\n</answer>",
        "2) single 7: fire-3",
        "- `SINGLE 7: fire-3[7 fire]`",
        "My move is: single 7: fire-3.",
    ],
)
def test_a_reply_is_read_as_models_write_it(reply):
    assert read_reply(reply, MOVES) == MOVES[1]


@pytest.mark.parametrize(
    "reply",
    [
        *("", None, True, "0", "4", "-1", ".2", "1.2", "1 or 2", "9" * 5000, "I play 3"),
        *("single 3", "single 3: fire-3", "1. single 7: fire-3", "2\nNo, wait.", "do not pass"),
    ],
    ids=lambda reply: str(reply)[:20],
)
def test_an_unclear_or_illegal_reply_is_never_guessed_at(reply):
    with pytest.raises(PandaSpinError):
        read_reply(reply, MOVES)


@pytest.mark.parametrize(
    "reply",
    [
        *("[1][2]", "(1)(2)", "1*2", "1_2", "1[2]", "**1****2**", "1<sup>2</sup>", r"\frac{1}{2}"),
        *(r"\boxed{1}\boxed{2}", r"1\,2", "3\n<2>", "3\n<pass>", "3 <2>", "1" + " " * 999 + "2"),
        "single 7: fire-3[or pass]",
    ],
    ids=lambda reply: reply[:20],
)
def test_markup_never_joins_or_hides_what_a_reply_names(reply):
    with pytest.raises(PandaSpinError):
        read_reply(reply, MOVES * 5)


def test_bad_arguments_are_refused_and_the_agent_pickles():
    with pytest.raises(SettingError, match="function"):
        TextAgent("gpt")
    with pytest.raises(SettingError, match="retries"):
        TextAgent(str, retries=-1)
    assert pickle.loads(pickle.dumps(TextAgent(str, retries=3))).retries == 3


def test_a_tournament_counts_illegal_replies_and_forfeits():
    def corrected(prompt):
        assert "You were dealt" in prompt
        return "1" if "was refused" in prompt else "hm"

    edition = edition_with(hand_size=3)
    agents = {"mute": TextAgent(lambda prompt: ""), "slow": TextAgent(corrected)}
    results = tournament(agents, deals=2, episode="round", edition=edition, workers=1)
    assert results.tallies["mute"] == {"forfeits": 4, "illegal replies": 8}
    assert list(+results.tallies["slow"]) == ["illegal replies"]
