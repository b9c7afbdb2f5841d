"""What holds for every member of `Ability`, so that a new one cannot be left half done."""

import math
from dataclasses import replace
from functools import cache

import pytest

from pandaspin_agents import make
from pandaspin_agents.compiled.heuristic.abilities import ability_utility
from pandaspin_env import IllegalMoveError, Move
from pandaspin_env.formats.names import ABILITY_NAMES
from pandaspin_env.game.telling import opening, play_and_tell
from pandaspin_env.render.abilities import ABILITY_WORDS
from pandaspin_env.render.questions import answer_words, question_words
from pandaspin_env.render.rules import brief_rules
from support.activating import OFFERING, critic_features, facing_a_run
from support.processes import run_python

each_ability = pytest.mark.parametrize("ability", ABILITY_NAMES)


@cache
def used(ability):
    """The game before each move of seat 1's turn, then after it; and all that was told."""
    games, told, moves = [facing_a_run(ability)], [], list(OFFERING)
    while moves or games[-1].view().question != "turn":
        game = games[-1].copy()
        move = Move.parse(moves.pop(0)) if moves else game.legal_moves()[0]
        told += play_and_tell(game, move, 0).sentences
        games.append(game)
    return games, told


def effect(ability):
    """The bets that a herald allows, and the table after the ability."""
    games, _ = used(ability)
    return frozenset(games[0].legal_moves()), replace(games[-1].view(), ability=None)


def test_the_table_of_words_has_each_ability_and_no_other():
    assert sorted(ABILITY_WORDS) == sorted(ABILITY_NAMES)
    assert len({words.rule for words in ABILITY_WORDS.values()}) == len(ABILITY_NAMES)


@each_ability
def test_its_rule_is_given_wherever_the_mandate_is(ability):
    (game, asked, *_), _ = used(ability)
    rule = ABILITY_WORDS[ability].rule
    assert f"Goat: White 7s are heralds. {rule}" in brief_rules(game.edition)["The mandate"]
    assert rule in opening(game.view())
    assert rule in str(game)
    assert rule in question_words(asked.view(1), asked.legal_moves())


@each_ability
def test_its_words_fit_what_the_engine_asks_allows_and_scores(ability):
    games, told = used(ability)
    words, asking = ABILITY_WORDS[ability], games[len(OFFERING) : -1]
    assert [game.view().question for game in asking] == list(words.questions)
    assert bool(words.activated) != bool(words.questions)
    for game in asking:
        view, legal = game.view(1), game.legal_moves()
        assert question_words(view, legal).count("?") == 1
        answers = [answer_words(move, view, game.edition) for move in legal]
        assert len(set(answers)) == len(legal)
    assert bool(words.allows) == (effect(ability)[0] != effect("graze")[0])
    assert [rule.lower() for rule in games[-1].view().trick_rules] == [
        f"{words.lasting}." for _ in filter(None, [words.lasting])
    ]
    assert games[-1].scores[1] - games[0].scores[1] == words.points
    assert "bamboo." not in " ".join(told)


def test_each_ability_does_something_that_no_other_does():
    nothing = effect("graze")[0], effect("match")[1]
    assert len({nothing, *map(effect, ABILITY_NAMES)}) == 1 + len(ABILITY_NAMES)


def test_each_ability_is_told_in_words_of_its_own():
    assert len({tuple(used(ability)[1]) for ability in ABILITY_NAMES}) == len(ABILITY_NAMES)


@each_ability
def test_a_refusal_names_the_further_bets_that_it_allows(ability):
    with pytest.raises(IllegalMoveError, match="does not beat") as refusal:
        facing_a_run(ability).play("single K: earth-K")
    allows = ABILITY_WORDS[ability].allows
    assert (f"you may also {allows}" in str(refusal.value)) == bool(allows)


@each_ability
def test_the_heuristic_rates_it_and_answers_its_questions(ability):
    games, _ = used(ability)
    state = games[1]._state
    assert math.isfinite(ability_utility(state, state.standing, 4))
    heuristic = make("heuristic", 0, games[0].edition)
    for game in games[:-1]:
        assert heuristic.choose(game) in game.legal_moves()


def test_the_critic_tells_each_ability_from_the_others():
    assert len({critic_features(facing_a_run(name)) for name in ABILITY_NAMES}) == len(
        ABILITY_NAMES
    )


def test_a_member_with_no_handler_fails_loudly():
    script = """
        import sys
        from importlib.machinery import PathFinder, SourceFileLoader

        class WithNewAbility(SourceFileLoader):
            @classmethod
            def find_spec(cls, name, path, target=None):
                if name == "pandaspin_env.engine.rules.cards":
                    spec = PathFinder.find_spec(name, path)
                    spec.loader = cls(name, spec.origin)
                    return spec

            def get_code(self, name):  # past the bytecode cache
                head = "class Ability(IntEnum):\\n"
                start, rest = self.get_source(name).split(head)
                members, end = rest.split("\\n\\n\\n", 1)
                members += f"\\n    NAP = {members.count(' = ')}\\n"
                return compile(start + head + members + end, self.path, "exec")

        sys.meta_path.insert(0, WithNewAbility)

        import pytest
        from pandaspin_agents import make
        from pandaspin_env.formats.names import ABILITY_NAMES
        from pandaspin_env.game.telling import opening
        from pandaspin_env.render.questions import question_words
        from pandaspin_env.render.rules import brief_rules
        from support.activating import OFFERING, critic_features, facing_a_run

        print(len({critic_features(facing_a_run(name)) for name in ABILITY_NAMES}))
        game = facing_a_run("nap")
        game.play(OFFERING[0])
        for use in (
            lambda: str(game),
            lambda: opening(game.view()),
            lambda: brief_rules(game.edition),
            lambda: question_words(game.view(1), game.legal_moves()),
        ):
            pytest.raises(NotImplementedError, use).match("'nap' has no entry")
        pytest.raises(KeyError, game.svg).match("nap")
        with pytest.raises(NotImplementedError, match="no utility"):
            make("heuristic", 0, game.edition).choose(game)
        game.play(OFFERING[1])
        pytest.raises(NotImplementedError, game.play, OFFERING[2]).match("no rule")
    """
    assert int(run_python(script, NUMBA_DISABLE_JIT="1")) == len(ABILITY_NAMES) + 1
