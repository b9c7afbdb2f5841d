"""Compiling an entry and all its kernels as one program.

numba would optimise each kernel with all that it calls and turn it into machine code, after passes
for features that kernels lack. That makes the wait four times as long. This reaches into numba, so
`compiler` uses it only on releases known to suit it.
"""

import gc
from collections import Counter
from functools import cache
from types import SimpleNamespace
from typing import Any

from llvmlite import binding as llvm
from numba.core import typed_passes, untyped_passes
from numba.core.cgutils import normalize_ir_text
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompilerBase
from numba.core.targetconfig import ConfigStack

from .lowering import ShortLowering

# A kernel has no closure, `with` block or array expression, and no reference to count.
_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    ShortLowering,
    typed_passes.NoPythonBackend,
)


class _KernelLibrary(JITCodeLibrary):
    """A kernel's own code, left for the entry to link and finish."""

    _simplified = False

    def add_ir_module(self, module: Any) -> None:
        self._final_module = llvm.parse_assembly(normalize_ir_text(str(module)))

    def simplify(self) -> None:
        if not self._simplified:
            self._optimize_functions(self._final_module)
        self._simplified = True

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        return self._final_module

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    @property
    def codegen(self) -> Any:
        """numba asks for this only to write into the machine code, and there is none."""
        return SimpleNamespace(set_env=lambda name, environment: None)


class _EntryLibrary(JITCodeLibrary):
    _linking_libraries: list[Any]  # one for each call

    def finalize(self) -> None:
        self._exported = {function.name for function in self.get_defined_functions()}
        calls, waiting = Counter[Any](), self._linking_libraries[::-1]
        while waiting:
            calls[library := waiting.pop()] += 1
            if calls[library] == 1 and isinstance(library, _KernelLibrary):
                waiting += library._linking_libraries[::-1]
        self._calls = {each: n for each, n in calls.items() if isinstance(each, _KernelLibrary)}
        # LLVM takes from numba's own libraries only what is already called, so they come last.
        self._linking_libraries = [*self._calls, *calls]
        self._prepare_kernels()
        super().finalize()

    def _prepare_kernels(self) -> None:
        for library in self._calls:
            library.simplify()

    def _optimize_final_module(self) -> None:
        """Tell LLVM that nothing else calls the kernels, so that it inlines them: 12% faster."""
        for function in self.get_defined_functions():
            if function.name not in self._exported:
                function.linkage = llvm.Linkage.internal
        self._optimize()

    def _optimize(self) -> None:
        super()._optimize_final_module()


class _QuickLibrary(_EntryLibrary):
    def _prepare_kernels(self) -> None:
        pass

    def _optimize(self) -> None:
        """Once. A kernel with one caller is inlined first, or it is optimised at every level."""
        for library, calls in self._calls.items():
            for function in library.get_defined_functions() if calls == 1 else ():
                self.get_function(function.name).add_function_attribute("alwaysinline")
        options = llvm.create_pipeline_tuning_options(speed_level=2)
        builder = llvm.create_pass_builder(self._codegen._tm, options)
        builder.getModulePassManager().run(self._final_module, builder)


class _Typing:
    """numba's typing context, made to remember each call. It would try all its templates anew."""

    def __init__(self, context: Any) -> None:
        self._context, self._signatures = context, dict[Any, Any]()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, args: Any, keywords: Any) -> Any:
        call = function, tuple(args), tuple(dict(keywords).items())
        if self._signatures.get(call) is None:
            self._signatures[call] = self._context.resolve_function_type(function, args, keywords)
        return self._signatures[call]


_typing = cache(_Typing)


class KernelCompiler(CompilerBase):
    library: type[JITCodeLibrary] = _KernelLibrary

    def _compile_bytecode(self) -> Any:
        state = self.state
        state.library = self.library(state.targetctx.codegen(), state.func_id.func_name)
        state.library.enable_object_caching()
        state.typingctx = _typing(state.typingctx)
        with ConfigStack().enter(state.flags.copy()):
            for each in _PASSES:
                each().run_pass(state)
        return state.cr


class EntryCompiler(KernelCompiler):
    library: type[JITCodeLibrary] = _EntryLibrary

    def _compile_bytecode(self) -> Any:
        collecting = gc.isenabled()
        gc.disable()  # it would take a tenth of the time, and find little
        try:
            return super()._compile_bytecode()
        finally:
            if collecting:
                gc.enable()

    # CPython maps its stack in small pieces, and unmaps each as it is left: another tenth, in
    # numba's deep recursion. A frame of just over 1 MiB makes it map 2 MiB at once.
    _compile_bytecode.__code__ = _compile_bytecode.__code__.replace(co_stacksize=2**17)


class QuickCompiler(EntryCompiler):
    library = _QuickLibrary
