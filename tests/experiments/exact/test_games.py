"""Exact values, equilibria and exploitability."""

import json
import math
import random
from collections import Counter
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest

from pandaspin_agents import CheckpointError, Mixture, make
from pandaspin_agents.tabular import FILE_NAME, UNKNOWN, TabularPolicy
from pandaspin_env import BatchEnv, Edition, Game, SettingError
from pandaspin_env.envs.opponents import Lineup
from pandaspin_env.game.settings import check_game
from pandaspin_env.pandaspin_v0 import action_id, decode
from pandaspin_env.tree import trees
from pandaspin_env.tree.chance import Chance, Point
from pandaspin_env.tree.nodes import Node
from pandaspin_experiments.cli import main
from pandaspin_experiments.errors import AgentError
from pandaspin_experiments.exact import (
    POCKETS,
    ExactExploits,
    SmallGame,
    Solution,
    TooLargeError,
    asking,
    building,
    exploit_exactly,
    policies,
    solve,
)
from pandaspin_experiments.studies.suite import TASKS, evaluate
from support.designing import with_deck
from support.processes import run_python
from support.remembering import Historian, PlainHistorian
from support.small_games import TINY_GAMES, UniformMoves, settings_of, tiny

STORED = Path(__file__).parents[1] / "data" / "equilibrium-format-1.policy"
SWAP = tiny("monkey")
PREFERRED = [action_id(name) for name in ("activate", "offer", "take hidden", "fire-element")]
TWELVE = [f"{suit}-{value}" for suit in ("fire", "wood") for value in range(3, 9)]


@pytest.fixture(scope="module")
def game():
    return SmallGame(**SWAP)


@pytest.fixture(scope="module")
def equilibrium(game):
    return game.solve()


@pytest.mark.parametrize("line", TINY_GAMES, ids=lambda line: line["mandate"])
def test_the_answers_are_those_of_another_implementation(line):
    game = SmallGame(**settings_of(line))
    responses = game.exploitability(UniformMoves)
    assert responses == pytest.approx(line["best_responses_to_uniform_moves"], abs=1e-6)
    found = game.solve()
    assert abs(found.value - line["value"]) <= found.exploitability + 1e-9 <= 1e-4


def test_chance_card_by_card_is_a_shuffled_deck():
    """Every order of a deck, played by `Game`, against the tree. Swaps follow draws of two."""
    cards = ["fire-6", "fire-element", "earth-6", "earth-element", "wood-7", "wood-K"]
    settings = SWAP | {"edition": with_deck(cards), "suits": ["fire", "earth", "wood"]}

    def action(position, seat):
        seen = position.observe(seat, 16)
        legal = np.flatnonzero(seen["action_mask"])
        rare = legal[np.isin(legal, PREFERRED)]
        return int((rare if len(rare) else legal)[np.abs(seen["history"]).sum() % 2 - 1])

    def ending(position):
        return b"".join(position.observe(seat, 40)["history"].tobytes() for seat in (0, 1))

    shuffled, record = Counter(), Game(seed=0, **settings).record() | {"starter": 0}
    del record["edition_data"]
    for deck in permutations(cards):
        played = Game.from_record(
            record | {"rounds": [{"mandate": "monkey", "deck": deck}]}, settings["edition"]
        )
        played.advance()
        while played.to_move is not None:
            played.advance(action(played, played.to_move))
        shuffled[ending(played)] += 1 / math.factorial(len(cards))

    (root,), walked = Node.roots(check_game(**settings)), Counter()
    nodes, blind = [(root.next_round(*root.mandates()), 1.0)], 0
    while nodes:
        node, chance = nodes.pop()
        if node.winner is not None:
            walked[ending(node)] += chance
        elif node.to_move is not None:
            nodes.append((node.child(action(node, node.to_move)), chance))
        else:
            blind += Point(node.data).chance == Chance.BLIND
            nodes += [(node.child(card), chance * node.chances()[card]) for card in node.branches()]
    assert blind > 10
    assert walked == pytest.approx(shuffled)


def test_each_information_state_is_shown_as_no_other_is(game, equilibrium):
    assert len(set(equilibrium.agent().policy.keys)) == game.size.information_states


