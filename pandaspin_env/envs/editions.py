"""Several editions in one batch. Each has a block of neighbouring games."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

from ..errors import SettingError, shown
from ..formats.arguments import as_edition
from ..formats.editions import Edition
from ..game.settings import EnvSettings, check_env
from ..typing import Bytes, FilePath

Blocks = list[tuple[slice, Edition]]


def shared_out(
    editions: Sequence[Edition | FilePath], games: int, players: int, settings: EnvSettings
) -> Blocks:
    """The games in equal shares, with the settings checked against each edition."""
    if isinstance(editions, str) or not isinstance(editions, Sequence):
        raise SettingError(f"editions must be a list of editions, not {shown(editions)}")
    if not 0 < len(editions) <= games:
        raise SettingError(f"{games} games take 1 to {games} editions, not {len(editions)}")
    if settings.get("edition") is not None:
        raise SettingError("give edition or editions, not both")
    read = [as_edition(edition) for edition in editions]
    blocks = blocks_of(read[game * len(read) // games] for game in range(games))
    for _, edition in blocks:
        check_env(players, {**settings, "edition": edition})
    return blocks


def blocks_of(editions: Iterable[Edition]) -> Blocks:
    """From an edition for each game."""
    blocks, start = [], 0
    for _, group in groupby(editions, id):
        same = list(group)
        blocks.append((slice(start, start := start + len(same)), same[0]))
    return blocks


def each_games(blocks: Blocks) -> Iterator[Edition]:
    return (edition for games, edition in blocks for _ in range(games.start, games.stop))


def as_blocks(editions: Edition | Blocks, games: int) -> Blocks:
    return [(slice(0, games), editions)] if isinstance(editions, Edition) else editions


def by_edition(
    call: Callable[[int, int, Bytes], None], blocks: Blocks
) -> Callable[[int, int], None]:
    """A call over any span of games, from one over a span and its packed edition."""

    def each(start: int, stop: int) -> None:
        for games, edition in blocks:
            if games.start < stop and start < games.stop:
                call(max(start, games.start), min(stop, games.stop), edition.packed)

    return each
