"""`pandaspin edition`: write a file of cards to edit, or check one."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from tyro.conf import Positional

from pandaspin_env import Edition, SettingError
from pandaspin_env.constants import RANK_OF, VALUE_NAMES, VALUES
from pandaspin_env.formats.edition_check import MAX_NAME
from pandaspin_env.formats.editions import HOUSE_FILE
from pandaspin_env.render.decoding import card_of

from ..exact.pockets import pocket_named
from ..options import parse
from ..reporting.markup import text_table
from ..storage import write

HEADER = """\
# An edition of Panda Spin for pandaspin: every number and card that the rules leave open.
# It began as a copy of the house edition, which is not the publisher's card list.
# Edit it, check it with `pandaspin edition check FILE`, and play it with `--edition FILE`.
"""


@dataclass(frozen=True)
class EditionOptions:
    """Write a file of cards to edit, or check one."""

    action: Positional[Literal["new", "check"]]
    """new: write a commented copy of the house edition. check: list problems or show the cards."""
    file: Positional[Path]
    """The edition's TOML file."""
    task: str | None = None
    """With new: write the edition of a pocket task, such as pocket-small-v0."""
    random: int | None = None
    """With new: write the random edition of this seed."""


def main(argv: Sequence[str]) -> None:
    options = parse(EditionOptions, "edition", argv)
    if options.action == "check" and (options.task, options.random) != (None, None):
        raise SettingError("--task and --random are for 'edition new'")
    if options.action == "new":
        cards = None if options.random is None else Edition.random(options.random)
        if options.task is not None:
            cards = pocket_named(options.task).edition(cards)
        write_copy(options.file, cards)
        print(f"Wrote {options.file}. Edit it, then run: pandaspin edition check {options.file}")
    else:
        edition = Edition.load(options.file)
        print(f"{options.file} is a valid edition.\n\n{describe(edition)}")


def write_copy(path: Path, edition: Edition | None = None) -> None:
    """Write an edition; by default the house one, with its comments, named after the file."""
    if path.exists():
        raise SettingError(f"{path} already exists; choose another name")
    if edition is not None:
        write(path, edition.to_toml())
        return
    house = Edition.house().name
    name = "".join(filter(str.isprintable, path.stem))[:MAX_NAME].strip()
    if name.lower() in ("", house):
        name = "my-cards"
    _, body = HOUSE_FILE.read_text(encoding="utf-8").split("\n\n", 1)
    write(path, f"{HEADER}\n" + body.replace(f'"{house}"', json.dumps(name, ensure_ascii=False)))


def describe(edition: Edition) -> str:
    data, house = edition.to_dict(), Edition.house()
    title = f"{edition.name} (fingerprint {edition.fingerprint})"
    if edition.fingerprint == house.fingerprint:
        title += "\nIt plays exactly as the house edition."
    elif edition.name.lower() == house.name:
        title += "\nIt has the house edition's name but other cards: give it a name of its own."
    rules = ((key, str(value).lower()) for key, value in data["rules"].items() if key != "deck")
    if edition.deck:
        title += f"\nIts deck has only {len(edition.deck)} cards: {' '.join(edition.deck)}"
    cards = (card_of(card, edition, 0) for card in range(len(RANK_OF)) if RANK_OF[card] == VALUES)
    elements = ((card.name, f"beats {card.beats}") for card in cards)
    return "\n\n".join([title, *map(text_table, (rules, _cards(data), elements))])


def _cards(data: dict[str, Any]) -> Iterable[Sequence[str]]:
    """A row for each white value, with its blue side in each suit."""
    animals = {its["value"]: (name, its["ability"]) for name, its in data["animals"].items()}
    yield ("white", "animal", "ability", *data["blue"])
    for value in VALUE_NAMES:
        sides = (suit[value] for suit in data["blue"].values())
        yield (value, *animals.get(value, ("panda", "")), *sides)
