"""Games as arrays to learn from, out of records or played by any agents."""

import os
from collections import namedtuple
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Unpack

import numpy as np

from pandaspin_env import BatchEnv, Edition, Game, PandaSpinError, SettingError, load_records
from pandaspin_env.constants import ACTIONS, EVENT_SIZE, OBSERVATION_SIZE, win_rewards
from pandaspin_env.envs.batch import seeds_from
from pandaspin_env.envs.opponents import Lineup
from pandaspin_env.envs.seating.memory import earlier_decisions
from pandaspin_env.envs.seating.seats import reseed
from pandaspin_env.formats.arguments import as_edition, choice, whole
from pandaspin_env.game.settings import DEFAULT_PLAYERS, EnvSettings, as_history, check_env
from pandaspin_env.typing import Array, Bytes, FilePath

from .registry import make

GAMES_AT_ONCE = 1024


@dataclass(frozen=True, eq=False)
class Dataset:
    """A row for each decision, game by game, in the order of play. Forced actions have no row.

    Attributes:
        observations: `[rows, observation size]`, of the seat to move.
        masks: `[rows, actions]`.
        actions: The action taken.
        seats: The seat that took it.
        returns: All that the seat was paid from that action on. NaN if the game did not finish.
        games: The game's number, from 0.
        history: `[rows, events, fields]`. It has no events unless history was asked for.
    """

    observations: Bytes
    masks: Bytes
    actions: Array
    seats: Array
    returns: Array
    games: Array
    history: Bytes

    def __len__(self) -> int:
        return len(self.actions)

    def __getitem__(self, rows: Any) -> Any:
        """Some of the rows, as in `data[data.seats == 0]`.

        One row is a named tuple with the same fields, which torch's `DataLoader` can batch.
        """
        kind = Row if isinstance(rows, int | np.integer) else Dataset
        return kind(*(column[rows] for column in vars(self).values()))


Row = namedtuple("Row", [field.name for field in fields(Dataset)])  # type: ignore[misc]


def from_records(
    records: FilePath | Mapping[str, Any] | Iterable[Mapping[str, Any]],
    edition: Edition | FilePath | None = None,
    reward: str = "win",
    history: int | str = 0,
) -> Dataset:
    """Turn game records into arrays.

    Args:
        records: A file of records, one record, or several.
        edition: The records' edition, if they do not carry it.
        reward: `win` or `points`, as in the environments.
        history: How many events of history each row holds.

    Raises:
        PandaSpinError: A record cannot be replayed. The message has its number.

    Example:
        >>> game = Game(players=2, seed=0, episode="round")
        >>> while game.winner is None:
        ...     game.play(game.legal_moves()[0])
        >>> sorted(set(from_records(game.record()).returns.tolist()))
        [-1.0, 1.0]
    """
    points, events = choice("reward", reward, ("win", "points")), as_history(history)
    cards = None if edition is None else as_edition(edition)
    if isinstance(records, str | os.PathLike):
        records = load_records(records)
    parts = [_blank(0, events)]
    for number, record in enumerate([records] if isinstance(records, Mapping) else records):
        try:
            game = Game.from_record(record, cards)
        except PandaSpinError as error:
            error.args = (f"record {number + 1}: {error.args[0]}", *error.args[1:])
            raise
        parts.append(_replayed(game, bool(points), events))
        parts[-1].games[:] = number
    return _joined(parts)


