"""Fresh environments outside the checkout, made in seconds and with no network.

pandaspin is installed by pip. Its declared requirements, and nothing else, are links to those that
the tests run with, so an undeclared import fails here as it would for a user.
"""

import os
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))


def link_requirements(lines, folder):
    """Make a folder that holds these requirements and theirs."""
    folder.mkdir(exist_ok=True)
    waiting, seen = [Requirement(line) for line in lines], set()
    while waiting:
        requirement = waiting.pop()
        if str(requirement) in seen:
            continue
        seen.add(str(requirement))
        found, extras = distribution(requirement.name), ["", *requirement.extras]
        for top in {file.parts[0] for file in found.files} - {"..", "__pycache__"}:
            if not (folder / top).is_symlink():
                (folder / top).symlink_to(found.locate_file(top))
        for needed in map(Requirement, found.requires or []):
            if not needed.marker or any(needed.marker.evaluate({"extra": e}) for e in extras):
                waiting.append(needed)
    return folder


def run(*command, cwd, status=0, **variables):
    inherited = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    result = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=inherited | {key: str(value) for key, value in variables.items()},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert result.returncode == status, result.stdout + result.stderr
    return result


class Install:
    """A virtual environment with pandaspin in it, read-only, and a user's folder beside it."""

    def __init__(self, folder, source, requirements, builder):
        self.home, self.bin = folder / "home", folder / "venv/bin"
        self.home.mkdir()
        venv.create(folder / "venv", symlinks=True)
        self.packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder / "venv"}))
        (self.packages / "requirements.pth").write_text(str(requirements))
        pip = [sys.executable, "-m", "pip", "--python", self.bin / "python", "install"]
        run(*pip, "--no-index", "--no-build-isolation", source, cwd=folder, PYTHONPATH=builder)
        for path in self.files():
            path.chmod(0o555)

    def files(self):
        """With the time each was last written, as permissions do not stop root."""
        return {path: path.stat().st_mtime_ns for path in self.packages.rglob("*")}

    def run(self, program, *arguments, **options):
        options = {"cwd": self.home} | options
        return run(self.bin / program, *arguments, **options)

    def start(self, program, *arguments, **variables):
        return subprocess.Popen(
            [self.bin / program, *arguments],
            cwd=self.home,
            env=os.environ | {"PYTHONPATH": ""} | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
