"""`solve` and `exploit --exact` as functions, with results to print and to save."""

import sys
import warnings
from typing import Any

from pandaspin_agents.tabular import FILE_NAME
from pandaspin_env import SettingError
from pandaspin_env.constants import ANIMAL_NAMES, NONE
from pandaspin_env.formats.arguments import as_seed, whole
from pandaspin_env.typing import FilePath

from .. import storage
from ..errors import AgentError, blaming
from ..jobs.runner import JobRunner
from ..reporting.provenance import as_data, versions
from ..reporting.reports import Row
from ..tournaments.entrants import Entrant
from .building import MAX_NODES
from .games import (
    Equilibrium,
    Exploitability,
    SmallGame,
    as_tolerance,
    small_settings,
)
from .reports import PLACES, ExactExploits, Solution
from .temperatures import check_used, enter_to_exploit

EDITION_FILE = "edition.toml"


def solve(
    task: str | None = None,
    *,
    tolerance: float | None = None,
    iterations: int | None = None,
    max_nodes: int = MAX_NODES,
    out: FilePath | None = None,
    workers: int | None = None,
    progress: bool = False,
    **settings: Any,
) -> Solution:
    """Solve a small game by CFR+.

    Args:
        task: A pocket task's name, in place of settings.
        tolerance: As for `SmallGame.solve`, as is `iterations`.
        max_nodes: A larger tree is refused.
        out: A folder for the results, the edition and the equilibrium. `make` takes the folder.
        workers: Threads to use. By default, one for each core.
        progress: Say on standard error what is being done.
        **settings: Those of `SmallGame`.

    Returns:
        The value, the sizes, and how near to an equilibrium CFR+ came.

    Raises:
        TooLargeError: The tree has more than `max_nodes` nodes.
        SettingError: An argument is not allowed, or `out` holds something else.

    Example:
        >>> round(solve("pocket-small-v0", tolerance=0.001).value, 2)
        0.16
    """
    settings, runner = small_settings(task, **settings), JobRunner(out, 1, None, False)
    wanted = None if tolerance is None else as_tolerance(tolerance)
    iterations = None if iterations is None else whole("iterations", iterations, 1)
    plan = {"settings": as_data(settings)}
    game = SmallGame(max_nodes=max_nodes, threads=workers, **settings)
    with runner.claim({"kind": Solution.kind, **plan}):
        if progress:
            print(f"Solving {game.size.information_states:,} information states", file=sys.stderr)
        found = game.solve(wanted, iterations)
        if found.exploitability > found.tolerance:
            done = max(part.curve[-1][0] for part in found.parts)
            warnings.warn(
                f"after {done:,} iterations the exploitability is still "
                f"{found.exploitability:.2g}, not {found.tolerance:.2g}",
                stacklevel=2,
            )
        figures = {name: getattr(found, name) for name in ("value", "exploitability", "purified")}
        report = Solution(_about(task, game) | figures, _tables(found))
        if runner.out:
            storage.write(runner.out / FILE_NAME, found.agent().policy.to_bytes())
            storage.write(runner.out / EDITION_FILE, game.edition.to_toml())
            report.save(runner.out)
    return report


def exploit_exactly(
    agents: Any,
    task: str | None = None,
    *,
    temperature: float | None = None,
    draws: int = 0,
    seed: int = 0,
    max_nodes: int = MAX_NODES,
    out: FilePath | None = None,
    workers: int | None = None,
    progress: bool = False,
    **settings: Any,
) -> ExactExploits:
    """The exact exploitability of agents in a small game.

    Args:
        agents: One agent, or several in a list or in a dict by name, as `tournament` takes them.
        task: As for `solve`, as are the arguments that are not listed here.
        temperature: As for `SmallGame.exploitability`, as is `draws`.
        seed: Seeds the agents.

    Returns:
        For each agent, what a best response expects and gains in each seat, and the mean.

    Raises:
        TooLargeError: The tree has more than `max_nodes` nodes.
        SettingError: An argument is not allowed, or `out` holds something else.
        AgentError: An agent raised an exception, or did not give its probabilities.

    Example:
        >>> exploit_exactly("random", "pocket-small-v0").exploitability["random"] > 0.5
        True
    """
    settings, runner = small_settings(task, **settings), JobRunner(out, 1, None, False)
    sampling = {"draws": whole("draws", draws, 0), "seed": as_seed(seed)}
    entrants = enter_to_exploit(agents, settings["edition"], temperature)
    check_used(temperature, (how for _, how in entrants))
    plan = {"agents": [entrant.name for entrant, _ in entrants], "settings": as_data(settings)}
    game, rows = SmallGame(max_nodes=max_nodes, threads=workers, **settings), []
    with runner.claim({"kind": ExactExploits.kind, **plan}, ExactExploits.files()):
        for entrant, measured in entrants:
            if progress:
                print(f"Asking {entrant.name} for its probabilities", file=sys.stderr)
            found = _exploited(game, entrant, sampling["seed"], draws)
            row = {"agent": entrant.name, "exploitability": found.mean}
            row |= {"nash_conv": found.nash_conv, "measured": measured}
            for place, best, gain in zip(PLACES, found, found.gains, strict=False):
                row |= {f"as_{place}": best, f"gain_as_{place}": gain}
            rows.append(row)
        report = ExactExploits(_about(task, game) | sampling, {"exploitability": rows})
        if runner.out:
            report.save(runner.out)
    return report


def _exploited(game: SmallGame, entrant: Entrant, seed: int, draws: int) -> Exploitability:
    try:
        with blaming(entrant.name):
            return game.exploitability(entrant.agent(seed, game.edition), draws)
    except AgentError as error:
        if isinstance(error.__cause__, SettingError) and "probabilities(" in error.reason:
            error.reason += ". Or have them estimated, with --draws 16"
        raise


def _about(task: str | None, game: SmallGame) -> dict[str, Any]:
    made = {"seed": None, "settings": as_data(game.settings), "versions": versions()}
    return {"task": task, **game.size._asdict(), **made}


def _tables(found: Equilibrium) -> dict[str, list[Row]]:
    parts, curve = [], []
    for number, (tree, solved) in enumerate(zip(found.game.trees, found.parts, strict=True)):
        points = [{"iterations": done, "exploitability": left} for done, left in solved.curve]
        curve += [{"part": number, **point} for point in points]
        mandate = tree.root.mandate
        parts.append(
            {
                "part": number,
                "part_mandate": None if mandate == NONE else ANIMAL_NAMES[mandate],
                "part_panda": tree.root.settings["panda"],
                "chance": found.game.chances[number],
                "information_states": sum(len(side.parents) for side in tree.sides),
                "nodes": tree.nodes,
                "value": solved.value,
                "purified": solved.purified,
                **points[-1],
            }
        )
    return {"parts": parts, "curve": curve}
