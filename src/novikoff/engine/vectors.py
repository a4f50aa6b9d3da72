"""A few operations spelled out in vector instructions.

Left to itself, the compiler finishes each row one value at a time, which on narrow rows is most
of the work. These take the end of a row in one masked step, and read any stored type as float64.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from novikoff.engine.jit import vector_operation

PADDING = 8  # `add_scaled` writes whole vectors, of at most this many values
CACHE_LINE = 64
PANEL = 32  # values that `mix_lines` sums at once
SPAN = 32  # values that `count_above` looks at

_INT32, _FLOAT64 = ir.IntType(32), ir.DoubleType()


class _Emitter:
    """Writes instructions on vectors as wide as the target processor's."""

    def __init__(self, context: Any, builder: ir.IRBuilder, widest: int = PADDING) -> None:
        self.context, self.builder = context, builder
        features = context.codegen().magic_tuple()[2]
        self.width = min(widest, 8 if "+avx512f" in features else 4)
        self.vector = ir.VectorType(_FLOAT64, self.width)

    def call(self, name: str, result: ir.Type, *arguments: ir.Value) -> ir.Value:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        function = cgutils.get_or_insert_function(self.builder.module, kind, name)
        return self.builder.call(function, arguments)

    def shuffle(self, first: ir.Value, second: ir.Value, lanes: Any) -> ir.Value:
        picks = ir.Constant(ir.VectorType(_INT32, self.width), list(lanes))
        return self.builder.shuffle_vector(first, second, picks)

    def repeat(self, value: ir.Value) -> ir.Value:
        empty = ir.Constant(ir.VectorType(value.type, self.width), None)
        return self.shuffle(
            self.builder.insert_element(empty, value, _INT32(0)), empty, [0] * self.width
        )

    def array(self, kind: Any, value: ir.Value) -> Any:
        return self.context.make_array(kind)(self.context, self.builder, value)

    def require(self, array: Any, count: ir.Value) -> None:
        """With NUMBA_BOUNDSCHECK set, raise IndexError unless the array has so many values."""
        if self.context.enable_boundscheck:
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
            values = self.call(name, stored, address, _INT32(1), mask, ir.Constant(stored, None))
        if isinstance(stored.element, ir.IntType):
            return self.builder.uitofp(values, self.vector)
        return values if stored == self.vector else self.builder.fpext(values, self.vector)

    def add_product(self, total: ir.Value, a: ir.Value, b: ir.Value) -> None:
        name = f"llvm.fmuladd.v{self.width}f64"
        self.builder.store(self.call(name, self.vector, a, b, self.builder.load(total)), total)

    def prefetch(self, array: Any, index: ir.Value) -> None:
        address = self.builder.bitcast(self.builder.gep(array.data, [index]), cgutils.voidptr_t)
        read, keep, data = _INT32(0), _INT32(3), _INT32(1)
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

    def lanes_before(self, stop: ir.Value, start: ir.Value) -> ir.Value:
        lanes = ir.Constant(ir.VectorType(stop.type, self.width), list(range(self.width)))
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
        return [self.builder.extract_element(vectors[at], _INT32(lane)) for at, lane in places]


@vector_operation
def dots(_: Any, lefts: Any, rights: Any, coming: Any) -> Any:
    """Each array in `lefts` dotted with each in `rights`, over the length of `lefts[0]`.

    The sums are taken in no fixed order, so they can differ from plain arithmetic by rounding.
    Meanwhile the arrays in `coming` are fetched into the cache, at the same pace.
    """
    count = len(lefts) * len(rights)
    unroll = 2 if count <= 2 else 1  # few sums would each wait on their own last addition

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        out = _Emitter(context, builder)
        left, right, later = (
            list(map(out.array, kinds, cgutils.unpack_tuple(builder, arrays)))
            for kinds, arrays in zip(signature.args, arguments, strict=True)
        )
        for array in left[1:] + right:
            out.require(array, left[0].nitems)
        zero = ir.Constant(out.vector, None)
        sums = [cgutils.alloca_once_value(builder, zero) for _ in range(count * unroll)]

        def step(offset: ir.Value, mask: ir.Value | None, chain: int) -> None:
            xs, ws = ([out.load(array, offset, mask) for array in side] for side in (left, right))
            for array in later:
                out.prefetch(array, offset)
            pairs = [(x, w) for x in xs for w in ws]
            for total, (x, w) in zip(sums[chain * count :], pairs, strict=False):
                out.add_product(total, x, w)

        out.along(left[0].nitems, unroll, step)
        for array in later:  # a masked load waits for its whole width
            last = builder.sub(array.nitems, array.nitems.type(1))
            out.prefetch(array, builder.or_(last, last.type(out.width - 1)))
        vectors = [builder.load(total) for total in sums]
        if unroll == 2:
            vectors = list(map(builder.fadd, vectors[:count], vectors[count:]))
        return context.make_tuple(builder, signature.return_type, out.totals(vectors))

    return types.UniTuple(types.float64, count)(lefts, rights, coming), emit


