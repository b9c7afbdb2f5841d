"""One game on a server."""

import threading
import time
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from pandaspin_env import Game, Move
from pandaspin_env.render.phrases import score_words, series

from ..advice import Adviser
from ..recorded import rewound
from ..replay.page import replay_page
from ..replay.replays import Replay
from ..replay.review import Reviewer
from ..roster import made
from ..session import Moment, Session
from .kept import GameFile
from .threads import result_of, started

STAND_IN = "heuristic"
"""The agent that may take a turn for an opponent that fails or hangs."""
POLL_SECONDS = 1.0  # a request waits no longer for an opponent, and the page then asks again
PATIENCE_SECONDS = 5.0  # after this long, the page offers the stand-in


class Turn(NamedTuple):
    """An opponent's turn, as it is being worked out."""

    game: Game
    began: float
    future: Future[None]


@dataclass
class OpenGame:
    """It has agents of its own, so a slow one delays no other game. Each move is saved first."""

    key: str
    owner: str
    """The browser that began it."""
    session: Session
    file: GameFile
    adviser_entry: str
    reviewer_entry: str
    seed: int | None
    _turns: dict[str | None, Turn] = field(default_factory=dict)  # by agent; None is the stand-in
    _moving: threading.Lock = field(default_factory=threading.Lock)
    _advising: threading.Lock = field(default_factory=threading.Lock)

    def play(self, move: Move) -> None:
        """Make the person's move."""
        now = self.session.now
        now.check_turn()
        self.go_to(now.after(move), now)

    def leave_result(self, round_: object) -> None:
        """Go on from this round's result, if it is still shown."""
        now = self.session.now
        if now.round_end and now.round_end.round == round_:
            self.go_to(replace(now, round_end=None), now)

    def go_to(self, moment: Moment, before: Moment) -> None:
        """Save a moment and make it the present, unless play has gone on since `before`."""
        with self._moving:
            if self.session.game is before.game:
                served = {
                    "key": self.key,
                    "owner": self.owner,
                    "seed": self.seed,
                    "result_shown": moment.round_end is not None,
                    "words": self._words(moment.game),
                }
                record = self.session.record(moment) | {"served": served}
                self.file.save(record, played=moment.moves_made > 0)
                self.session.now = moment

    async def advance(self, stand_in: bool) -> None:
        """Let the opponent to move think for a short while more, or the stand-in take its turn.

        Raises:
            AgentError: The agent failed in this turn.
        """
        session, now = self.session, self.session.now
        if not now.waiting:
            return
        who = None if stand_in else session.names[now.game.to_move or 0]

        def take() -> None:
            other = made(STAND_IN, self.seed, now.game.edition) if stand_in else None
            self.go_to(session.after_turn(now, other), now)

        # An agent that still hangs in an earlier turn is not asked again.
        turn = self._turns.get(who)
        if turn is None or (turn.future.done() and turn.game is not now.game):
            turn = self._turns[who] = Turn(now.game, time.monotonic(), started(take))
        try:
            await result_of(turn.future, POLL_SECONDS)
        except TimeoutError:
            pass
        except Exception:
            if turn.future.done():
                self._turns.pop(who, None)
            if turn.game is session.game:
                raise

    @property
    def slow(self) -> bool:
        """The opponent to move has been thinking for too long."""
        seat = self.session.game.to_move
        turn = None if seat is None else self._turns.get(self.session.names[seat])
        running = turn is not None and not turn.future.done()
        return bool(turn and running and time.monotonic() - turn.began > PATIENCE_SECONDS)

    def hint(self, now: Moment) -> Move:
        """The adviser's move for the person. Call it in a thread."""
        now.check_turn()
        with self._advising:
            return self._adviser.hint(now.game)

    def review(self) -> str:
        """The page that reviews the person's moves, with all hands shown. Call it in a thread."""
        with self._advising:
            return self._review

    @cached_property
    def _adviser(self) -> Adviser:
        return Adviser(self.adviser_entry, self.seed, self.session.game.edition)

    @cached_property
    def _review(self) -> str:
        session, seat = self.session, self.session.seat
        game, moves = rewound(session.record(), None)
        reviewer = Reviewer(*made(self.reviewer_entry, self.seed, game.edition), self._adviser)
        replay = Replay(game, moves, session.names, seat, reviewer=reviewer, reviewed=[seat])
        return replay_page(replay, f"../../../#{self.key}")

    def _words(self, game: Game) -> str:
        """For the list of games."""
        against = series(dict.fromkeys(self.session.opponents))
        state = "Finished" if game.to_move is None else "In play"
        return f"{state} against {against}, with {score_words(game.scores, self.session.seat)}"


def choices_of(session: Session) -> dict[str, Any]:
    """What a page would choose for another game like this one."""
    record = session.game.record()
    return {
        "players": record["players"],
        "opponents": session.opponents,
        "abilities": record["abilities"],
        "variant": record["variant"],
        "mandate": record.get("mandates"),
    }
