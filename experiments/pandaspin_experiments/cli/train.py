"""`pandaspin train`."""

import sys
from dataclasses import replace

from pandaspin_env.extras import require

from ..options import parse
from ..training import LIBRARIES, TrainOptions, train


def main(argv: list[str]) -> None:
    options = parse(TrainOptions, "train", argv)
    try:
        if options.resume:
            _resume(options, argv)
        else:  # again, now that the algorithm's own defaults are known
            train(parse(TrainOptions, "train", argv, default=TrainOptions(algo=options.algo)))
    except BaseException as error:
        for note in getattr(error, "__notes__", ()):  # how to resume
            print(f"\n{note}", file=sys.stderr)
        raise


def _resume(given: TrainOptions, argv: list[str]) -> None:
    """Go on with the run's own options, except for those that are given."""
    require("train", *LIBRARIES)
    from ..training.folder import Folder
    from ..training.ranks import Ranks

    with Ranks() as ranks:
        saved = ranks.agreed(lambda: Folder.of(given).saved_options())
        if given.samples or given.minutes:  # a new budget replaces the old
            saved = replace(saved, samples=None, minutes=None)
        train(parse(TrainOptions, "train", argv, default=saved))
