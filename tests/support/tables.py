"""The manual's tables that come from the code.

`PYTHONPATH=tests python -m support.tables` updates them.
"""

import json
import re
from pathlib import Path

from pandaspin_env.constants import Context, Event, Holding, MoveRow, Summary
from pandaspin_env.engine.encoding.observation import Observation, Position
from pandaspin_env.engine.jit.layout import Record
from pandaspin_env.engine.rules import actions
from pandaspin_env.engine.rules.bets import KIND
from pandaspin_env.formats import editions, files, notation, record_files
from pandaspin_env.formats.edition_check import LIMITS, MAX_ENTRIES, MAX_NAME
from pandaspin_env.formats.names import ACTION_NAMES, KIND_NAMES, QUESTION_NAMES, VERB_NAMES
from pandaspin_env.game import records
from pandaspin_env.render.phrases import QUESTIONS
from pandaspin_experiments.reporting.markup import markdown_table

DOCS = Path(__file__).parents[2] / "docs"
MARKED = re.compile(r"(<!-- tests/support/tables\.py: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def action_table():
    meanings = {
        0: "That card: to pay with, play, discard, take, give or spin, as the question has it",
        actions.PASS: "Leave the trick",
        actions.SKIP: "Decline the mandate, a spin or a fire; or keep a herald in the hand",
        actions.ACTIVATE: "Use the mandate by a herald in the bet",
        actions.OFFER: "Use the mandate by offering a herald",
        actions.TAKE_HIDDEN: "Take a hidden card, in a swap",
        actions.HERALDS: "Begin a turn by the variant",
        actions.FIRST_SYMBOL: "Play the herald as that symbol",
        actions.FIRST_TARGET: "The opponent so many seats clockwise",
    }
    for kind, name in enumerate(KIND_NAMES):
        meanings[actions.FIRST_BET + KIND.tolist().index(kind)] = f"Declare that {name}"
    yield "Ids", "Names", "Meaning"
    for start, stop in zip(meanings, [*meanings, actions.ACTIONS][1:], strict=True):
        ends = sorted({start, stop - 1})
        names = (f"`{ACTION_NAMES[end]}`" for end in ends)
        yield " to ".join(map(str, ends)), " to ".join(names), meanings[start]


def question_table():
    yield "Index", "Question", "The seat is to"
    yield from ((index, f"`{name}`", QUESTIONS[name]) for index, name in enumerate(QUESTION_NAMES))


def field_table(layout, parent=Record):
    """The fields that a layout adds to its parent's."""
    yield "Start", "Field", "Shape", "Range", "Meaning"
    for name, field in list(layout.fields.items())[len(parent.fields) :]:
        shape, span = " x ".join(map(str, field.shape or [1])), f"{field.low} to {field.high}"
        yield layout.place(name).start, f"`{name}`", shape, span, field.meaning


def verb_table():
    cards = {
        "bet": "Those laid, and any heralds played as symbols",
        "pass": "Any heralds played as symbols",
        "play": "The element card",
        **dict.fromkeys(("discard", "take", "take hidden", "give", "spin"), "That card"),
        "deal": "Your hand",
        "draw": "Your own, in the order drawn. Another seat's are only counted.",
        "reveal": "Those that became public. More than 14 take several events.",
    }
    yield "`verb`", "Word", "Its `cards`"
    yield from ((1 + i, f"`{verb}`", cards.get(verb, "")) for i, verb in enumerate(VERB_NAMES))


def space_table():
    yield "Space", "Size", "Type"
    yield "Action", actions.ACTIONS, "`Discrete`"
    yield '`observation["observation"]`', Observation.nbytes, "int8"
    yield '`observation["action_mask"]`', actions.ACTIONS, "int8"
    yield "`state()`", Position.nbytes, "int8"


def rule_table():
    house = editions.Edition.house().to_dict()["rules"]
    yield "Key", "House", "Allowed"
    yield from ((f"`{key}`", house[key], f"{low} to {high}") for key, (low, high) in LIMITS.items())
    yield "`bombs_may_lead`", str(house["bombs_may_lead"]).lower(), "true or false"


def edition_limits():
    yield "What", "At most"
    yield "The file, once unzipped", f"{editions.MAX_BYTES // 2**10} KiB"
    yield "A line", f"{editions.MAX_LINE:,} characters"
    yield "Nesting", f"{files.MAX_DEPTH} levels"
    yield "A table or a list", f"{MAX_ENTRIES} entries"
    yield "The name", f"{MAX_NAME} characters"


def record_limits():
    yield "What", "At most"
    yield "A file, once unzipped", f"{record_files.MAX_BYTES // 2**20} MiB"
    yield "Nesting", f"{files.MAX_DEPTH} levels"
    yield "Lists and objects in a file", f"{record_files.MAX_BRACKETS:,}"
    yield "A record", f"{records.MAX_ROUNDS:,} rounds"
    yield "A move", f"{notation.MAX_TEXT:,} characters"


def soak_table():
    report = json.loads((DOCS.parent / "results" / "soak.json").read_text())
    workers = [worker for run in report["runs"] for worker in run["workers"]]
    yield f"`{report['command']}`", "Result"
    for name, count in sorted(report["totals"].items(), key=lambda total: -total[1]):
        yield name.replace("one_round", "one-round").replace("_", " ").capitalize(), f"{count:,}"
    yield (
        "Least memory of a worker after its first part",
        f"{min(w['first_mb'] for w in workers):.0f} MB",
    )
    yield "Most memory of a worker after any part", f"{max(w['most_mb'] for w in workers):.0f} MB"


TABLES = {
    "spaces": space_table,
    "actions": action_table,
    "questions": question_table,
    "summary": lambda: field_table(Summary),
    "observation": lambda: field_table(Observation, Summary),
    "state": lambda: field_table(Position, Observation),
    "holding": lambda: field_table(Holding),
    "move": lambda: field_table(MoveRow, Holding),
    "context": lambda: field_table(Context, Holding),
    "event": lambda: field_table(Event),
    "verbs": verb_table,
    "soak": soak_table,
    "rules": rule_table,
    "edition_limits": edition_limits,
    "record_limits": record_limits,
}


def markdown(rows):
    return markdown_table([list(map(str, row)) for row in rows])


def brought_up_to_date(text):
    return MARKED.sub(lambda found: found[1] + markdown(TABLES[found[2]]()) + found[3], text)


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        text = page.read_text(encoding="utf-8")
        if brought_up_to_date(text) != text:
            page.write_text(brought_up_to_date(text), encoding="utf-8")
