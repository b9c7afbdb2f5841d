"""A recorded game as text, or as one page to step through."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from string import Template
from typing import Any

from pandaspin_agents import Agent
from pandaspin_env import Game, Move
from pandaspin_env.game.telling import opening, play_and_tell
from pandaspin_env.render.drawing import table_svg
from pandaspin_env.render.phrases import capital, printable, seat_words
from pandaspin_env.render.views import table_text

from ...errors import blaming
from .. import SHARED_PAGES
from ..summary import summary
from .odds import Odds, odds_of
from .review import Reviewer, mistake_words


@dataclass(frozen=True)
class Frame:
    """A position, and what came of it. The last has no move."""

    game: Game
    move: Move | None = None
    sentences: Sequence[str] = ()


@dataclass(frozen=True)
class Replay:
    """A game to go over. Its methods raise `AgentError` if the agent or the reviewer fails."""

    game: Game
    """Before its first move."""
    moves: Sequence[Move]
    names: Sequence[str]
    """Who sat in each seat."""
    viewer: int | None = None
    """Show only what this seat knew. None shows all hands."""
    agent: Agent | None = None
    """Its probabilities and value are shown at each decision."""
    agent_name: str = ""
    reviewer: Reviewer | None = None
    reviewed: Sequence[int] = ()
    """The seats that the reviewer judges."""
    reader: int | None = None
    """The seat that the review calls "you". By default, the viewer's."""

    @cached_property
    def frames(self) -> list[Frame]:
        """Every position that the viewer knew of."""
        game, frames = self.game, list[Frame]()
        for move in self.moves:
            before, game = game, game.copy()
            sentences = play_and_tell(game, move, self.viewer).sentences
            # Another seat's `skip` is secret, so what follows from it joins the move before.
            if frames and move.verb == "skip" and self.viewer not in (None, before.to_move):
                frames[-1] = replace(frames[-1], sentences=[*frames[-1].sentences, *sentences])
            else:
                frames.append(Frame(before, move, sentences))
        return [*frames, Frame(game)]

    def text(self, tables: bool) -> Iterator[str]:
        """Lines, with the table at each deal and at the end, or with `tables` before every move."""
        seated = [f"seat {seat} is {name}" for seat, name in enumerate(self.names) if name]
        yield "; ".join([f"Edition {printable(self.game.edition.name)}", *seated]) + "."
        yield opening(self.game.view())
        round_ = None
        for frame in self.frames:
            if tables or frame.game.round != round_ or frame.move is None:
                yield f"\n{table_text(frame.game.view(self.viewer))}\n"
            round_ = frame.game.round
            if odds := self._odds(frame):
                value = "" if odds.value is None else f", value {odds.value:+.2f}"
                shares = "; ".join(f"{share:.0%} {move}" for move, share in odds.moves.items())
                yield f"    [{self.agent_name} for seat {frame.game.to_move}{value}] {shares}"
            yield from frame.sentences
        for seat, review in self._reviews().items():
            yield f"The costliest moves of seat {seat}, as {review['by']} judges them:"
            lines = [f"    {each['place']}. {each['words']}" for each in review["mistakes"]]
            yield from lines or ["    It found none."]

    def page(self, back: str = "") -> str:
        """HTML that needs no other file. `back` is the address of a game to link back to."""
        lines: dict[str, int] = {}

        def entry(frame: Frame) -> dict[str, Any]:
            view, odds = frame.game.view(self.viewer), self._odds(frame)

            def picture(narrow: bool) -> list[int]:
                svg = table_svg(view, names=self.names, narrow=narrow)
                return [lines.setdefault(line, len(lines)) for line in svg.split("\n")]

            return {
                "wide": picture(False),
                "narrow": picture(True),
                "summary": summary(view),
                "seat": view.to_move,
                "move": str(frame.move or ""),
                "cards": frame.move.cards if frame.move else (),
                "sentences": frame.sentences,
                "odds": odds and [(str(move), share) for move, share in odds.moves.items()],
                "value": odds and odds.value,
            }

        labels = [capital(seat_words(seat, self.viewer)) for seat in range(self.game.players)]
        game = {
            "opening": opening(self.game.view()),
            "agent": self.agent_name,
            "steps": [entry(frame) for frame in self.frames],
            "lines": list(lines),
            "seats": [f"{a} ({b})" if b else a for a, b in zip(labels, self.names, strict=True)],
            "followed": self.reviewed[0] if len(self.reviewed) == 1 else self.viewer or 0,
            "reviews": self._reviews(),
            "back": back,
        }
        data = json.dumps(game, separators=(",", ":"))
        return Template(_read("replay.html")).substitute(
            style=_read("table.css") + _read("replay.css"),
            script=_read("table.js") + _read("replay.js"),
            game=data.replace("<", "\\u003c"),  # so that no name can end the script
        )

    def _odds(self, frame: Frame) -> Odds | None:
        game = frame.game
        known = self.viewer in (None, game.to_move)
        if not (self.agent and frame.move and known and len(game.legal_moves()) > 1):
            return None
        with blaming(self.agent_name):
            return odds_of(self.agent, game, frame.move)

    def _reviews(self) -> dict[int, dict[str, Any]]:
        """By seat, as JSON data."""
        if self.reviewer is None:
            return {}
        frames, reviews = self.frames, {}
        reader = self.viewer if self.reader is None else self.reader
        for seat in self.reviewed:
            review = self.reviewer.review([(frame.game, frame.move) for frame in frames], seat)
            reviews[seat] = {
                "by": self.reviewer.name,
                "chances": [(at, round(chance, 3)) for at, chance in review.chances.items()],
                "mistakes": [
                    {
                        "at": at,
                        "place": f"Round {frames[at].game.round}, move {at + 1}",
                        "words": mistake_words(mistake, frames[at].game, reader),
                    }
                    for at, mistake in review.mistakes.items()
                ],
            }
        return reviews


def _read(name: str) -> str:
    folder = SHARED_PAGES if name.startswith("table.") else Path(__file__).with_name("pages")
    return (folder / name).read_text(encoding="utf-8")
