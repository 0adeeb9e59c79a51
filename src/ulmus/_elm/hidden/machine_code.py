"""Writing vector loops for LLVM, and compiling them for this processor.

numba would do as much, but it takes longer to load than these loops save in a fit.
"""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeAlias

from llvmlite import binding, ir

INT32, INDEX, FLOAT = ir.IntType(32), ir.IntType(64), ir.FloatType()

Term: TypeAlias = int | ir.Value


class Code(ir.IRBuilder):
    """The body of a function that takes arrays, then sizes, and returns nothing."""

    def __init__(self, name: str, arrays: list[ir.Type], n_sizes: int) -> None:
        arguments = [item.as_pointer() for item in arrays] + [INDEX] * n_sizes
        function = ir.Function(ir.Module(), ir.FunctionType(ir.VoidType(), arguments), name)
        super().__init__(function.append_basic_block())

    def at(self, array: ir.Value, *offsets: Term | tuple[Term, Term]) -> ir.Value:
        """Point to the item at the sum of the offsets. A pair stands for its product."""
        for offset in offsets:
            step = self.mul(*map(_index, offset)) if isinstance(offset, tuple) else _index(offset)
            array = self.gep(array, [step])
        return array

    def read(self, place: ir.Value, vector: ir.VectorType) -> ir.Value:
        return self.load(self.bitcast(place, vector.as_pointer()), align=1)

    def write(self, place: ir.Value, values: ir.Value) -> None:
        self.store(values, self.bitcast(place, values.type.as_pointer()), align=1)

    def spread(self, value: ir.Value, lanes: int) -> ir.Value:
        first = self.insert_element(ir.VectorType(value.type, lanes)(None), value, INT32(0))
        return self.shuffle_vector(first, first, ir.VectorType(INT32, lanes)(None))

    @contextmanager
    def loop(
        self, start: Term, stop: ir.Value, step: int, running: list[ir.Value] | None = None
    ) -> Iterator[ir.Value]:
        """Loop at least once. Values that the body puts in ``running`` reach the next round."""
        values = [] if running is None else running
        entry, body = self.block, self.append_basic_block()
        self.branch(body)
        self.position_at_end(body)
        index, *carried = slots = [self.phi(value.type) for value in (stop, *values)]
        for slot, value in zip(slots, (_index(start), *values), strict=True):
            slot.add_incoming(value, entry)
        values[:] = carried
        yield index
        following, after = self.add(index, INDEX(step)), self.append_basic_block()
        for slot, value in zip(slots, (following, *values), strict=True):
            slot.add_incoming(value, self.block)
        self.cbranch(self.icmp_signed("<", following, stop), body, after)
        self.position_at_end(after)

    def compile(self) -> Callable[..., None]:
        """End the function. The result takes NumPy arrays unchecked, and frees the interpreter."""
        self.ret_void()
        binding.initialize_native_target()
        binding.initialize_native_asmprinter()
        machine = binding.Target.from_triple(binding.get_process_triple()).create_target_machine(
            binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten(), jit=True
        )
        engine = binding.create_mcjit_compiler(binding.parse_assembly(str(self.module)), machine)
        engine.finalize_object()
        types = [ctypes.c_int64 if a.type == INDEX else ctypes.c_void_p for a in self.function.args]
        native = ctypes.CFUNCTYPE(None, *types)(engine.get_function_address(self.function.name))

        def call(*arguments: Any, _owner_of_the_code: object = engine) -> None:
            native(*(a if isinstance(a, int) else a.ctypes.data for a in arguments))

        return call


@cache
def can_compile() -> bool:
    """Some systems forbid compiling at run time."""
    try:
        binding.check_jit_execution()
        binding.get_host_cpu_features()
    except (OSError, RuntimeError):
        return False
    return True


@cache
def processor_features() -> set[str]:
    """Return the instruction sets that compiled code may use."""
    features = binding.get_host_cpu_features() if can_compile() else {}
    return {name for name, present in features.items() if present}


def _index(term: Term) -> ir.Value:
    return INDEX(term) if isinstance(term, int) else term
