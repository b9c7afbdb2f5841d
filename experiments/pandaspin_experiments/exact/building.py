"""From a game's settings to its trees, unless they would be too large."""

import numpy as np

from pandaspin_env import SettingError
from pandaspin_env.game.settings import Setup
from pandaspin_env.tree.nodes import Node
from pandaspin_env.tree.trees import Tree, Walk, sample_nodes

from .threads import Check, in_threads

MAX_NODES = 100_000_000
MOST_NODES = 1_000_000_000  # so that int32 can number the sequences
PATHS = (200, 10_000, 100_000)  # the estimate stops after any of these, if its answer is clear
CLEAR = 100  # times the limit, or that much below it
ERRORS = 3  # standard errors


class TooLargeError(SettingError):
    """The game's tree has more nodes than `max_nodes`."""


def build(setup: Setup, max_nodes: int, threads: int) -> tuple[list[Tree], list[float]]:
    """A tree for each set-up and mandate, and the probability of each.

    All the seats see these before they play, so each tree is a game of its own.
    """
    roots, chances, setups = [], [], Node.roots(setup)
    for start in setups:
        mandates = start.mandates()
        roots += [start.next_round(mandate) for mandate in mandates]
        chances += [1 / len(setups) / len(mandates)] * len(mandates)
    check_size(roots, max_nodes)
    walked = dict.fromkeys(roots, 0)

    def walk_from(root: Node, check: Check) -> Tree:
        for nodes in (walk := Walk(root)):
            check()
            walked[root] += nodes
            if sum(walked.values()) > max_nodes:
                raise _too_large(f"over {max_nodes:,}", max_nodes)
        return walk.tree()

    return in_threads(walk_from, roots, threads), chances


def check_size(roots: list[Node], limit: int) -> None:
    """Refuse trees that are surely too large. Those near the limit are walked to find out."""
    rng = np.random.default_rng(0)
    for paths in PATHS:
        guesses = sum(sample_nodes(root, -(-paths // len(roots)), rng) for root in roots)
        estimate = float(np.mean(guesses))
        if estimate > limit * CLEAR:
            raise _too_large(f"about {estimate:.0e}", limit)
        if estimate < limit / CLEAR:
            return
        if paths > PATHS[0]:
            error = ERRORS * float(np.std(guesses) / np.sqrt(np.size(guesses)))
            if estimate - error > limit:
                raise _too_large(f"about {estimate:.1e}", limit)
            if estimate + error < limit / 2:  # rare large subtrees are missed, so it errs low
                return


def _too_large(nodes: str, max_nodes: int) -> TooLargeError:
    return TooLargeError(
        f"the game is too large for exact methods: its tree has {nodes} nodes, and max_nodes is "
        f"{max_nodes:,}. Choose a pocket task, or an edition with a deck of about 7 cards and a "
        "hand_size of 3 at most, or 2 with three players. "
        "Fixing the mandate and the panda also makes it smaller"
    )
