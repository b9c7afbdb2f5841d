"""`pandaspin serve`: a game against agents, in a browser."""

import ipaddress
import socket
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import uvicorn
from starlette.applications import Starlette

import pandaspin_agents
from pandaspin_env import Game, SettingError
from pandaspin_env.formats.arguments import whole

from ..options import named_agent, parse
from ..play.options import SessionOptions
from ..play.replay.review import REVIEWER, Reviewer
from ..play.roster import Roster, is_built_in, made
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
    """The agent that reviews a finished game. It must have a value."""
    host: str = "127.0.0.1"
    """The address to listen on. Anyone who can reach it can play."""
    port: int = 8000
    """0 takes any free port."""
    pause: float = 0.9
    """Seconds before each opponent's turn, so that you can follow them."""


def main(argv: Sequence[str]) -> None:
    """Run the command with these arguments."""
    options = parse(ServeOptions, "serve", argv)
    with _listen(options.host, whole("port", options.port, 0, 65535)) as listener:
        address, port, *_ = listener.getsockname()
        bound = ipaddress.ip_address(address)
        app = app_for(options, [] if bound.is_loopback else [socket.gethostname()])
        host = f"[{address}]" if bound.version == 6 else address
        host = "localhost" if bound.is_unspecified else host
        print(f"Panda Spin is at http://{host}:{port}/  (Ctrl-C stops it)", flush=True)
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


def app_for(options: ServeOptions, host_names: Sequence[str] = ()) -> Starlette:
    """Make the web application, and check every agent that it offers.

    Args:
        options: The command's options.
        host_names: More names for the server to answer to.

    Raises:
        PandaSpinError: An option is wrong, or an agent cannot be made.
    """
    if not 0 <= options.pause <= MAX_PAUSE:
        raise SettingError(f"pause must be from 0 to {MAX_PAUSE} seconds, not {options.pause}")
    first, roster = options.session(), Roster()
    edition = first.game.edition
    for name, source in first.sources.items():
        roster.add(name, source)
    for entry in options.agents:
        roster.enter(entry)
    ladder = () if options.agents or options.opponents else pandaspin_agents.LADDER
    roster.sources = {name: name for name in (*pandaspin_agents.LEVELS, *ladder)} | roster.sources
    for source in {*roster.sources.values(), named_agent(options.adviser)[1]}:
        agent = pandaspin_agents.make(source, options.seed, edition)
        if is_built_in(source):  # any compiling is better done before a request
            agent.choose(Game(2, seed=0, edition=edition))
    if options.reviewer != REVIEWER:
        Reviewer(*made(options.reviewer, options.seed, edition))
    names = ["localhost", options.host, *host_names]
    return make_app(Lobby(options, first, roster, options.reviewer), options.pause, names)


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if not host:  # which the system would take for every address
        raise SettingError("host must be an address or a name")
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, TypeError, UnicodeError) as error:
        reason = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise SettingError(f"cannot listen on {host}, port {port}: {reason}") from None