@vector_operation
def sparse_dot(_: Any, data: Any, indices: Any, w: Any, start: Any, stop: Any, ahead: Any) -> Any:
    """The sum of `data[k] * w[indices[k]]` from start to stop, and the sum of their sizes.

    The first is taken in no fixed order. Meanwhile the entries so far ahead are fetched.
    """

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        out, (first, end, later) = _Emitter(context, builder, widest=4), arguments[3:]
        values, columns, weights = map(out.array, signature.args[:3], arguments[:3])
        total, size = (cgutils.alloca_once_value(builder, out.vector(None)) for _ in range(2))
        last = builder.sub(end, end.type(1))
        with out.loop(first, end, end.type(out.width)) as entry:
            picked = out.vector(None)
            for lane in range(out.width):
                at = builder.add(entry, end.type(lane))
                at = builder.select(builder.icmp_signed("<", at, last), at, last) if lane else at
                weight = out.item(weights, builder.zext(out.item(columns, at), end.type))
                picked = builder.insert_element(picked, weight, _INT32(lane))
            terms = builder.fmul(picked, out.load(values, entry, out.lanes_before(end, entry)))
            sizes = out.call(f"llvm.fabs.v{out.width}f64", out.vector, terms)
            builder.store(builder.fadd(builder.load(total), terms), total)
            builder.store(builder.fadd(builder.load(size), sizes), size)
            for array in (values, columns):
                out.prefetch(array, builder.add(entry, later))
        sums = out.totals([builder.load(total), builder.load(size)])
        return context.make_tuple(builder, signature.return_type, sums)

    whole = types.int64
    return types.UniTuple(types.float64, 2)(data, indices, w, whole, whole, whole), emit


@vector_operation
def mix_lines(
    _: Any, target: Any, factors: Any, lines: Any, panel: Any, start: Any, stop: Any
) -> Any:
    """`target[:PANEL]` = the sum of `factors[k] * panel[lines[k]]` from start to stop."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        out, (first, end) = _Emitter(context, builder), arguments[4:]
        result, scales, numbers, table = map(out.array, signature.args[:4], arguments[:4])
        offsets = list(map(end.type, range(0, PANEL, out.width)))
        sums = [cgutils.alloca_once_value(builder, out.vector(None)) for _ in offsets]
        with out.loop(first, end, end.type(1)) as entry:
            factor = out.repeat(out.item(scales, entry))
            line = builder.mul(builder.zext(out.item(numbers, entry), end.type), end.type(PANEL))
            out.require(table, builder.add(line, end.type(PANEL)))
            for total, offset in zip(sums, offsets, strict=True):
                out.add_product(total, factor, out.load(table, builder.add(line, offset)))
        out.require(result, end.type(PANEL))
        for total, offset in zip(sums, offsets, strict=True):
            builder.store(builder.load(total), out.address(result, offset)[0], align=1)

    return types.void(target, factors, lines, panel, types.int64, types.int64), emit


@vector_operation
def add_scaled(_: Any, target: Any, factor: Any, source: Any) -> Any:
    """target += factor * source, rounded as plain arithmetic rounds it. `target` is padded."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        out = _Emitter(context, builder)
        w, x = out.array(target, arguments[0]), out.array(source, arguments[2])
        spare = x.nitems.type(out.width - 1)
        out.require(w, builder.and_(builder.add(x.nitems, spare), builder.not_(spare)))
        factors = out.repeat(arguments[1])

        def step(offset: ir.Value, mask: ir.Value | None, _: int) -> None:
            change = builder.fmul(factors, out.load(x, offset, mask))
            moved = builder.fadd(out.load(w, offset), change)
            builder.store(moved, out.address(w, offset)[0], align=1)

        out.along(x.nitems, 2, step)

    return types.void(target, types.float64, source), emit


@vector_operation
def count_above(_: Any, signs: Any, values: Any, shift: Any, bar: Any, start: Any) -> Any:
    """How many entries in a row, from `start`, have sign * (value + shift) > bar.

    It looks no further than the SPAN entries from the last multiple of PADDING.
    """

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        out, first, number = _Emitter(context, builder), arguments[4], arguments[4].type
        y, x = out.array(signs, arguments[0]), out.array(values, arguments[1])
        shifts, bars = map(out.repeat, arguments[2:4])
        base, failed = builder.and_(first, number(-PADDING)), number(1 << SPAN)
        for array in (y, x):
            out.require(array, builder.add(base, number(SPAN)))
        for lane in range(0, SPAN, out.width):
            at = builder.add(base, number(lane))
            product = builder.fmul(out.load(y, at), builder.fadd(out.load(x, at), shifts))
            bits = builder.bitcast(
                builder.fcmp_unordered("<=", product, bars), ir.IntType(out.width)
            )
            failed = builder.or_(failed, builder.shl(builder.zext(bits, number), number(lane)))
        return builder.cttz(builder.lshr(failed, builder.sub(first, base)), cgutils.true_bit)

    return types.int64(signs, values, types.float64, types.float64, types.int64), emit


@vector_operation
def prefetch(_: Any, array: Any, first: Any, last: Any, lines: Any) -> Any:
    """Start to fetch `array[first]` to `array[last]`, or so many cache lines of them.

    Harmless past the array's end. A fixed number of lines keeps the loop predictable.
    """

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        out, (values, start, end, count) = _Emitter(context, builder), arguments
        stride = start.type(CACHE_LINE * 8 // array.dtype.bitwidth)
        with out.loop(start.type(0), builder.mul(count, stride), stride) as offset:
            index = builder.add(start, offset)
            index = builder.select(builder.icmp_signed("<", index, end), index, end)
            out.prefetch(out.array(array, values), index)

    return types.void(array, types.int64, types.int64, types.int64), emit
