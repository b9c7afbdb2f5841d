"""A replay as one page, which needs no other file."""

import json
from pathlib import Path
from string import Template
from typing import Any

from pandaspin_env.game.telling import opening
from pandaspin_env.render.drawing import table_svg
from pandaspin_env.render.phrases import capital, seat_words

from .. import SHARED_PAGES
from ..summary import summary
from .replays import Frame, Replay
from .review import Review, mistake_words

_PAGES = Path(__file__).with_name("pages")
_TITLE = b"<title>Panda Spin: a replay</title>"


def replay_page(replay: Replay, back: str = "") -> str:
    """The HTML. `back` is the address of a game to link back to."""
    lines: dict[str, int] = {}

    def step(frame: Frame) -> dict[str, Any]:
        view, odds = replay.view(frame), replay.odds(frame)

        def picture(narrow: bool) -> list[int]:
            svg = table_svg(view, names=replay.shown_names, narrow=narrow)
            return [lines.setdefault(line, len(lines)) for line in svg.split("\n")]

        return {
            "wide": picture(False),
            "narrow": picture(True),
            "summary": summary(view),
            "seat": view.to_move,
            "made": frame.made,
            "number": frame.number,
            "place": frame.place,
            "move": str(frame.move or ""),
            "cards": frame.move.cards if frame.move else (),
            "sentences": frame.sentences,
            "odds": odds and [(str(move), share) for move, share in odds.moves.items()],
            "value": odds and odds.value,
        }

    labels = [capital(seat_words(seat, replay.viewer)) for seat in range(replay.game.players)]
    game = {
        "opening": opening(replay.game.view()),
        "agent": replay.agent_name,
        "steps": [step(frame) for frame in replay.frames],
        "lines": list(lines),
        "seats": [
            f"{a} ({b})" if b else a for a, b in zip(labels, replay.shown_names, strict=True)
        ],
        "viewer": replay.viewer,
        "reviews": {seat: _review(each, replay) for seat, each in replay.reviews.items()},
        "back": back,
    }
    data = json.dumps(game, separators=(",", ":"))
    return Template(_read(_PAGES / "replay.html")).substitute(
        style=_read(SHARED_PAGES / "table.css", _PAGES / "replay.css"),
        script=_read(SHARED_PAGES / "table.js", _PAGES / "replay.js"),
        game=data.replace("<", "\\u003c"),  # so that no name can end the script
    )


def is_page(path: Path) -> bool:
    """Whether the file is a replay's page, which can be made again from its record."""
    with path.open("rb") as file:
        start = file.read(1000)
    return start.startswith(b"<!doctype html>") and _TITLE in start


def _review(review: Review, replay: Replay) -> dict[str, Any]:
    return {
        "by": review.by,
        "chances": [(at, round(chance, 3)) for at, chance in review.chances.items()],
        "mistakes": [
            {
                "at": at,
                "words": mistake_words(mistake, replay.frames[at].game, replay.viewer),
                "better": str(mistake.better),
                "cards": mistake.better.cards,
            }
            for at, mistake in review.mistakes.items()
        ],
    }


def _read(*paths: Path) -> str:
    return "".join(path.read_text(encoding="utf-8") for path in paths)
