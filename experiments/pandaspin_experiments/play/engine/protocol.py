"""The protocol of `pandaspin engine`: one JSON object a line, and one reply to each."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict
from importlib.metadata import version
from typing import IO, Any, NamedTuple

import numpy as np

from pandaspin_agents import Agent, ForfeitError
from pandaspin_env import Edition, Game, IllegalMoveError, Move, PandaSpinError, RecordError
from pandaspin_env.errors import other_format, shown, unknown
from pandaspin_env.formats.arguments import SEEDS, as_seed, whole
from pandaspin_env.formats.files import UnreadableError
from pandaspin_env.formats.leniency import as_key
from pandaspin_env.formats.record_files import json_values
from pandaspin_env.game.settings import GAME_DEFAULTS
from pandaspin_env.game.telling import opening, play_and_tell
from pandaspin_env.render.events import deal_event
from pandaspin_env.render.questions import answer_words, question_words

from ...errors import AgentError, blaming
from ..advice import Adviser

FORMAT = 1
MAX_LINE = 4 * 1024 * 1024

Message = dict[str, Any]
# A request may not name a file, so the edition comes from the command line or in a record.
_SETTINGS = ("players", *(name for name in GAME_DEFAULTS if name != "edition"))


class ProtocolError(PandaSpinError):
    """The line is not a request that can be answered now."""


class Engine:
    """Answers requests, and keeps the game in play.

    Args:
        players: The agents that answer `choose`, by name. The first is the default.
        adviser: Answers `hint`. It is another instance, so a hint never changes a player's moves.
        edition: The edition of every game. None is the house edition, or a record's own.
        seed: Fixes the deals of games that are begun with no seed of their own.
    """

    def __init__(
        self,
        players: Mapping[str, Agent],
        adviser: Adviser,
        edition: Edition | None = None,
        seed: int | None = None,
    ) -> None:
        self._players, self._adviser, self._edition = players, adviser, edition
        self._default = self._player = next(iter(players))  # and that of the game in play
        self._seed, self._games_begun = as_seed(seed), 0
        self._game: Game | None = None
        self._running = True

    def serve(self, requests: IO[bytes], replies: IO[str]) -> None:
        """Reply to each line at once, until `quit` or the end of the input."""
        for line in _lines(requests):
            print(json.dumps(self.reply(line)), file=replies, flush=True)
            if not self._running:
                return

    def reply(self, line: bytes) -> Message:
        """Answer one line. A bad one gets `{"error": ...}`, and changes nothing."""
        echo = {}
        try:
            request = _parse(line)
            if "id" in request:
                echo["id"] = _checked_id(request.pop("id"))
            return echo | _command(request).answer(self, request)
        except PandaSpinError as error:
            forfeit = isinstance(error, AgentError) and isinstance(error.__cause__, ForfeitError)
            return echo | {"error": str(error)} | ({"forfeit": True} if forfeit else {})

    def _about(self, request: Message) -> Message:
        return {
            "format": FORMAT,
            "version": version("pandaspin"),
            "agent": self._default,
            "agents": list(self._players),
            "adviser": self._adviser.name,
            "commands": list(COMMANDS),
        }

    def _new(self, request: Message) -> Message:
        settings = {name: request[name] for name in _SETTINGS if name in request}
        seed = request.get("seed")
        if seed is None:
            seed = int(np.random.default_rng([self._seed, self._games_begun]).integers(SEEDS))
        if "record" not in request:
            game = Game(seed=seed, edition=self._edition, **settings)
        elif settings:
            raise ProtocolError(
                f"a record has its own settings; leave out {next(iter(settings))!r}"
            )
        else:
            game = Game.from_record(request["record"], self._edition, seed)
        player, viewer = self._named(request, self._default), _viewer(request, game)
        if request.get("seed") is not None:
            for name, agent in (*self._players.items(), (self._adviser.name, self._adviser.agent)):
                with blaming(name):
                    agent.reseed(seed)
        self._game, self._player, self._games_begun = game, player, self._games_begun + 1
        view = game.view(viewer)
        return _status(game) | {"told": [opening(view)], "events": [deal_event(view)]}

    def _moves(self, request: Message) -> Message:
        game = self._game_of(request)
        legal, view = game.legal_moves(), game.view(game.to_move)
        return _status(game) | {
            "question": question_words(view, legal) if legal else None,
            "moves": [str(move) for move in legal],
            "words": [answer_words(move, view, game.edition) for move in legal],
        }

    def _play(self, request: Message) -> Message:
        game, move = self._game_of(request), Move.parse(request["move"])
        if (viewer := _viewer(request, game)) is None:
            game.play(move)
            return _status(game)
        told = play_and_tell(game, move, viewer)
        return _status(game) | {"told": told.sentences, "events": told.events}

    def _choose(self, request: Message) -> Message:
        name = self._named(request, self._default if "record" in request else self._player)
        game = self._game_of(request)
        if game.to_move is None:
            raise IllegalMoveError("the game is over, so there is no move to choose")
        with blaming(name):
            return {"move": str(self._players[name].choose(game))}

    def _hint(self, request: Message) -> Message:
        game = self._game_of(request)
        move = self._adviser.hint(game)
        words = answer_words(move, game.view(game.to_move), game.edition)
        return {"move": str(move), "words": words}

    def _view(self, request: Message) -> Message:
        view = self._game_of(request).view(request["seat"])
        return {"view": asdict(view), "text": str(view)}

    def _picture(self, request: Message) -> Message:
        return {"svg": self._game_of(request).svg(request["seat"])}

    def _prompt(self, request: Message) -> Message:
        game = self._game_of(request)
        return {"prompt": game.prompt(request["seat"], rules=request.get("rules", False))}

    def _record(self, request: Message) -> Message:
        return {"record": self._game_of(request).record()}

    def _quit(self, request: Message) -> Message:
        self._running = False
        return {}

    def _named(self, request: Message, default: str) -> str:
        """The request's agent. It can only be one of those made at the start."""
        name = request.get("agent")
        if name is not None and not (isinstance(name, str) and name in self._players):
            raise ProtocolError(unknown("agent", name, self._players))
        return name or default

    def _game_of(self, request: Message) -> Game:
        """The game at the end of the request's record, or else the game in play."""
        if "record" in request:
            game = Game.from_record(request["record"], self._edition)
            entries = {as_key(key): value for key, value in request["record"].items()}
            if game.round > len(entries["rounds"]):  # the sender could not know our shuffle
                raise RecordError(f"the record lacks the deal of round {game.round}")
            return game
        if self._game is None:
            raise ProtocolError('there is no game yet; send {"command": "new"} first')
        return self._game


