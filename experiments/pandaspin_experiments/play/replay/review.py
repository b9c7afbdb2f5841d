"""A review of a seat's moves: its winning chance at each, and what each cost.

A move is judged by what the seat knew, not by how the game went on. The cards that it could not see
are redealt many times. On each redeal the move is played, the reviewer plays the other seats up to
the seat's next decision, and the reviewer's value there is read as a winning chance.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pandaspin_agents import Agent
from pandaspin_env import Game, Move, SettingError
from pandaspin_env.envs.seating.memory import history_wanted
from pandaspin_env.errors import shown
from pandaspin_env.render.phrases import capital, counted, seat_words, series
from pandaspin_env.render.questions import answer_words
from pandaspin_env.typing import Array, Bytes

from ...errors import blaming
from .odds import odds_of

REVIEWER = "master"
"""The agent that reviews, unless another is named."""
COSTLIEST = 5  # moves shown for a seat
SURE = 0.9  # a move to which the reviewer gives this probability is not questioned
ALTERNATIVES = 2
# Every move is tried on a few redeals. The worst are tried again on others, as the worst of many
# rough estimates is mostly too high.
FIRST_REDEALS, SHORTLIST, SECOND_REDEALS = range(6), 8, range(6, 70)
LEAST_COST = 0.02
MOST_DECISIONS = 200  # by the other seats, before the seat's next

Observation = dict[str, Bytes]


class Mistake(NamedTuple):
    """A move that the reviewer would improve. The chances are those after each move."""

    played: Move
    chance: float
    better: Move
    better_chance: float
    error: float
    """The standard error of the cost, over the redeals."""

    @property
    def cost(self) -> float:
        """The winning chance that was lost."""
        return self.better_chance - self.chance

    @property
    def percents(self) -> tuple[int, int, int]:
        """The two chances as they are told, and their difference."""
        chance, better = round(100 * self.chance), round(100 * self.better_chance)
        return chance, better, better - chance


class Review(NamedTuple):
    """One seat's game. The keys are places in the list of positions that was reviewed."""

    chances: dict[int, float]
    """Before each of its moves, and at the game's end."""
    mistakes: dict[int, Mistake]
    """The costliest, worst first."""