def test_the_walk_is_the_same_in_short_stretches(game, monkeypatch):
    monkeypatch.setattr(trees, "STEPS", 7)
    again = SmallGame(**SWAP)
    assert (again.size, again.exploitability("random")) == (
        game.size,
        game.exploitability("random"),
    )


def test_what_is_drawn_before_the_deal_is_averaged_over():
    settings = SWAP | {"mandate": ["goat", "rooster"], "panda": None}
    parts = [
        SmallGame(**SWAP | {"mandate": mandate, "panda": panda})
        for mandate in settings["mandate"]
        for panda in ("hungry", "spinning")
    ]
    whole, each = SmallGame(**settings, threads=2), [p.exploitability("random") for p in parts]
    assert (len(whole.trees), each[0] != each[2]) == (4, True)
    assert whole.exploitability("random") == pytest.approx(np.mean(each, axis=0))
    assert whole.solve().value == pytest.approx(np.mean([p.solve().value for p in parts]))


def test_the_equilibrium_as_an_agent_is_unexploitable(game, equilibrium):
    responses = game.exploitability(equilibrium.agent())
    assert responses.mean == pytest.approx(equilibrium.exploitability, abs=1e-6)
    assert responses.as_starter == pytest.approx(equilibrium.value, abs=1e-4)


def test_the_equilibrium_earns_its_value_in_the_environment():
    settings = tiny("ox")
    found = SmallGame(**settings).solve()
    lineup = Lineup([agent := found.agent(seed=0)], np.zeros((4000, 2), int))
    batch = BatchEnv(4000, seed=0, history=lineup.history, threads=1, **settings)
    step = batch.reset()
    starters = (step.seat + decode(step.observation)["starter"].argmax(axis=1)) % 2
    earned, playing = 0, np.ones(4000, bool)
    while playing.any():
        step = lineup.step(batch, lineup.act(step, playing), playing)
        earned += step.win_rewards[np.arange(4000), starters][playing].sum()
        playing &= ~step.terminated
    assert earned / 4000 == pytest.approx(found.value, abs=0.04)
    assert not agent.tallies


def test_memory_follows_each_seats_own_past_in_any_batches(game, monkeypatch):
    responses = game.exploitability(Historian)
    monkeypatch.setattr(policies, "BATCH", 3)
    monkeypatch.setattr(asking, "GROUP", 7)
    assert game.exploitability(Historian) == game.exploitability(PlainHistorian) == responses


def test_an_agent_with_no_history_is_asked_once_about_each_observation(game, monkeypatch):
    class Counting(UniformMoves):
        def probabilities(self, observation):
            self.tallies.update(map(bytes, observation["observation"]))
            return super().probabilities(observation)

    monkeypatch.setattr(asking, "GROUP", 100)
    plain, historian = Counting(), Counting()
    historian.history = 1
    assert game.exploitability(plain) == game.exploitability(historian)
    assert plain.tallies == Counter(set(historian.tallies)) != historian.tallies
    assert historian.tallies.total() == game.size.information_states


def test_a_mixture_draws_one_member_for_the_whole_round(game):
    tree, members = game.trees[0], [make(name, 0, game.edition) for name in ("greedy", "random")]
    nested = Mixture([members[0], Mixture(members)], weights=[0.4, 0.6])
    plans = [asking.plan_of(agent, tree, 0) for agent in (*members, nested)]
    assert plans[2] == pytest.approx(0.7 * plans[0] + 0.3 * plans[1])


def test_an_agent_without_history_gets_close(game):
    agent = game.best_without_history(60)
    assert agent.history == 0
    assert 0 <= game.exploitability(agent).mean < 0.01 < game.exploitability("greedy").mean
    assert not agent.tallies


def test_draws_stand_in_for_probabilities(game):
    assert game.exploitability(Historian, draws=2) == game.exploitability(Historian)
    once, often = (game.exploitability(make("random", 0), draws).mean for draws in (1, 30))
    assert once != often == pytest.approx(game.exploitability("random").mean, abs=0.03)


class Styled(Historian):
    def new_memory(self, count):
        return self.rng.integers(9, size=(count, 1))


def answering(answer):
    return type(
        "Odd", (UniformMoves,), {"probabilities": lambda _, seen: answer(seen["action_mask"])}
    )


