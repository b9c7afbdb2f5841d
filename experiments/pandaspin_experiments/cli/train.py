"""`pandaspin train`."""

import sys
from dataclasses import replace

from pandaspin_env import SettingError
from pandaspin_env.extras import require

from ..options import flags_given, parse
from ..training import TrainOptions, train
from ..training.algorithm import LIBRARIES
from ..training.listing import algorithms_help

HELP = ("-h", "--help")


def main(argv: list[str]) -> None:
    try:
        options = parse(TrainOptions, "train", argv)
    except SystemExit as stop:
        if not stop.code and any(flag in argv for flag in HELP):
            rest = [word for word in argv if word not in HELP]
            print(algorithms_help(parse(TrainOptions, "train", rest).algo_name))
        raise
    if options.task and "players" in flags_given(argv):
        raise SettingError("a task has its own settings, so leave out --players")
    try:
        if options.resume:
            _resume(options, argv)
        else:
            train(options)
    except BaseException as error:
        for note in getattr(error, "__notes__", ()):  # how to resume
            print(f"\n{note}", file=sys.stderr)
        raise


def _resume(given: TrainOptions, argv: list[str]) -> None:
    """Go on with the run's own options, except for those that are given."""
    require("train", *LIBRARIES)
    from ..training.runtime.folder import Folder
    from ..training.runtime.ranks import Ranks

    with Ranks() as ranks:
        saved = ranks.agreed(lambda: Folder.of(given).saved_options())
        if given.samples or given.minutes:  # a new budget replaces the old
            saved = replace(saved, samples=None, minutes=None)
        # The algorithm's own options come back from the run, after any that are given in brackets.
        train(parse(TrainOptions, "train", argv, default=replace(saved, algo_options={})))
