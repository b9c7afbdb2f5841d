"""One checker: it plays at random through `BatchEnv`, the AEC environment and `Game` at once."""

import random
from collections import Counter
from contextlib import suppress
from itertools import product

import numpy as np

from pandaspin_env import BatchEnv, Game, pandaspin_v0
from pandaspin_env.engine.jit.primitives import bits
from pandaspin_env.engine.rules.cards import ANIMAL_NAMES, OF_SUIT
from pandaspin_env.formats.names import CARD_IDS, QUESTION_NAMES, SUIT_NAMES

TABLES = list(product((2, 3, 4, 5), (True, False), (True, False)))
ONLY_FOR_ENVIRONMENTS = ("reward", "max_cycles")


class CutShort(Exception):
    """The episode was truncated, perhaps in the middle of a move."""


def some_settings(number):
    """Each run of 16 numbers has every player count with every switch. The rest is drawn."""
    rng = random.Random(number)
    players, abilities, variant = TABLES[number % len(TABLES)]
    mandates = [None, rng.choice(ANIMAL_NAMES), rng.sample(ANIMAL_NAMES, 3)]
    return {
        "players": players,
        "abilities": abilities,
        "variant": variant,
        "mandate": rng.choice(mandates) if abilities or variant else None,
        "suits": rng.choice([None, rng.sample(SUIT_NAMES, max(players, 3))]),
        "panda": rng.choice([None, "hungry", "spinning"]),
        "episode": rng.choice(["game", "round"]),
        "reward": rng.choice(["win", "points"]),
        "max_cycles": rng.choice([None, None, None, rng.randint(1, 200)]),
    }


def check_random_play(settings, seed, games=1):
    """Check every invariant at every decision of some games, and count the questions met."""
    seeds, steps = batch_play(settings, seed, games, threads=1)
    _, threaded = batch_play(settings, seed, games, threads=games)
    for step, other in zip(steps, threaded, strict=True):
        assert all(np.array_equal(step[key], other[key]) for key in step), "threads changed a step"
    questions = Counter()
    for row, game_seed in enumerate(seeds):
        episode = Episode(settings, game_seed, ({k: v[row] for k, v in s.items()} for s in steps))
        episode.check()
        questions += episode.questions
    return questions


def batch_play(settings, seed, games, threads):
    """The seeds and every step of a batch, up to where each of its first games has ended."""
    batch = BatchEnv(games, seed=seed, threads=threads, **settings)
    step = batch.reset()
    seeds, steps, ended = batch.seeds.tolist(), [], np.zeros(games, bool)
    while True:
        kept = {name: array.copy() for name, array in step._asdict().items()}
        steps.append(kept | {"state": batch.state(), "action": batch.sample().copy()})
        ended |= step.terminated | step.truncated
        if ended.all():
            return seeds, steps
        step = batch.step(steps[-1]["action"])


class Episode:
    """Plays one of the batch's games again. `Game` asks for the decisions that `env` takes."""

    def __init__(self, settings, seed, batch_steps):
        self.settings, self.batch_steps, self.step = settings, batch_steps, next(batch_steps)
        self.env = pandaspin_v0.env(**settings)
        self.env.reset(seed=seed)
        rules = {key: settings[key] for key in settings if key not in ONLY_FOR_ENVIRONMENTS}
        self.game = Game(seed=seed, **rules)
        self.start = np.array(self.game.scores)
        self.paid, self.collected = np.zeros((2, self.game.players))
        self.questions = Counter()

    def check(self):
        env, game = self.env, self.game
        with suppress(CutShort):
            while game.to_move is not None:
                game.play(game.move_by(self.decide))
                check_position(game, env)  # forced questions too, which the environments skip
        assert self.step["terminated"] == (game.winner is not None) != self.step["truncated"]
        check_position(env.game, env)
        for agent in env.agent_iter():
            assert not self.collect(agent)["action_mask"].any()
            env.step(None)
        assert np.allclose(self.collected, self.paid), "last() does not add up to the rewards"
        assert np.allclose(self.paid, self.totals()), "the rewards are not those promised"
        if game.winner is not None:
            assert game.winner == env.game.winner == self.step["winner"]
            assert game.record() == env.game.record()
            assert Game.from_record(game.record()).scores == game.scores == env.game.scores

    def decide(self, seen):
        env, step = self.env, self.step
        assert not step["terminated"], "Game goes on after the environments have ended"
        assert env.agent_selection == f"player_{step['seat']}"
        for observation in (seen, self.collect(env.agent_selection)):
            assert all(np.array_equal(observation[key], step[key]) for key in observation)
        assert step["action_mask"].sum() > 1, "a forced action was asked for"
        assert np.array_equal(env.state(), step["state"])
        assert env.state_space.contains(step["state"])
        question = QUESTION_NAMES[env.game._state.question]
        self.questions[question] += 1
        if question in ("pay", "role", "declare"):  # `game` never stands in a half-made move
            check_position(env.game, env)

        env.step(step["action"])
        self.step = after = next(self.batch_steps)
        self.paid += list(env.rewards.values())
        assert np.allclose(after["rewards"], list(env.rewards.values()), atol=1e-6)
        assert after["scores"].tolist() == env.game.scores
        assert set(env.terminations.values()) == {after["terminated"]}
        assert set(env.truncations.values()) == {after["truncated"]}
        if after["truncated"]:
            raise CutShort
        return step["action"]

    def collect(self, agent):
        observation, reward, *_ = self.env.last()
        self.collected[self.env.possible_agents.index(agent)] += reward
        return observation

    def totals(self):
        game = self.env.game
        if self.settings.get("reward") == "points":
            gains = game.scores - self.start
            return gains - gains.mean()
        if game.winner is None:
            return 0
        return np.where(np.arange(game.players) == game.winner, 1, -1 / (game.players - 1))


def check_position(game, env):
    check_cards(game._state, game.edition.deck)
    space = env.observation_space("player_0")
    for seat in range(game.players):
        seen = game.observe(seat)
        assert space.contains(seen)
        assert seen["action_mask"].any() == (seat == game.to_move)
        guess = game.determinize(seat, seed=game._state.actions)
        check_cards(guess._state, game.edition.deck)
        again = guess.observe(seat)
        assert all(seen[key].tobytes() == again[key].tobytes() for key in seen), "a redeal shows"
        assert guess.to_move == game.to_move
        assert game.to_move is None or guess.observe(game.to_move)["action_mask"].any()


def check_cards(state, deck=None):
    """Every card in play is in exactly one place, and every blue one is public."""
    places = [*map(members, [*state.hands.tolist(), *state.laid.tolist(), state.discards.tolist()])]
    pile = state.deck[state.drawn : state.deck_size].tolist()
    in_play = sum(members(OF_SUIT[suit].tolist()) for suit in bits(state.suits))
    in_play = sum(1 << CARD_IDS[card] for card in deck) if deck else in_play
    assert sum(places) + sum(1 << card for card in pile) == in_play
    assert sum(map(int.bit_count, places)) + len(pile) == in_play.bit_count()
    assert not members(state.blue.tolist()) & ~members(state.public.tolist())


def members(words):
    """A set of cards as one number, with a bit a card."""
    return words[0] % 2**64 | words[1] << 64