@pytest.mark.parametrize(
    ("agent", "problem"),
    [
        ("search@2", "plays at random"),
        (Styled, "a different memory"),
        (answering(lambda mask: mask), "add up to 1"),
        (answering(lambda mask: np.full(mask.shape, 1 / mask.shape[1])), "0 for illegal"),
        (answering(lambda mask: mask * np.nan), "add up to 1"),
        (answering(lambda mask: mask[0]), "must return numbers of shape"),
    ],
)
def test_an_agent_with_no_true_probabilities_is_refused(game, agent, problem):
    with pytest.raises(SettingError, match=problem):
        game.exploitability(agent)


@pytest.mark.parametrize("settings", [{}, {"edition": with_deck(TWELVE, 4)}])
def test_a_large_game_is_refused_before_any_walk(settings, monkeypatch):
    monkeypatch.delattr(building, "Walk")
    with pytest.raises(TooLargeError, match=r"about [\d.]+e\+\d+ nodes"):
        SmallGame(**settings)


def test_the_limit_holds_where_the_estimate_is_too_low(game, monkeypatch):
    monkeypatch.setattr(building, "check_size", lambda *_: None)
    with pytest.raises(TooLargeError, match="over 5,000 nodes"):
        SmallGame(**SWAP, max_nodes=5000)


def test_the_estimate_is_near_the_size(game):
    guesses = trees.sample_nodes(game.trees[0].root, 20_000, np.random.default_rng(0))
    assert guesses.mean() == pytest.approx(game.size.nodes, rel=0.05)


