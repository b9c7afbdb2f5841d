"""Games of a few cards, with exact answers from a separate implementation of the rules."""

import json
from pathlib import Path

from pandaspin_agents import Agent
from pandaspin_env import describe_moves

from .designing import with_deck

_FILE = Path(__file__).parents[1] / "experiments" / "data" / "tiny_games.jsonl"
TINY_GAMES = [json.loads(line) for line in _FILE.read_text(encoding="utf-8").splitlines()]


def settings_of(line):
    chosen = {name: line[name] for name in ("mandate", "panda", "variant")}
    return {
        "players": 2,
        "episode": "round",
        "edition": with_deck(line["cards"], line["hand_size"]),
    } | chosen


def tiny(mandate):
    return settings_of(next(line for line in TINY_GAMES if line["mandate"] == mandate))


class UniformMoves(Agent):
    """Picks uniformly among its whole moves. It is only ever asked for its probabilities."""

    def decide(self, observations, masks):
        raise AssertionError("it was asked to act")

    def probabilities(self, observation):
        moves = describe_moves(observation, self.edition)
        return moves.action_probabilities(1 / moves.counts[moves.games])
