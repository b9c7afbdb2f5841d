"""Running Python afresh, for what numba reads only as it is imported."""

import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent


def run_python(script, **variables):
    """What the script prints. It can import the tests' helpers."""
    result = subprocess.run(
        [sys.executable, "-c", dedent(script)],
        cwd=Path(__file__).parents[1],
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert result.returncode == 0, result.stderr
    return result.stdout
