"""The agents that a run leaves in its folder."""

from pathlib import Path

from pandaspin_agents.neural.checkpoints import FILE_NAME, Checkpoint
from pandaspin_env.typing import FilePath


def agents_of(folder: FilePath) -> dict[int, str]:
    """A run's kept agents and its latest one, by their samples, each as a name for `make`.

    Raises:
        CheckpointError: The folder holds no agent.
    """
    kept = {
        file.stem.removeprefix("agent-"): file for file in Path(folder).glob("agent-*.safetensors")
    }
    files = {int(samples): file for samples, file in kept.items() if samples.isdecimal()}
    files[Checkpoint.load(folder).samples] = Path(folder, FILE_NAME)
    return {samples: str(files[samples].absolute()) for samples in sorted(files)}
