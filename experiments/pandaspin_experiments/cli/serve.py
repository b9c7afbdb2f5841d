"""`pandaspin serve`: a game against agents, in a browser."""

import ipaddress
import socket
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import uvicorn

import pandaspin_agents
from pandaspin_agents import Agent
from pandaspin_env import SettingError
from pandaspin_env.formats.arguments import whole

from ..options import named_agent, parse
from ..play.options import SessionOptions
from ..play.readiness import get_ready
from ..play.replay.review import REVIEWER, check_reviewer
from ..play.roster import Roster
from ..play.web.games import STAND_IN
from ..play.web.kept import GameFolder
from ..play.web.lobby import Lobby
from ..play.web.server import make_app

MAX_PAUSE = 60
MAX_CONNECTIONS = 256


@dataclass(frozen=True, kw_only=True)
class ServeOptions(SessionOptions):
    """Play Panda Spin against agents, in a browser."""

    agents: tuple[str, ...] = ()
    """More agents for the page's new games. With no opponents named, all the built-in ones."""
    reviewer: str = REVIEWER
    """The agent whose value gives the winning chances in a review."""
    games: Path = Path("pandaspin-games")
    """The folder in which every game is kept as its record. A restart goes on with them."""
    host: str = "127.0.0.1"
    """The address to listen on. Anyone who can reach it can play."""
    port: int = 8000
    """0 takes any free port."""
    pause: float = 0.9
    """Seconds before each opponent's turn, so that you can follow them."""


def main(argv: Sequence[str]) -> None:
    """Run the command with these arguments."""
    options = parse(ServeOptions, "serve", argv)
    options.refuse_unused(argv)
    with _listen(options.host, whole("port", options.port, 0, 65535)) as listener:
        address, port, *_ = listener.getsockname()
        bound = ipaddress.ip_address(address)
        lobby, agents = lobby_for(options)
        get_ready(agents)
        names = ["localhost", options.host, *([] if bound.is_loopback else [socket.gethostname()])]
        app = make_app(lobby, options.pause, names, shared=not bound.is_loopback)
        host = f"[{address}]" if bound.version == 6 else address
        host = "localhost" if bound.is_unspecified else host
        print(f"Panda Spin is at http://{host}:{port}/  (Ctrl-C stops it)", flush=True)
        print(f"Its games are kept in {options.games}", flush=True)
        if not bound.is_loopback:
            print("It has no password: anyone who can reach this machine can play.", flush=True)
        config = uvicorn.Config(
            app,
            log_level="warning",
            ws="none",
            limit_concurrency=MAX_CONNECTIONS,
            timeout_graceful_shutdown=1,
        )
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def lobby_for(options: ServeOptions) -> tuple[Lobby, dict[str, Agent]]:
    """The games, and an instance of every agent that they may use, by source.

    Raises:
        PandaSpinError: An option is wrong, or an agent cannot be made.
    """
    if not 0 <= options.pause <= MAX_PAUSE:
        raise SettingError(f"pause must be from 0 to {MAX_PAUSE} seconds, not {options.pause}")
    first, roster = options.session(), Roster()
    for name, source in first.sources.items():
        roster.add(name, source)
    for entry in options.agents:
        roster.enter(entry)
    ladder = () if options.agents or options.opponents else pandaspin_agents.LADDER
    roster.sources = {name: name for name in (*pandaspin_agents.LEVELS, *ladder)} | roster.sources
    adviser, (name, reviewer) = named_agent(options.adviser)[1], named_agent(options.reviewer)
    sources = dict.fromkeys([*roster.sources.values(), adviser, reviewer, STAND_IN])
    agents = {
        each: pandaspin_agents.make(each, options.seed, first.game.edition) for each in sources
    }
    if reviewer != REVIEWER:
        check_reviewer(name, agents[reviewer])
    return Lobby(options, first, roster, options.reviewer, GameFolder(options.games)), agents


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if not host:  # which the system would take for every address
        raise SettingError("host must be an address or a name")
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, TypeError, UnicodeError) as error:
        reason = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise SettingError(f"cannot listen on {host}, port {port}: {reason}") from None
