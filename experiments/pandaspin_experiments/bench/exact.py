"""An iteration of CFR+ and the best responses, beside other solvers, in tree nodes a second.

Ours runs on the smallest pocket task. The others run on Liar's Dice, which is of a similar size,
and which OpenSpiel has in C++. Each uses one core.
"""

import io
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import cache, partial
from importlib.util import find_spec
from typing import Any

from pandaspin_env.extras import require
from pandaspin_env.tree.cfr import CFRPlus

from ..exact import SmallGame
from .timing import Workload

# The rolls of two dice; then, for each roll, any rising series of the 12 bids and a challenge.
LIARS_DICE_NODES = 1 + 6 + 36 * (2**13 - 1)
WARM_UP = 2  # iterations, so that the best responses have a policy to answer
LABELS = {
    "cfr": "pandaspin, CFR+",
    "response": "pandaspin, best responses",
    "three_response": "pandaspin, best responses at 3 seats",
    "openspiel_cfr": "OpenSpiel, CFR+",
    "openspiel_response": "OpenSpiel, best responses",
    "liteefg_cfr": "LiteEFG, CFR+",
    "liteefg_response": "LiteEFG, best responses",
}
Solver = tuple[int, Callable[[], Any], Callable[[], Any]]
"""A tree's nodes, an iteration, and the best responses to the average policy."""


def workloads() -> dict[str, Callable[[], Workload]]:
    """What makes each workload of `LABELS`. LiteEFG's are there only if it is installed."""
    solvers = {"": _ours, "openspiel_": _openspiel}
    solvers |= {"liteefg_": _liteefg} if find_spec("LiteEFG") else {}
    shared = {prefix: cache(solver) for prefix, solver in solvers.items()}
    return {
        prefix + name: partial(_workload, solver, name == "cfr")
        for prefix, solver in shared.items()
        for name in ("cfr", "response")
    } | {"three_response": partial(_workload, partial(_ours, "pocket-three-v0"), False)}


def _workload(solver: Callable[[], Solver], iterates: bool) -> Workload:
    nodes, iterate, respond = solver()
    for _ in range(WARM_UP):
        iterate()

    def work() -> int:
        (iterate if iterates else respond)()
        return nodes

    return work


def _ours(task: str = "pocket-small-v0") -> Solver:
    (tree,) = SmallGame(task).trees
    solver = CFRPlus(tree)
    return tree.nodes, solver.iterate, solver.best_responses


def _openspiel() -> Solver:
    require("bench", "pyspiel")
    import pyspiel

    game = pyspiel.load_game("liars_dice")
    solver = pyspiel.CFRPlusSolver(game)
    respond = partial(pyspiel.exploitability, game, solver.average_policy())
    return LIARS_DICE_NODES, solver.evaluate_and_update_policy, respond


def _liteefg() -> Solver:
    """The first time, it converts the game and keeps the result in ~/game_instances."""
    import LiteEFG
    import pyspiel

    with redirect_stdout(io.StringIO()):  # it prints a banner
        game = LiteEFG.OpenSpielEnv(pyspiel.load_game("liars_dice"))
        graph = LiteEFG.baselines.CFRplus.graph()
    game.set_graph(graph)

    def iterate() -> None:
        graph.update_graph(game)
        game.update_strategy(graph.current_strategy())

    respond = partial(game.exploitability, graph.current_strategy(), "linear-avg-iterate")
    return LIARS_DICE_NODES, iterate, respond