@dataclass(frozen=True)
class Reviewer:
    """An agent with a value, as a judge of moves.

    Raises:
        SettingError: The agent has no value, or needs history or memory.
    """

    name: str
    agent: Agent

    def __post_init__(self) -> None:
        game = Game(2, seed=0, edition=self.agent.edition)
        with blaming(self.name):
            remembers = history_wanted(self.agent) or self.agent.new_memory(1) is not None
            value = None if remembers else self.agent.assess(game.observe(game.to_move or 0)).value
        if value is None:
            fault = "needs a past, and a redeal has none" if remembers else "has no value"
            raise SettingError(
                f"agent {shown(self.name)} cannot review, as it {fault}; try --reviewer {REVIEWER}"
            )

    def review(self, positions: Sequence[tuple[Game, Move | None]], seat: int) -> Review:
        """Review a seat's moves.

        Args:
            positions: Each position of a game, with the move made there. The last has None.
            seat: The seat.

        Raises:
            AgentError: The agent failed.
        """
        own = {at: each for at, each in enumerate(positions) if each[0].to_move == seat}
        with blaming(self.name):
            seen = [game.observe(seat) for game, _ in own.values()]
            values = self._chances(seen, positions[0][0].players)
            chances = dict(zip(own, values.tolist(), strict=True))
            suspects = {
                at: self._compare(game, move, others, FIRST_REDEALS)
                for at, (game, move) in own.items()
                if move and (others := self._alternatives(game, move))
            }
            mistakes = {
                at: self._compare(own[at][0], each.played, [each.better], SECOND_REDEALS)
                for at, each in _worst(suspects, SHORTLIST, LEAST_COST / 2).items()
            }
        if (winner := positions[-1][0].winner) is not None:
            chances[len(positions) - 1] = float(winner == seat)
        clear = {at: each for at, each in mistakes.items() if each.cost > 2 * each.error}
        return Review(chances, _worst(clear, COSTLIEST, LEAST_COST))

    def _alternatives(self, game: Game, played: Move) -> list[Move]:
        if len(game.legal_moves()) == 1:
            return []
        odds = odds_of(self.agent, game, played).moves
        return [move for move in odds if move != played and odds[played] < SURE][:ALTERNATIVES]

    def _compare(self, game: Game, played: Move, others: list[Move], seeds: range) -> Mistake:
        """The played move against the best of the others, all on the same redeals."""
        seat, moves = game.to_move or 0, [played, *others]
        redeals, games = [game.determinize(seat, seed) for seed in seeds], []
        for move in moves:
            actions = game.actions(move)
            for redeal in redeals:
                games.append(redeal.copy())
                for action in actions:
                    games[-1].apply(action)
        chances = self._play_on(games, seat).reshape(len(moves), -1)
        means = chances.mean(axis=1).tolist()
        best = 1 + int(np.argmax(means[1:]))
        error = float(np.std(chances[best] - chances[0], ddof=1) / np.sqrt(len(seeds)))
        return Mistake(played, means[0], moves[best], means[best], error)

    def _play_on(self, games: list[Game], seat: int) -> Array:
        """The seat's winning chance in each game, at its next decision."""
        seen = {n: each for n, game in enumerate(games) if (each := game.advance())}
        for _ in range(MOST_DECISIONS):
            if not (others := [n for n in seen if games[n].to_move != seat]):
                break
            actions = self.agent.act(_batch([seen.pop(n) for n in others]))
            for n, action in zip(others, actions.tolist(), strict=True):
                if observation := games[n].advance(action):
                    seen[n] = observation
        players = games[0].players
        chances = np.array([1 / players if g.winner is None else g.winner == seat for g in games])
        chances, own = chances.astype(float), [n for n in seen if games[n].to_move == seat]
        chances[own] = self._chances([seen[n] for n in own], players)
        return chances

    def _chances(self, observations: list[Observation], players: int) -> Array:
        if not observations:
            return np.zeros(0)
        # Many redeals lead to what the seat sees as one position.
        keys = [each["observation"].tobytes() for each in observations]
        distinct = dict(zip(keys, observations, strict=True))
        assessed = self.agent.assess(_batch(list(distinct.values()))).value
        by_key = dict(zip(distinct, assessed, strict=True))
        values = np.array([by_key[key] for key in keys], float)
        # The winner gets 1 and the others share -1.
        return np.clip((values * (players - 1) + 1) / players, 0, 1)


def mistake_words(mistake: Mistake, game: Game, viewer: int | None) -> str:
    """A mistake in sentences. `game` is the position before it, and `viewer` is told as "you"."""
    who = capital(seat_words(game.to_move, viewer))
    chance, better, cost = mistake.percents
    return (
        f"{who} chose to {_move_words(mistake.played, game)}, for a winning chance of {chance}%. "
        f"It was better to {_move_words(mistake.better, game)}, for {better}%. "
        f"That cost {counted(cost, 'percentage point')}."
    )


def _move_words(move: Move, game: Game) -> str:
    """A move as what follows "to"."""
    view = game.view(game.to_move)
    if view.question == "mandate":
        uses = {"activate": "activate the mandate", "offer": "use the mandate by an offering"}
        return uses.get(move.verb, "leave the mandate unused")
    words = answer_words(move, view, game.edition) if move.cards or move.verb != "pass" else "pass"
    hand = view.seats[view.to_move or 0].hand
    played = [card.words for card in hand if card.name in move.cards]
    cards = f" with {series(played)}" if move.bet or move.symbols else ""
    return words[0].lower() + words[1:] + cards


def _worst(mistakes: dict[int, Mistake], most: int, least_cost: float) -> dict[int, Mistake]:
    ranked = sorted(mistakes.items(), key=lambda item: -item[1].percents[2])
    return {at: mistake for at, mistake in ranked[:most] if mistake.cost >= least_cost}


def _batch(observations: list[Observation]) -> Observation:
    return {key: np.stack([each[key] for each in observations]) for key in observations[0]}
