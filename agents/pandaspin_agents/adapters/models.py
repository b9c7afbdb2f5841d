"""A user's torch module, or a function from arrays to scores, as an agent."""

import copy
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np

from pandaspin_env import Edition, SettingError
from pandaspin_env.errors import shown
from pandaspin_env.typing import Array, Bytes

from ..policy import KINDS, Kind, NetworkAgent, tempered


class FunctionAgent(NetworkAgent):
    """A function from float32 `[rows, inputs]` to a score for each action.

    If it returns a tuple, the first item is the scores. It is shared, not copied.
    """

    def __init__(
        self,
        module: Any,
        seed: int | None,
        edition: Edition,
        kind: Kind | None = None,
        inputs: Callable[[Bytes], Array] = np.asarray,
    ) -> None:
        super().__init__(seed, edition)
        self.module, self.inputs = module, inputs
        own: Any = getattr(module, "kind", None)
        self._kind: Kind = kind or (own if isinstance(own, str) and own in KINDS else "policy")

    def __repr__(self) -> str:
        return f"<{getattr(self.module, '__name__', type(self.module).__name__)}>"

    @property
    def kind(self) -> Kind:  # type: ignore[override]
        return getattr(self, "_kind", "policy")  # the last release's pickles have none

    def _logits(
        self, observations: Bytes, masks: Bytes, temperature: float, **extras: Any
    ) -> Array:
        output = self._scores(observations, masks, **extras)
        if is_instance(output, "torch", "Tensor"):
            output = output.detach().float().cpu().numpy()
        if getattr(output, "shape", None) != masks.shape:
            raise SettingError(
                f"{shown(self)} must return a score for each action, of shape {masks.shape}, "
                f"not {shown(getattr(output, 'shape', output))}"
            )
        scores = np.where(masks, output, -np.inf)
        if not np.isfinite(scores.max(axis=1)).all():
            raise SettingError(f"{shown(self)} gave scores that are not finite")
        return tempered(scores, temperature)

    def _values(self, observations: Bytes, masks: Bytes, *args: Any, **extras: Any) -> Array | None:
        if self.kind == "policy":
            return None
        if not len(masks):
            return np.zeros(0)
        return self._logits(observations, masks, 0, **extras).max(axis=1)

    def _scores(self, observations: Bytes, masks: Bytes, *args: Any, **kwargs: Any) -> Any:
        return _first(self.module(np.asarray(self.inputs(observations), np.float32)))


class TorchAgent(FunctionAgent):
    """A torch module, which is run on its own device and in evaluation mode."""

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """torch copies no tensor that has a gradient's history, and models cache such tensors."""
        import torch

        class Detaching(torch.overrides.TorchFunctionMode):
            def __torch_function__(
                self, function: Any, types: Any, args: Any = (), kwargs: Any = None
            ) -> Any:
                if function is torch.Tensor.__deepcopy__ and not args[0].is_leaf:
                    return args[0].detach().clone()
                return function(*args, **(kwargs or {}))

        twin = memo[id(self)] = copy.copy(self)
        with Detaching():
            vars(twin).update(copy.deepcopy(vars(self), memo))
        return twin

    def _scores(self, observations: Bytes, masks: Bytes, *args: Any, **kwargs: Any) -> Any:
        import torch

        weight = next(self.module.parameters(), torch.empty(0))
        with evaluating(self.module):
            return self._forward(torch.as_tensor(self.inputs(observations)).to(weight))

    def _forward(self, inputs: Any) -> Any:
        return _first(self.module(inputs))


class ExportedAgent(TorchAgent):
    """A module from `torch.export`, which takes only the numbers of rows that it was made for."""

    rows: range

    def _forward(self, inputs: Any) -> Any:
        import torch

        scores = []
        for part in inputs.split(self.rows[-1]):
            padding = part[:1].expand(max(self.rows[0] - len(part), 0), -1)
            scores.append(super()._forward(torch.cat([part, padding]))[: len(part)])
        return torch.cat(scores)


def torch_agent(
    module: Any, seed: int | None, edition: Edition, kind: Kind | None, **arguments: Any
) -> TorchAgent:
    if is_instance(module, "torch.export", "ExportedProgram"):
        module = module.module()
    if not (is_instance(module, "torch.fx", "GraphModule") and hasattr(module, "_in_spec")):
        return TorchAgent(module, seed, edition, kind, **arguments)
    _refuse_training_mode(module.graph)
    agent = ExportedAgent(_plain_graph(module), seed, edition, kind, **arguments)
    rows = module.graph.find_nodes(op="placeholder")[0].meta["val"].shape[0]
    if isinstance(rows, int):
        agent.rows = range(rows, rows + 1)
    else:
        bounds = rows.node.shape_env.bound_sympy(rows.node.expr)
        agent.rows = range(int(bounds.lower), int(min(bounds.upper, sys.maxsize - 1)) + 1)
    return agent


def is_torch_module(thing: Any) -> bool:
    """Whether it is a torch module, a class of them, or an exported program."""
    exported = is_instance(thing, "torch.export", "ExportedProgram")
    return exported or is_instance(thing, "torch.nn", "Module")


def is_instance(thing: Any, module: str, name: str) -> bool:
    """As `isinstance` or `issubclass`, but a library that nobody has imported stays so."""
    cls = thing if isinstance(thing, type) else type(thing)
    return module in sys.modules and issubclass(cls, getattr(sys.modules[module], name))


@contextmanager
def evaluating(module: Any) -> Iterator[None]:
    """No gradients and no dropout. The module may be in training, so its modes are put back."""
    import torch

    modes = [(part, part.training) for part in module.modules()]
    module.eval()
    try:
        with torch.no_grad():
            yield
    finally:
        for part, training in modes:
            part.training = training


def _plain_graph(exported: Any) -> Any:
    """The same operations and weights, in a module that has `eval()` and can be pickled."""
    from torch import fx

    graph, nodes = fx.Graph(), dict[Any, Any]()
    for node in exported.graph.nodes:
        if node.target != "_guards_fn":  # it checks the number of rows
            nodes[node] = graph.node_copy(node, nodes.__getitem__)
    return fx.GraphModule(exported, graph)


def _refuse_training_mode(graph: Any) -> None:
    for node in graph.nodes:
        names = [each.name for each in getattr(getattr(node.target, "_schema", 0), "arguments", ())]
        given = dict(zip(names, node.args, strict=False)) | node.kwargs
        if given.get("training") or (given.get("train") and given.get("p")):
            raise SettingError(
                f"this module was exported in training mode, which {node.name} would keep while "
                "it plays: call eval() before torch.export"
            )


def _first(output: Any) -> Any:
    return output[0] if isinstance(output, tuple) else output
