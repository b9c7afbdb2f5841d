"""A recorded game as text, or as one page to step through."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from string import Template
from typing import Any

from pandaspin_agents import Agent
from pandaspin_env import Game, Move
from pandaspin_env.game.telling import opening, play_and_tell
from pandaspin_env.render.drawing import table_svg
from pandaspin_env.render.text import table_text
from pandaspin_env.render.views import View

from . import PAGES
from .odds import Odds, odds_of


@dataclass(frozen=True)
class Step:
    """A position, and what came of it. The last has no move."""

    view: View
    move: Move | None = None
    odds: Odds | None = None
    sentences: Sequence[str] = ()


@dataclass(frozen=True)
class Replay:
    game: Game
    """Before its first move."""
    moves: Sequence[Move]
    names: Sequence[str]
    viewer: int | None
    agent: Agent | None
    agent_name: str

    def steps(self) -> Iterator[Step]:
        game, pending = self.game.copy(), None
        for move in self.moves:
            view, odds = game.view(self.viewer), None
            known = self.viewer in (None, game.to_move)
            if self.agent and known and len(game.legal_moves()) > 1:
                odds = odds_of(self.agent, game, move)
            sentences = play_and_tell(game, move, self.viewer)
            # Another seat's `skip` is secret, so what follows from it joins the move before.
            if pending and move.verb == "skip" and not known:
                pending = replace(pending, sentences=[*pending.sentences, *sentences])
                continue
            if pending:
                yield pending
            pending = Step(view, move, odds, sentences)
        if pending:
            yield pending
        yield Step(game.view(self.viewer))

    def text(self, tables: bool) -> Iterator[str]:
        """With the table at each deal and at the end, or with `tables` before every move."""
        seated = [f"seat {seat} is {name}" for seat, name in enumerate(self.names) if name]
        yield "; ".join([f"Edition {self.game.edition.name}", *seated]) + "."
        yield opening(self.game)
        round_ = None
        for step in self.steps():
            if tables or step.view.round != round_ or step.move is None:
                yield f"\n{table_text(step.view)}\n"
            round_ = step.view.round
            if step.odds:
                yield self._odds_line(step.odds, step.view)
            yield from step.sentences

    def _odds_line(self, odds: Odds, view: View) -> str:
        value = "" if odds.value is None else f", value {odds.value:+.2f}"
        shares = "; ".join(f"{share:.0%} {move}" for move, share in odds.moves.items())
        return f"    [{self.agent_name} for seat {view.to_move}{value}] {shares}"

    def page(self) -> str:
        lines: dict[str, int] = {}

        def picture(view: View, narrow: bool) -> list[int]:
            svg = table_svg(view, names=self.names, narrow=narrow)
            return [lines.setdefault(line, len(lines)) for line in svg.split("\n")]

        def entry(step: Step) -> dict[str, Any]:
            odds = step.odds
            return {
                "wide": picture(step.view, False),
                "narrow": picture(step.view, True),
                "seat": step.view.to_move,
                "move": str(step.move or ""),
                "sentences": step.sentences,
                "odds": odds and [(str(move), share) for move, share in odds.moves.items()],
                "value": odds and odds.value,
            }

        steps = [entry(step) for step in self.steps()]
        game = {"opening": opening(self.game), "agent": self.agent_name, "steps": steps}
        data = json.dumps(game | {"lines": list(lines)}, separators=(",", ":"))
        return Template(_read("replay.html")).substitute(
            style=_read("table.css") + _read("replay.css"),
            script=_read("replay.js"),
            game=data.replace("<", "\\u003c"),  # so that no name can end the script
        )


def _read(name: str) -> str:
    return (PAGES / name).read_text(encoding="utf-8")
