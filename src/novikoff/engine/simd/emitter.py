"""Writing vector instructions by hand."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from llvmlite import binding, ir
from numba import config
from numba.core import cgutils

INT32, _FLOAT64 = ir.IntType(32), ir.DoubleType()


def _widest() -> int:
    features = config.CPU_FEATURES
    if features is None:
        with suppress(RuntimeError):  # some systems do not tell
            features = binding.get_host_cpu_features().flatten()
    return 8 if "+avx512f" in (features or "") else 4


class Emitter:
    """Writes instructions on vectors as wide as the target processor's."""

    def __init__(self, context: Any, builder: ir.IRBuilder, widest: int = 8) -> None:
        self.context, self.builder = context, builder
        self.width = min(widest, _widest())
        self.vector = ir.VectorType(_FLOAT64, self.width)

    def call(self, name: str, result: ir.Type, *arguments: ir.Value) -> ir.Value:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        function = cgutils.get_or_insert_function(self.builder.module, kind, name)
        return self.builder.call(function, arguments)

    def shuffle(self, first: ir.Value, second: ir.Value, lanes: Any) -> ir.Value:
        picks = ir.Constant(ir.VectorType(INT32, self.width), list(lanes))
        return self.builder.shuffle_vector(first, second, picks)

    def repeat(self, value: ir.Value) -> ir.Value:
        empty = ir.Constant(ir.VectorType(value.type, self.width), None)
        return self.shuffle(
            self.builder.insert_element(empty, value, INT32(0)), empty, [0] * self.width
        )

    def array(self, kind: Any, value: ir.Value) -> Any:
        return self.context.make_array(kind)(self.context, self.builder, value)

    def require(self, array: Any, count: ir.Value) -> None:
        """With NUMBA_BOUNDSCHECK set, raise IndexError unless the array has so many values."""
        if config.BOUNDSCHECK:
            last = self.builder.sub(count, count.type(1))
            cgutils.do_boundscheck(self.context, self.builder, last, array.nitems)

    def item(self, array: Any, index: ir.Value) -> ir.Value:
        self.require(array, self.builder.add(index, index.type(1)))
        return self.builder.load(self.builder.gep(array.data, [index]))

    def address(self, array: Any, offset: ir.Value) -> tuple[ir.Value, ir.VectorType]:
        stored = ir.VectorType(array.data.type.pointee, self.width)
        start = self.builder.gep(array.data, [offset])
        return self.builder.bitcast(start, stored.as_pointer()), stored

    def load(self, array: Any, offset: ir.Value, mask: ir.Value | None = None) -> ir.Value:
        address, stored = self.address(array, offset)
        if mask is None:
            values = self.builder.load(address, align=1)
        else:
            name = f"llvm.masked.load.v{self.width}{stored.element.intrinsic_name}.p0"
            values = self.call(name, stored, address, INT32(1), mask, ir.Constant(stored, None))
        if isinstance(stored.element, ir.IntType):
            return self.builder.uitofp(values, self.vector)
        return values if stored == self.vector else self.builder.fpext(values, self.vector)

    def add_product(self, total: ir.Value, a: ir.Value, b: ir.Value) -> None:
        name = f"llvm.fmuladd.v{self.width}f64"
        self.builder.store(self.call(name, self.vector, a, b, self.builder.load(total)), total)

    def prefetch(self, array: Any, index: ir.Value) -> None:
        address = self.builder.bitcast(self.builder.gep(array.data, [index]), cgutils.voidptr_t)
        read, keep, data = INT32(0), INT32(3), INT32(1)
        self.call("llvm.prefetch.p0", ir.VoidType(), address, read, keep, data)

    @contextmanager
    def loop(self, start: ir.Value, stop: ir.Value, stride: ir.Value) -> Iterator[ir.Value]:
        """A loop that stays as written. Unrolled, a short one is mostly set-up."""
        module = self.builder.module
        with cgutils.for_range_slice(self.builder, start, stop, stride) as (index, _):
            yield index
            last = self.builder.block
        hints = ir.MDValue(module, [], name=str(len(module.metadata)))
        hints.operands = hints, module.add_metadata(["llvm.loop.unroll.disable"])
        last.terminator.set_metadata("llvm.loop", hints)

    def along(self, count: ir.Value, unroll: int, step: Callable[..., None]) -> None:
        """Emit `step(offset, mask, chain)` for each vector of `count` values."""
        builder, number = self.builder, count.type
        start = number(0)
        for chains in sorted({unroll, 1}, reverse=True):
            stride = number(self.width * chains)
            stop = builder.and_(count, builder.neg(stride))
            with self.loop(start, stop, stride) as offset:
                for chain in range(chains):
                    step(builder.add(offset, number(chain * self.width)), None, chain)
            start = stop
        with builder.if_then(builder.icmp_signed("<", start, count)):
            step(start, self.lanes_before(count, start), unroll - 1)

    def lanes(self, number: ir.Type) -> ir.Value:
        return ir.Constant(ir.VectorType(number, self.width), list(range(self.width)))

    def lanes_before(self, stop: ir.Value, start: ir.Value) -> ir.Value:
        lanes = self.lanes(stop.type)
        return self.builder.icmp_signed("<", lanes, self.repeat(self.builder.sub(stop, start)))

    def totals(self, vectors: list[ir.Value]) -> list[ir.Value]:
        """The sum of each vector's lanes. Folding two vectors into one shares the shuffles."""
        count, lanes = len(vectors), range(2 * self.width)
        if count <= 2:  # apart, the first is ready sooner
            name, zero = f"llvm.vector.reduce.fadd.v{self.width}f64", _FLOAT64(-0.0)
            sums = [self.call(name, _FLOAT64, zero, vector) for vector in vectors]
            for total in sums:
                total.fastmath.add("reassoc")
            return sums
        for _ in range(self.width.bit_length() - 1):
            pairs = zip(vectors[::2], [*vectors[1::2], vectors[-1]], strict=False)
            vectors = [
                self.builder.fadd(self.shuffle(a, b, lanes[::2]), self.shuffle(a, b, lanes[1::2]))
                for a, b in pairs
            ]
        places = (divmod(index, self.width) for index in range(count))
        return [self.builder.extract_element(vectors[at], INT32(lane)) for at, lane in places]
