"""The record format: checking a record's set-up and deals, and writing one."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..engine.jit.primitives import bits, opened
from ..engine.rules.cards import ANIMAL_NAMES, NONE, SUIT_OF
from ..engine.rules.rounds import ALL_MANDATES
from ..engine.rules.state import Settings, State
from ..errors import (
    EditionError,
    MalformedMoveError,
    RecordError,
    SettingError,
    listed,
    other_format,
    shown,
)
from ..formats.arguments import as_edition, choice, whole
from ..formats.edition_text import straightened
from ..formats.editions import Edition
from ..formats.leniency import as_key, as_number, as_switch, as_word
from ..formats.names import CARD_IDS, CARD_NAMES, SUIT_NAMES, TILE_NAMES
from ..formats.notation import Move, read_card
from ..typing import FilePath
from .settings import Setup, check_game

FORMAT = 1
MAX_ROUNDS = 10_000


@dataclass(frozen=True)
class Deal:
    """All the chance in one round."""

    mandate: int
    deck: tuple[int, ...]

    @classmethod
    def of(cls, state: State) -> "Deal":
        return cls(int(state.mandate), tuple(state.deck[: state.deck_size].tolist()))

    def put(self, state: State) -> None:
        state.mandate, state.deck_size = self.mandate, len(self.deck)
        state.deck[: len(self.deck)] = self.deck


@dataclass(frozen=True)
class Script:
    """A checked record. Its moves are checked as they are played."""

    setup: Setup
    starter: int
    deals: tuple[Deal, ...]
    moves: tuple[Sequence[Any], ...]


def read_record(record: Any, edition: Edition | FilePath | None) -> Script:
    """Check a record. `edition` is for one that does not carry its own."""
    if not isinstance(record, Mapping):
        raise RecordError(f"a record is a JSON object, not {shown(record)}")
    given = None if edition is None else as_edition(edition)
    record = _by_key(record)
    if as_number(_entry(record, "format")) != FORMAT:
        raise RecordError(other_format(record["format"], FORMAT))
    try:
        setup = check_game(
            players=_typed(_entry(record, "players")),
            suits=_list(_entry(record, "suits"), "suits"),
            panda=_entry(record, "panda"),
            abilities=_typed(_entry(record, "abilities"), as_switch),
            variant=_typed(_entry(record, "variant"), as_switch),
            mandate=record.get("mandates"),
            edition=_edition_of(record, given),
        )
        last_round = whole("last_round", _typed(record.get("last_round") or 0), 0, MAX_ROUNDS)
        starter = whole("starter", _typed(_entry(record, "starter")), 0, setup.players - 1)
    except (SettingError, EditionError) as error:
        raise RecordError(str(error)) from None

    rounds = _list(_entry(record, "rounds"), "rounds")
    if len(rounds) > MAX_ROUNDS:
        raise RecordError(f"a record may hold {MAX_ROUNDS:,} rounds, not {len(rounds):,}")
    settings = opened(setup.data, Settings)
    settings.last_round = last_round
    deals, moves = [], []
    for number, round_ in enumerate(rounds, 1):
        try:
            if not isinstance(round_, Mapping):
                raise RecordError(f"expected an object with a deck, not {shown(round_)}")
            round_ = _by_key(round_)
            deals.append(Deal(_mandate(round_, settings), _deck(round_, settings, setup.edition)))
            moves.append(_list(round_.get("moves", []), "moves"))
        except (RecordError, SettingError, MalformedMoveError) as error:
            raise RecordError(f"round {number}: {error}") from None
    return Script(setup, starter, tuple(deals), tuple(moves))


def write_record(
    opening: State,
    edition: Edition,
    deals: Sequence[Deal],
    moves: Sequence[Sequence[Move]],
) -> dict[str, Any]:
    """A record, from the state before the first deal, and each round's deal and moves."""
    record: dict[str, Any] = {
        "format": FORMAT,
        "edition": edition.name,
        "players": int(opening.players),
        "suits": [SUIT_NAMES[suit] for suit in bits(opening.suits)],
        "panda": TILE_NAMES[opening.tile],
        "abilities": bool(opening.abilities),
        "variant": bool(opening.variant),
        "starter": int(opening.starter),
    }
    if opening.mandates != ALL_MANDATES and (opening.abilities or opening.variant):
        record["mandates"] = [ANIMAL_NAMES[mandate] for mandate in bits(opening.mandates)]
    if opening.last_round:
        record["last_round"] = int(opening.last_round)
    if edition != Edition.house():
        record["edition_data"] = edition.to_dict()
    record["rounds"] = [
        {
            "mandate": None if deal.mandate == NONE else ANIMAL_NAMES[deal.mandate],
            "deck": [CARD_NAMES[card] for card in deal.deck],
            "moves": [str(move) for move in played],
        }
        for deal, played in zip(deals, moves, strict=True)
    ]
    return record


