"""Every way of writing an agent is turned into an `Agent` here."""

from collections.abc import Mapping
from typing import Any

from pandaspin_env import Edition, SettingError
from pandaspin_env.errors import shown

from ..base import Agent
from ..policy import KINDS, NetworkAgent
from .models import FunctionAgent, is_torch_module, torch_agent
from .plain import CustomAgent, plays
from .recipes import Recipe
from .sb3 import is_sb3_model, sb3_agent

__all__ = ["as_agent"]


def as_agent(
    player: Any, seed: int | None, edition: Edition, arguments: Mapping[str, Any] | None = None
) -> Agent:
    """An `Agent` from a class or an object with `act`, a function, or a torch or SB3 model.

    A class is given `seed` and `edition` if its constructor has parameters of those names,
    and then `arguments`.
    """
    if isinstance(player, type):
        return _of_class(player, seed, edition, dict(arguments or {}))
    if (is_torch_module(player) or is_sb3_model(player)) and not plays(player):
        return _of_model(player, seed, edition, dict(arguments or {}))
    if not (plays(player) or callable(player)):
        raise _not_an_agent(player)
    if arguments and "kind" in arguments and not plays(player):
        return _of_model(player, seed, edition, dict(arguments))
    if arguments:
        raise SettingError(f"{shown(player)} is not a class, so it takes no arguments")
    return player if isinstance(player, Agent) else CustomAgent(player, seed, edition)


def _of_class(cls: type, seed: int | None, edition: Edition, arguments: dict[str, Any]) -> Agent:
    recipe = Recipe(cls, arguments)
    if not plays(cls):
        if not is_torch_module(cls):
            raise _not_an_agent(cls)
        ours = (arguments.keys() & {"kind", "inputs"}) - recipe.parameters
        for_the_agent = {name: arguments.pop(name) for name in ours}
        return _of_model(recipe.build(seed, edition), seed, edition, for_the_agent)
    built = recipe.build(seed, edition)
    return built if isinstance(built, Agent) else CustomAgent(built, seed, edition, recipe)


def _of_model(model: Any, seed: int | None, edition: Edition, arguments: dict[str, Any]) -> Agent:
    """A model with a method `as_agent()` is played by the agent that this returns."""
    kind, name = arguments.pop("kind", None), type(model).__name__
    if kind not in (None, *KINDS):
        raise SettingError(f"kind must be 'policy' or 'action-values', not {shown(kind)}")
    knows_how = is_sb3_model(model) or hasattr(model, "as_agent")
    for argument in arguments.keys() - (() if knows_how else {"inputs"}):
        raise SettingError(f"{name} takes no argument {argument!r}")
    if not knows_how:
        adapter = torch_agent if is_torch_module(model) else FunctionAgent
        return adapter(model, seed, edition, kind, **arguments)
    agent: Agent = sb3_agent(model, seed, edition) if is_sb3_model(model) else model.as_agent()
    if kind and not (isinstance(agent, NetworkAgent) and agent.kind == kind):
        raise SettingError(f"this {name} is not of the kind {kind!r}: leave out kind")
    agent.reseed(seed)
    return agent


def _not_an_agent(player: Any) -> SettingError:
    return SettingError(
        f"{shown(player)} is not an agent: it has no method act(observation). An agent is "
        "given by its name or its path, or is such an object, a function or a model"
    )
