"""A review of a seat's moves: its winning chance at each, and what each cost.

The better move is always the adviser's hint, so the two agree. Both moves are judged by what the
seat knew, not by how the game went on. The cards that it could not see are redealt many times. On
each redeal the move is played, the reviewer plays the other seats up to the seat's next decision,
and the reviewer's value there is read as a winning chance.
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
from ..advice import Adviser

REVIEWER = "master"
"""The agent that reviews, unless another is named."""
COSTLIEST = 5  # moves shown for a seat
# Every move that is not the hint is tried on a few redeals. The worst are tried again on others, as
# the worst of many rough estimates is mostly too high.
FIRST_REDEALS, SHORTLIST, SECOND_REDEALS = range(16), 12, range(16, 144)
LEAST_COST, LEAST_ERRORS = 0.03, 3  # a cost is shown from this size, and so many standard errors
MOST_DECISIONS = 200  # by the other seats, before the seat's next

Observation = dict[str, Bytes]


class Mistake(NamedTuple):
    """A move that was worse than the hint. The chances are those after each move."""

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

    by: str
    """Its two agents, in words."""
    chances: dict[int, float]
    """Before each of its moves, and at the game's end."""
    mistakes: dict[int, Mistake]
    """The costliest, worst first."""


def check_reviewer(name: str, agent: Agent) -> None:
    """Raise `SettingError` if the agent has no value, or needs history or memory."""
    game = Game(2, seed=0, edition=agent.edition)
    with blaming(name):
        remembers = history_wanted(agent) or agent.new_memory(1) is not None
        value = None if remembers else agent.assess(game.observe(game.to_move or 0)).value
    if value is None:
        fault = "needs a past, and a redeal has none" if remembers else "has no value"
        raise SettingError(
            f"agent {shown(name)} cannot review, as it {fault}; try --reviewer {REVIEWER}"
        )


@dataclass(frozen=True)
class Reviewer:
    """An agent that has passed `check_reviewer`, which measures moves against an adviser's."""

    name: str
    agent: Agent
    adviser: Adviser

    def review(self, positions: Sequence[tuple[Game, Move | None]], seat: int) -> Review:
        """Review a seat's moves.

        Args:
            positions: Each position of a game, with the move made there. The last has None.
            seat: The seat.

        Raises:
            AgentError: One of the agents failed.
        """
        own = {at: each for at, each in enumerate(positions) if each[0].to_move == seat}
        with blaming(self.name):
            seen = [game.observe(seat) for game, _ in own.values()]
            values = self._chances(seen, positions[0][0].players)
            chances = dict(zip(own, values.tolist(), strict=True))
            rough = {
                at: self._compare(game, move, hint, FIRST_REDEALS)
                for at, (game, move) in own.items()
                if move
                and len(game.legal_moves()) > 1
                and (hint := self.adviser.hint(game)) != move
            }
            mistakes = {
                at: self._compare(own[at][0], each.played, each.better, SECOND_REDEALS)
                for at, each in _worst(rough, SHORTLIST, 0).items()
            }
        if (winner := positions[-1][0].winner) is not None:
            chances[len(positions) - 1] = float(winner == seat)
        clear = {at: each for at, each in mistakes.items() if each.cost > LEAST_ERRORS * each.error}
        by = f"hints by {self.adviser.name}, chances by {self.name}"
        return Review(by, chances, _worst(clear, COSTLIEST, LEAST_COST))

    def _compare(self, game: Game, played: Move, hint: Move, seeds: range) -> Mistake:
        """The two moves, on the same redeals."""
        seat, games = game.to_move or 0, []
        redeals = [game.determinize(seat, seed) for seed in seeds]
        for actions in map(game.actions, (played, hint)):
            for redeal in redeals:
                games.append(redeal.copy())
                for action in actions:
                    games[-1].apply(action)
        own, hinted = self._play_on(games, seat).reshape(2, -1)
        error = float(np.std(hinted - own, ddof=1) / np.sqrt(len(seeds)))
        return Mistake(played, float(own.mean()), hint, float(hinted.mean()), error)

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
    chance, better_chance, cost = mistake.percents
    played, better = (_move_words(move, game, viewer) for move in (mistake.played, mistake.better))
    return (
        f"{who} chose to {played}, for a winning chance of {chance}%. "
        f"It was better to {better}, for {better_chance}%. "
        f"That cost {counted(cost, 'percentage point')}."
    )


def _move_words(move: Move, game: Game, viewer: int | None) -> str:
    """A move as what follows "to"."""
    view = game.view(game.to_move)
    if view.question == "mandate":
        uses = {"activate": "activate the mandate", "offer": "use the mandate by an offering"}
        return uses.get(move.verb, "leave the mandate unused")
    words = answer_words(move, view, game.edition) if move.cards or move.verb != "pass" else "pass"
    hand = view.seats[view.to_move or 0].hand
    played = [card.words for card in hand if card.name in move.cards]
    cards = f" with {series(played)}" if move.bet and not move.symbols else ""
    return words[0].lower() + words[1:].replace(f"seat {viewer}", "you") + cards


def _worst(mistakes: dict[int, Mistake], most: int, least_cost: float) -> dict[int, Mistake]:
    ranked = sorted(mistakes.items(), key=lambda item: (-item[1].percents[2], -item[1].cost))
    return {at: mistake for at, mistake in ranked[:most] if mistake.cost >= least_cost}


def _batch(observations: list[Observation]) -> Observation:
    return {key: np.stack([each[key] for each in observations]) for key in observations[0]}
