"""A review of a seat's moves: its winning chance at each, and what each cost.

The better move is always the adviser's hint, so the two agree. Both moves are judged by what the
seat knew, not by how the game went on. The cards that it could not see are redealt many times. On
each redeal the move is played, and the reviewer plays every seat to the round's end. Its value just
after the move would be quicker, but errs by ten points or so, and alike on every redeal.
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
# Each move that is not the hint is tried on a few redeals, and the worst on more. Those that are
# told are measured on new ones, as the worst of many rough estimates is mostly too high.
STAGES = ((range(24), 12), (range(24, 72), COSTLIEST))  # the redeals, and how many moves go on
LAST_REDEALS = range(72, 264)
LEAST_COST, LEAST_ERRORS = 0.02, 2.5  # a cost is told from this size, and so many standard errors
HORIZON = 60  # decisions. A longer round is valued at the seat's next one.
MOST_DECISIONS = 260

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
            trials = {
                at: (game, move, hint)
                for at, (game, move) in own.items()
                if move
                and len(game.legal_moves()) > 1
                and (hint := self.adviser.hint(game)) != move
            }
            totals = dict.fromkeys(trials, 0.0)
            for seeds, kept in STAGES:
                for at, (played, hinted) in self._try(trials, seat, seeds).items():
                    totals[at] += (hinted - played).sum()
                trials = {at: trials[at] for at in sorted(trials, key=lambda n: -totals[n])[:kept]}
            tried = self._try(trials, seat, LAST_REDEALS)
        mistakes = {}
        for at, (played, hinted) in tried.items():
            error = float(np.std(hinted - played, ddof=1) / np.sqrt(len(played)))
            _, move, hint = trials[at]
            mistake = Mistake(move, float(played.mean()), hint, float(hinted.mean()), error)
            if mistake.cost >= max(LEAST_COST, LEAST_ERRORS * error):
                mistakes[at] = mistake
        if (winner := positions[-1][0].winner) is not None:
            chances[len(positions) - 1] = float(winner == seat)
        by = f"hints by {self.adviser.name}, chances by {self.name}"
        worst_first = sorted(mistakes.items(), key=lambda item: -item[1].percents[2])
        return Review(by, chances, dict(worst_first))

    def _try(
        self, trials: dict[int, tuple[Game, Move, Move]], seat: int, seeds: range
    ) -> dict[int, Array]:
        """For each position and its two moves: the chance after each, on the same redeals."""
        games, rounds = [], []
        for game, *moves in trials.values():
            redeals = [game.determinize(seat, seed) for seed in seeds]
            for actions in map(game.actions, moves):
                for redeal in redeals:
                    games.append(redeal.copy())
                    rounds.append(game.round)
                    for action in actions:
                        games[-1].apply(action)
        if not games:
            return {}
        chances = self._play_on(games, rounds, seat).reshape(len(trials), 2, len(seeds))
        return dict(zip(trials, chances, strict=True))

    def _play_on(self, games: list[Game], rounds: list[int], seat: int) -> Array:
        """The seat's winning chance in each game, at its first decision after that round."""
        seen = {n: each for n, game in enumerate(games) if (each := game.advance())}
        stopped = {}
        for depth in range(MOST_DECISIONS):
            for n in [n for n in seen if games[n].to_move == seat]:
                if depth >= HORIZON or games[n].round > rounds[n]:
                    stopped[n] = seen.pop(n)
            if not seen:
                break
            actions = zip(seen, self.agent.act(_batch(list(seen.values()))).tolist(), strict=True)
            seen = {n: each for n, action in actions if (each := games[n].advance(action))}
        players = games[0].players
        ended = [1 / players if game.winner is None else game.winner == seat for game in games]
        chances = np.array(ended, float)
        chances[list(stopped)] = self._chances(list(stopped.values()), players)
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


def _batch(observations: list[Observation]) -> Observation:
    return {key: np.array([each[key] for each in observations]) for key in observations[0]}
