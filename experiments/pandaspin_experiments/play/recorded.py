"""Taking a game from a file of records, to go over it move by move."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pandaspin_env import Game, Move, SettingError, load_records
from pandaspin_env.formats.arguments import as_seed
from pandaspin_env.render.phrases import counted, printable


def pick_record(path: Path, number: int) -> dict[str, Any]:
    """One of a file's records, counted from 1."""
    records = load_records(path)
    if not 1 <= number <= len(records):
        raise SettingError(f"{path} holds {counted(len(records), 'game')}, so no game {number}")
    return records[number - 1]


def rewound(
    record: Mapping[str, Any], edition: str | None, seed: int | None = 0
) -> tuple[Game, list[Move]]:
    """The record's game before its first move, and the moves. `seed` shuffles any later rounds."""
    checked = Game.from_record(record, edition, as_seed(seed)).record()
    moves = [Move.parse(move) for round_ in checked["rounds"] for move in round_["moves"]]
    unplayed = [{**round_, "moves": []} for round_ in checked["rounds"]]
    # A seed that has dealt this game's first rounds would deal the same cards again.
    later = as_seed(seed) + len(unplayed)
    return Game.from_record({**checked, "rounds": unplayed}, seed=later), moves


def seat_names(record: Mapping[str, Any], players: int) -> list[str]:
    """Who sat where, by the record's optional key `agents`. A name that is missing is empty."""
    names = record.get("agents")
    if not isinstance(names, list) or len(names) != players:
        return [""] * players
    return [printable(name[:200]) if isinstance(name, str) else "" for name in names]


def saved_sources(record: Mapping[str, Any], names: Iterable[str]) -> dict[str, str]:
    """What each agent was made from. Trust only a built-in one: a class would run code."""
    sources = record.get("agent_sources")
    renamed = sources if isinstance(sources, dict) else {}
    return {name: str(renamed.get(name, name)) for name in names}


def stand_ins(record: Mapping[str, Any]) -> list[tuple[int, str]]:
    """Each turn that another agent took for a seat: the number of moves before it, and who."""
    turns = record.get("stand_ins")
    return [
        (turn[0], printable(turn[1][:200]))
        for turn in (turns if isinstance(turns, list) else ())
        if isinstance(turn, list) and list(map(type, turn)) == [int, str]
    ]