class Command(NamedTuple):
    """How a command is answered, and the keys that its request has."""

    answer: Callable[[Engine, Message], Message]
    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()


COMMANDS = {
    "about": Command(Engine._about),
    "new": Command(Engine._new, (), (*_SETTINGS, "seed", "record", "agent", "viewer")),
    "moves": Command(Engine._moves, (), ("record",)),
    "play": Command(Engine._play, ("move",), ("viewer",)),
    "choose": Command(Engine._choose, (), ("record", "agent")),
    "hint": Command(Engine._hint, (), ("record",)),
    "view": Command(Engine._view, ("seat",), ("record",)),
    "picture": Command(Engine._picture, ("seat",), ("record",)),
    "prompt": Command(Engine._prompt, ("seat",), ("rules", "record")),
    "record": Command(Engine._record),
    "quit": Command(Engine._quit),
}


def _lines(stream: IO[bytes]) -> Iterator[bytes]:
    """Each line. One past the limit is cut just after it, and its rest is never held."""
    while line := stream.readline(MAX_LINE + 1):
        yield line
        while line and not line.endswith(b"\n"):
            line = stream.readline(MAX_LINE)


def _parse(line: bytes) -> Message:
    if len(line) > MAX_LINE:
        raise ProtocolError(f"the line is longer than the limit of {MAX_LINE:,} bytes")
    try:
        values = list(json_values(line.decode("utf-8-sig"), "request"))
    except UnicodeDecodeError:
        raise ProtocolError("the line is not UTF-8") from None
    except UnreadableError as error:
        raise ProtocolError(f"the line {error}") from None
    if len(values) != 1 or not isinstance(values[0], dict):
        raise ProtocolError('a line holds one JSON object, such as {"command": "about"}')
    return values[0]


def _checked_id(value: Any) -> Any:
    if type(value) not in (int, str):
        raise ProtocolError(f"id must be text or a whole number, not {shown(value)}")
    return value


def _command(request: Message) -> Command:
    """The request's command, once its keys are checked."""
    if request.get("format", FORMAT) != FORMAT:
        raise ProtocolError(other_format(request["format"], FORMAT))
    name = request.get("command")
    if name is None:
        raise ProtocolError(f"the request needs a 'command', one of {', '.join(COMMANDS)}")
    if not isinstance(name, str) or name not in COMMANDS:
        raise ProtocolError(unknown("command", name, COMMANDS))
    command = COMMANDS[name]
    keys = (*command.required, *command.optional, "command", "id", "format")
    for key in request:
        if key not in keys:
            raise ProtocolError(f"{name}: {unknown('key', key, keys)}")
    for key in command.required:
        if request.get(key) is None:
            raise ProtocolError(f"{name} needs the key {key!r}")
    return command


def _status(game: Game) -> Message:
    return {
        "to_move": game.to_move,
        "round": game.round,
        "scores": game.scores,
        "winner": game.winner,
    }


def _viewer(request: Message, game: Game) -> int | None:
    viewer = request.get("viewer")
    return None if viewer is None else whole("viewer", viewer, 0, game.players - 1)
