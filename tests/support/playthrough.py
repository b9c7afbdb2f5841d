"""Playthroughs of `pandaspin_v0` as text, so that a change of behaviour shows as a diff.

`PYTHONPATH=tests python -m support.playthrough` writes them again. Version 0 may not change, so do
that only for a new version or a new playthrough.
"""

import hashlib
from pathlib import Path

from pandaspin_env import pandaspin_v0

FOLDER = Path(__file__).parents[1] / "env" / "playthroughs"
PLAYTHROUGHS = {
    "default": {},
    "base-game": {"players": 2, "abilities": False, "episode": "round"},
    "variant-points": {"players": 5, "variant": True, "reward": "points", "max_cycles": 150},
}


def playthrough(settings):
    env = pandaspin_v0.env(**settings)
    env.reset(seed=0)
    lines = [f"pandaspin_v0.env(**{settings}), seed 0. The first observation:"]
    for name, field in pandaspin_v0.decode(env.last()[0]).items():
        lines.append(f"  {name} {' '.join(map(str, field.ravel()))}")
    lines.append("agent | hash of all observations, masks and the state | legal | action | rewards")
    for agent in env.agent_iter():
        seen, reward, terminated, truncated, _ = env.last()
        digest = hashlib.sha256(env.state().tobytes())
        for other in env.possible_agents:
            observation = env.observe(other)
            digest.update(
                observation["observation"].tobytes() + observation["action_mask"].tobytes()
            )
        if terminated or truncated:
            lines.append(
                f"{agent} {digest.hexdigest()[:8]} {terminated=} {truncated=} {reward:.3f}"
            )
            env.step(None)
            continue
        legal = seen["action_mask"].nonzero()[0]
        action = legal[digest.digest()[0] % len(legal)]  # random, by no library's generator
        env.step(action)
        rewards = " ".join(f"{each:.3f}" for each in env.rewards.values())
        words = f"{len(legal)} {action}={pandaspin_v0.action_name(action)}"
        paid = f" | {rewards}" if any(env.rewards.values()) else ""
        lines.append(f"{agent} {digest.hexdigest()[:8]} {words}{paid}")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name, settings in PLAYTHROUGHS.items():
        (FOLDER / f"{name}.txt").write_text(playthrough(settings))
