import json
import subprocess
import sys

from numba import njit

from pandaspin_experiments import compiling
from support.processes import run_python

UNUSED = """
import json, pkgutil
from importlib import import_module
from numba.core.dispatcher import Dispatcher
from pandaspin_experiments.compiling import STAGES

for stage in STAGES:
    for work in stage.values():
        work()
PACKAGES = "pandaspin_env.engine", "pandaspin_env.tree", "pandaspin_agents.compiled"
unused = set()
for root in map(import_module, PACKAGES):
    for found in pkgutil.walk_packages(root.__path__, f"{root.__name__}."):
        for each in vars(import_module(found.name)).values():
            if isinstance(each, Dispatcher) and not each.signatures:
                unused.add(f"{each.__module__}.{each.__name__}")
print(json.dumps(sorted(unused)))
"""


def test_the_command_reports_each_part_and_leaves_no_entry_out():
    command = [sys.executable, "-m", "pandaspin_experiments", "compile"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    parts = [part for stage in compiling.STAGES for part in stage]
    assert sorted(line.partition(": ")[2] for line in lines) == sorted(parts)
    assert json.loads(run_python(UNUSED)) == []


def test_a_part_is_named_only_if_it_is_compiled(capsys):
    cold = njit(lambda: 0)
    for _ in range(2):
        compiling.compile_here({"nothing": int, "a function": cold})
    assert capsys.readouterr().err == "Compiling a function (2 of 2), the first time only...\n"