def collect(
    agents: Any,
    games: int,
    players: int | None = None,
    seed: int | None = None,
    **settings: Unpack[EnvSettings],
) -> Dataset:
    """Let agents play in batches, and keep every decision.

    Args:
        agents: One agent for all the seats, or a list with one for each. An agent is anything
            that `make` takes.
        games: How many games. Each is played to its end.
        players: Seats in each game. By default, as many as the list has, or else 3.
        seed: Decides the deals, and seeds the agents.
        **settings: As for `pandaspin_v0.env`. `reward` decides the returns, and `history` how
            many events each row holds.

    Raises:
        SettingError: A setting or an agent is not one of those allowed.
        IllegalMoveError: An agent played an illegal action.

    Example:
        >>> data = collect(["heuristic", "random"], games=10, seed=0, episode="round")
        >>> good = data[data.seats == 0]
        >>> good.masks.shape == (len(good), 409)
        True
    """
    several = isinstance(agents, Sequence) and not isinstance(agents, str)
    if players is None:
        players = len(agents) if several else DEFAULT_PLAYERS
    episodes = check_env(players, settings)
    if several and len(agents) != players:
        raise SettingError(f"{players} players need {players} agents, not {len(agents)}")
    made = [make(each, None, episodes.setup.edition) for each in (agents if several else [agents])]
    seeds, parts = seeds_from(seed, whole("games", games, 1)), []
    for first in range(0, games, GAMES_AT_ONCE):
        own = seeds[first : first + GAMES_AT_ONCE].tolist()
        lineup = Lineup(made, np.tile(np.arange(players) * several, (len(own), 1)))
        if seed is not None:
            reseed(lineup, own[0])
        settings["history"] = max(episodes.history, lineup.history)
        batch = BatchEnv(len(own), players, **settings)
        parts.append(_played(batch, lineup, own, episodes.history))
        parts[-1].games[:] += first
    return _joined(parts)


def _replayed(game: Game, points: bool, events: int) -> Dataset:
    data = _blank(sum(1 for _ in earlier_decisions(game)), events)
    gains = np.zeros((len(data), game.players))
    for row, (past, action) in enumerate(earlier_decisions(game)):
        seat = past.to_move or 0
        seen = past.observe(seat, events)
        data.observations[row], data.masks[row] = seen["observation"], seen["action_mask"]
        data.actions[row], data.seats[row], data.history[row] = action, seat, seen.get("history", 0)
        gains[row] = np.subtract(game.scores, past.scores)
    if game.winner is None:
        data.returns[:] = np.nan
    elif points:
        data.returns[:] = gains[np.arange(len(data)), data.seats] - gains.mean(axis=1)
    else:
        data.returns[:] = win_rewards(game.winner, game.players)[data.seats]
    return data


def _played(batch: BatchEnv, lineup: Lineup, seeds: list[int], events: int) -> Dataset:
    step, going, parts = batch.reset(seeds), np.ones(batch.games, bool), []
    paid = np.zeros((batch.games, batch.players))
    while going.any():
        actions, games = lineup.act(step, going), np.flatnonzero(going)
        seats, history = step.seat[games], np.zeros((len(games), 0, EVENT_SIZE), np.int8)
        if events and step.history is not None:
            history = step.history[games, -events:]
        seen = step.observation[games], step.action_mask[games]
        # A return is the game's total, which is added at the end, less what was paid before.
        before = paid[games, seats].astype(np.float32)
        parts.append(Dataset(*seen, actions[games], seats, -before, games, history))
        step = lineup.step(batch, actions, going)
        paid += step.rewards
        paid[step.truncated] = np.nan
        going &= ~(step.terminated | step.truncated)
    data = _joined(parts)
    data.returns[:] += paid[data.games, data.seats]
    return data[np.argsort(data.games, kind="stable")]


def _blank(rows: int, events: int) -> Dataset:
    seen = np.zeros((rows, OBSERVATION_SIZE), np.int8), np.zeros((rows, ACTIONS), np.int8)
    actions, seats, games = np.zeros((3, rows), np.int64)
    history = np.zeros((rows, events, EVENT_SIZE), np.int8)
    return Dataset(*seen, actions, seats, np.zeros(rows, np.float32), games, history)


def _joined(parts: list[Dataset]) -> Dataset:
    columns = zip(*(vars(part).values() for part in parts), strict=True)
    return Dataset(*map(np.concatenate, columns))
