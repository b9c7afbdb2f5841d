"""A trainer's function, with its own options and its defaults for the shared ones."""

import inspect
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from numbers import Integral, Real
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

from pandaspin_agents.adapters.loading import load_module, read_arguments
from pandaspin_env import SettingError
from pandaspin_env.errors import shown, unknown
from pandaspin_env.extras import require

SELF = "self"
Algo = Literal["maskable-ppo", "selfplay-ppo", "dmc", "move-ppo", "mmd", "rnad", "nfsp", "psro"]
ALGORITHMS: tuple[str, ...] = get_args(Algo)
"""Each has a module of the same name in `algorithms`, with `_` for `-`."""
LIBRARIES = ("torch", "sb3_contrib", "tensorboard")
Trainer = TypeVar("Trainer", bound=Callable[..., object])
# For an algorithm's own options, with the least and the most that each may be.
Share = Annotated[float, 0, 1]
Weight = Annotated[float, 0, math.inf]
Count = Annotated[int, 1, math.inf]
# What an option may be, by the type of its default. The first that fits is taken.
TYPES: dict[Any, tuple[Any, str]] = {
    bool: (bool, "True or False"),
    Integral: (Integral, "a whole number"),
    Real: (Real, "a number"),
    str: (str, "text in quotes"),
    tuple: (tuple | list, "a tuple"),
}


def defaults(**values: Any) -> Callable[[Trainer], Trainer]:
    """Give a trainer its own defaults for fields of `TrainOptions`.

    This also says which of `network`, `critic`, `ratings`, `entropy`, `gae_lambda` and `lookahead`
    it reads: a run that is given one of the others is refused. `small_game` is a dict of its
    defaults for a pocket task or `exact`, in place of the usual ones there. `large_table` is one
    for self-play over moves with four seats or more, and tuning leaves those as they are.

    Example:
        >>> @defaults(learning_rate=0.004, network="moves", entropy=0.02)
        ... def train(run, kl=0.1): ...
    """

    def mark(trainer: Trainer) -> Trainer:
        trainer.defaults = values  # type: ignore[attr-defined]
        return trainer

    return mark


def ranges(**values: tuple[float, float] | list[Any] | None) -> Callable[[Trainer], Trainer]:
    """Say where `pandaspin tune` searches for a trainer's own options, and for any shared ones.

    A tuple is the least and the most, on a log scale unless the least is 0 or less. A list has the
    values to choose from. None leaves out an option that is usually searched.

    Example:
        >>> @ranges(kl=(0.01, 1.0), epochs=[1, 2, 4])
        ... def train(run, kl=0.1): ...
    """

    def mark(trainer: Trainer) -> Trainer:
        trainer.ranges = values  # type: ignore[attr-defined]
        return trainer

    return mark


@dataclass(frozen=True)
class Algorithm:
    """A trainer, as `algo` names it.

    Attributes:
        train: Its function.
        given: The keywords that came with it, in brackets or from `functools.partial`.
    """

    train: Callable[..., object]
    given: Mapping[str, Any]

    def __post_init__(self) -> None:
        try:
            inspect.signature(self.train).bind_partial("the run")
        except TypeError:
            raise SettingError("a trainer takes the run first, as in def train(run)") from None

    @classmethod
    def named(cls, algo: Any) -> "Algorithm":
        if isinstance(algo, partial) and not algo.args:
            return cls(algo.func, algo.keywords)
        if callable(algo):
            return cls(algo, {})
        name, given = split_call(algo)
        if name not in ALGORITHMS:
            return cls(_users_trainer(name), given)
        require("train", *LIBRARIES)
        return cls(import_module(f"{__package__}.algorithms.{name.replace('-', '_')}").train, given)

    @property
    def defaults(self) -> Mapping[str, Any] | None:
        """What `@defaults` gave it."""
        return getattr(self.train, "defaults", None)

    @property
    def options(self) -> dict[str, inspect.Parameter]:
        """Its own: the parameters after the run."""
        _, *own = inspect.signature(self.train).parameters.values()
        named = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
        return {each.name: each for each in own if each.kind in named}

    def own_values(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """A checked value for each of its own options."""
        options = self.options
        for name in given.keys() - options.keys():
            problem = unknown("option", name, options) if options else f"no option {shown(name)}"
            raise SettingError(f"the algorithm's own options: {problem}")
        return {
            name: _checked(each, given.get(name, each.default)) for name, each in options.items()
        }


def split_call(text: str) -> tuple[str, dict[str, Any]]:
    """`name(key=value)` as the name and its keywords."""
    call = re.fullmatch(r"([\w-]+|.*?:\w+)\s*(\(.*)", text.strip(), re.DOTALL)
    return (call[1], read_arguments(call[2], f"algo {shown(text)}")) if call else (text.strip(), {})


def check_number(name: str, value: Any, low: float, high: float) -> None:
    if not isinstance(value, Real) or not low <= float(value) <= high or math.isinf(value):
        limits = f"of at least {low}" if math.isinf(high) else f"from {low} to {high}"
        raise SettingError(f"{name} must be a number {limits}, not {shown(value)}")


def _checked(option: inspect.Parameter, value: Any) -> Any:
    if value is option.empty:
        raise SettingError(f"the algorithm needs its option, as in 'NAME({option.name}=...)'")
    if get_origin(option.annotation) is Literal and value not in get_args(option.annotation):
        raise SettingError(unknown(option.name, value, get_args(option.annotation)))
    kind = next((each for each in TYPES if isinstance(option.default, each)), None)
    if kind is Integral and option.annotation not in (int, "int", Count):  # as in kl=0
        kind = Real
    if kind:
        allowed, words = TYPES[kind]
        if not isinstance(value, allowed) or isinstance(value, bool) != (kind is bool):
            raise SettingError(f"{option.name} must be {words}, not {shown(value)}")
    if option.annotation in (Share, Weight, Count):
        check_number(option.name, value, *get_args(option.annotation)[1:])
    return tuple(value) if kind is tuple else value


def _users_trainer(name: str) -> Callable[..., object]:
    place, _, function = name.rpartition(":")
    label = f"trainer {shown(name)}"
    module = load_module(place, label)
    if not callable(getattr(module, function, None)):
        own = [
            key
            for key, value in vars(module).items()
            if callable(value) and not key.startswith("_")
        ]
        problem = unknown("function", function, own) if own else "it has no function"
        raise SettingError(f"{label}: {problem}")
    return getattr(module, function)
