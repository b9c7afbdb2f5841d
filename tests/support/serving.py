"""A real server on loopback, and saved games to start it from."""

import json
import socket
import threading
from contextlib import contextmanager

import uvicorn

from pandaspin_experiments.cli.serve import ServeOptions, lobby_for
from pandaspin_experiments.play.web.server import make_app

MARKUP = "<img src=x onerror=alert(1)></script>[bold]&amp;"


def quick_app(shared=False, **options):
    """It keeps its games below the working folder."""
    quick = {"opponents": ("greedy",), "adviser": "greedy", "seed": 0, "pause": 0}
    options = ServeOptions(**quick | options)
    return make_app(lobby_for(options)[0], options.pause, ["localhost"], shared)


@contextmanager
def served(port=0, **options):
    """The address of a server that was started with these options."""
    server = uvicorn.Server(uvicorn.Config(quick_app(**options), log_level="warning", ws="none"))
    with socket.create_server(("127.0.0.1", port)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
        finally:
            server.should_exit = True
            thread.join()


def saved(game, folder, **more):
    path = folder / "saved.json"
    path.write_text(json.dumps(game.record() | more))
    return path