def _by_key(data: Mapping[Any, Any]) -> dict[str, Any]:
    """The entries by their keys in standard spelling. One written that way goes before others."""
    return {as_key(key): value for key, value in data.items()} | dict(data)


def _typed(value: Any, read: Callable[[Any], Any] = as_number) -> Any:
    """The value as `read` takes it; or, if it cannot, as written, for the error to quote."""
    return value if read(value) is None else read(value)


def _entry(data: Mapping[str, Any], key: str) -> Any:
    if data.get(key) is None:
        raise RecordError(f"{key!r} is missing")
    return data[key]


def _list(value: Any, key: str) -> Sequence[Any]:
    if not isinstance(value, list | tuple):
        raise RecordError(f"{key!r} must be a list, not {shown(value)}")
    return value


def _edition_of(record: Mapping[str, Any], given: Edition | None) -> Edition:
    """The edition that the record was played with. One that is given must be that one."""
    name = _entry(record, "edition")

    def is_named(edition: Edition) -> bool:
        # Some records spell a name's curly quotes as straight ones.
        return straightened(as_word(name)) == straightened(as_word(edition.name))

    if record.get("edition_data") is not None:
        own = Edition(record["edition_data"], "the record's 'edition_data'")
    elif is_named(Edition.house()):
        own = Edition.house()
    elif given is None:
        raise RecordError(f"the record needs the edition {shown(name)}, and does not carry it")
    else:
        own = given
    for edition in (own, given or own):
        if not is_named(edition):
            raise RecordError(f"the record is of the edition {shown(name)}, not {edition.name!r}")
    if given is not None and given.fingerprint != own.fingerprint:
        raise RecordError(f"the edition given is named {given.name!r}, but is not the record's")
    return own


def _mandate(round_: Mapping[str, Any], settings: Settings) -> int:
    if settings.abilities or settings.variant:
        return choice("mandate", _entry(round_, "mandate"), ANIMAL_NAMES)
    if round_.get("mandate") is not None:
        raise RecordError(f"the base game has no mandate, but it is {shown(round_['mandate'])}")
    return NONE


def _deck(round_: Mapping[str, Any], settings: Settings, edition: Edition) -> tuple[int, ...]:
    names = _list(_entry(round_, "deck"), "deck")
    if len(names) > 2 * len(CARD_NAMES):
        raise RecordError(f"the deck has {len(names):,} cards")
    deck = tuple(CARD_IDS[read_card(name)] for name in names)
    suits = set(bits(settings.suits))
    cards = (CARD_IDS[name] for name in edition.deck or CARD_NAMES)
    in_play = Counter(card for card in cards if SUIT_OF[card] in suits)
    faults = [
        f"{fault} {listed(CARD_NAMES[card] for card in cards)}"
        for fault, cards in (
            ("lacks", in_play - Counter(deck)),
            ("has an extra", Counter(deck) - in_play),
        )
        if cards
    ]
    if faults:
        raise RecordError(f"the deck {' and '.join(faults)}")
    return deck
