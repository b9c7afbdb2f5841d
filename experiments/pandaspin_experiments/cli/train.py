"""`pandaspin train`."""

import shlex
import sys
from dataclasses import replace

from pandaspin_env.extras import require

from ..options import parse
from ..training import TrainOptions, train


def main(argv: list[str]) -> None:
    options = parse(TrainOptions, "train", argv)
    require("train", "torch")
    from ..training.folder import Folder

    folder = Folder.of(options)
    if options.resume:
        saved = folder.saved_options()
        if options.samples or options.minutes:  # a new budget replaces the old
            saved = replace(saved, samples=None, minutes=None)
        options = parse(TrainOptions, "train", argv, default=saved)
    try:
        train(replace(options, out=folder.path))
    except KeyboardInterrupt:
        if folder.agent.exists():
            command = shlex.join(["pandaspin", "train", "--resume", "--out", str(folder.path)])
            print(f"\nTo go on from the last checkpoint: {command}", file=sys.stderr, end="")
        raise