def test_a_game_just_past_the_limit_is_refused_with_no_walk(game, monkeypatch):
    assert SmallGame(**SWAP, max_nodes=game.size.nodes).size == game.size
    monkeypatch.delattr(building, "Walk")
    with pytest.raises(TooLargeError, match="about"):
        SmallGame(**SWAP, max_nodes=int(game.size.nodes / 1.2))


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        (SWAP | {"episode": "game"}, "episode='round'"),
        (SWAP | {"reward": "points"}, "reward='win'"),
        (SWAP | {"max_cycles": 3}, "leave out max_cycles"),
        (SWAP | {"mandat": "ox"}, "did you mean 'mandate'"),
        ({"task": "pocket-smal-v0"}, "did you mean 'pocket-small-v0'"),
        ({"task": "pocket-small-v0", "panda": "hungry"}, "leave out panda"),
        (SWAP | {"tolerance": math.nan}, "tolerance must be"),
        (SWAP | {"iterations": 0}, "iterations must be"),
    ],
)
def test_bad_arguments_are_named_and_write_nothing(settings, problem, tmp_path):
    with pytest.raises(SettingError, match=problem):
        solve(**settings, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_an_agent_that_searches_is_named_with_the_way_to_measure_it():
    with pytest.raises(AgentError, match=r"agent 'search@2'.* --draws"):
        exploit_exactly("search@2", **SWAP)
    assert "not exact" in str(exploit_exactly("search@2", draws=1, **SWAP))


def test_stopping_short_is_not_silent():
    with pytest.warns(UserWarning, match="after 3 iterations the exploitability is still"):
        solve(**SWAP, iterations=3)


def test_the_commands_solve_a_game_and_exploit_its_solution(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("tiny.toml").write_text(SWAP["edition"].to_toml())
    flags = ["--edition", "tiny.toml", "--mandate", "monkey", "--panda", "hungry"]
    assert main(["solve", *flags, "--out", "solved"]) == 0
    value = json.loads(Path("solved/results.json").read_text())["value"]
    assert value == Solution.load("solved").value == pytest.approx(29 / 30, abs=1e-4)
    assert Edition.load("solved/edition.toml") == make("solved").edition == SWAP["edition"]
    assert main(["exploit", "best=solved", "greedy", "--exact", *flags, "--out", "exact"]) == 0
    found = ExactExploits.load("exact").exploitability
    assert (
        found["best"]
        < 1e-4
        < found["greedy"]
        == exploit_exactly("greedy", **SWAP).exploitability["greedy"]
    )
    assert "half of NashConv" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("solve", "too large for exact methods"),
        ("solve --task pocket-small-v0 --variant", "leave out --variant"),
        ("exploit greedy --exact --task small-v0", "unknown pocket task"),
        ("exploit greedy --exact --task pocket-small-v0 --samples 5", "leave out --samples"),
        ("exploit greedy --exact --task pocket-small-v0 --deals 1000", "leave out --deals"),
        ("exploit greedy --exact --episode game", "leave out --episode"),
        ("exploit greedy --exact --task pocket-small-v0 --temperature 1", "leave out temperature"),
        ("exploit greedy --draws 0", "--draws needs --exact"),
        ("exploit greedy --task four-player-v1 --players 2", "leave out --players"),
        ("exploit greedy --task two-player-v1 --episode round", "leave out --episode"),
        ("edition check a.toml --random 1", "are for 'edition new'"),
    ],
)
def test_a_commands_mistake_is_one_line(line, problem, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(line.split()) == 2
    assert problem in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_stored_policy_of_format_1_still_plays_its_game():
    agent = make(STORED)
    game = SmallGame(edition=agent.edition, mandate="monkey", panda="hungry")
    assert game.exploitability(agent).mean < 1e-4 < game.exploitability("random").mean


def test_the_walk_gives_the_same_with_the_compiler_off():
    """That also checks every index."""
    script = f"""
        from pandaspin_agents import make
        from pandaspin_experiments.exact import SmallGame

        agent = make({str(STORED)!r})
        game = SmallGame(edition=agent.edition, mandate="monkey", panda="hungry")
        print(game.exploitability(agent).mean, game.solve(0.01).value)
    """
    exploitability, value = map(float, run_python(script, NUMBA_DISABLE_JIT="1").split())
    game = SmallGame(edition=make(STORED).edition, mandate="monkey", panda="hungry")
    assert (exploitability, value) == pytest.approx((0, game.solve(0.01).value), abs=1e-4)


def test_a_damaged_policy_is_refused(equilibrium, tmp_path):
    whole, rng = equilibrium.agent().policy.to_bytes(), random.Random(0)
    spoilt = [b"", whole[:-1], whole.replace(b'format\\": 1', b'format\\": 9', 1)]
    for place in [*rng.sample(range(len(whole)), 30), *rng.sample(range(2000), 30)]:
        spoilt.append(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
    for content in spoilt:
        (tmp_path / FILE_NAME).write_bytes(content)
        with pytest.raises(CheckpointError, match="cannot read the policy"):
            TabularPolicy.load(tmp_path)


def test_a_policy_says_when_it_is_out_of_its_game(equilibrium, tmp_path):
    (tmp_path / FILE_NAME).write_bytes(equilibrium.agent().policy.to_bytes())
    with pytest.raises(SettingError, match="plays only the edition 'small'"):
        make(tmp_path, edition=Edition.house())
    agent, other = make(tmp_path, seed=0), Game(seed=0, **SWAP | {"mandate": "rat"})
    with pytest.warns(UserWarning, match="another game than it was solved for"):
        other.play(agent.choose(other))
    assert agent.tallies[UNKNOWN]


@pytest.mark.parametrize("name", POCKETS)
def test_a_pocket_task_is_in_the_suite_and_can_be_written(name, tmp_path):
    assert main(["edition", "new", str(tmp_path / "a.toml"), "--task", name]) == 0
    assert Edition.load(tmp_path / "a.toml") == TASKS[name].settings["edition"]
    other = TASKS[name].edition(Edition.random(1))
    assert (other.deck, other.name) == (TASKS[name].edition().deck, "random-1")


def test_the_pocket_tasks_are_those_that_were_measured():
    found = {
        name: (task.edition().fingerprint, len(task.mandate)) for name, task in POCKETS.items()
    }
    assert found == {
        "pocket-small-v0": ("dd85f3ef1d0b", 1),
        "pocket-medium-v0": ("c032a6aa00ab", 1),
        "pocket-large-v0": ("117343d258a6", 5),
        "pocket-three-v0": ("92cc73f2f254", 1),
    }
    results = json.loads((Path(__file__).parents[3] / "results" / "exact.json").read_text())
    measured, game = results["tasks"]["pocket-small-v0"], SmallGame("pocket-small-v0")
    assert game.size.information_states == measured["information_states"]
    greedy = measured["agents"]["greedy"]["exploitability"]
    assert game.exploitability("greedy").mean == pytest.approx(greedy)


def test_a_pocket_task_is_scored_with_its_deck():
    assert evaluate("heuristic", "pocket-small-v0")["heuristic"].mean == pytest.approx(
        0.5, abs=0.02
    )
