"""A few operations spelled out in vector instructions.

Left to itself, the compiler finishes each row one value at a time, which on narrow rows is most
of the work. These take the end of a row in one masked step, and read any stored type as float64.
"""

import math
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from novikoff.engine.jit import vector_operation
from novikoff.engine.simd.emitter import Emitter

PADDING = 8  # `add_scaled` writes whole vectors, of at most this many values
CACHE_LINE = 64
SPAN = 32  # values that `count_above` looks at


@vector_operation
def dots(_: Any, lefts: Any, rights: Any, coming: Any) -> Any:
    """Each array in `lefts` dotted with each in `rights`, over the length of `lefts[0]`.

    The sums are taken in no fixed order, so they can differ from plain arithmetic by rounding.
    Meanwhile the arrays in `coming` are fetched into the cache, at the same pace.
    """
    count = len(lefts) * len(rights)
    unroll = 2 if count <= 2 else 1  # few sums would each wait on their own last addition

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        out = Emitter(context, builder)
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
def add_scaled(_: Any, target: Any, factor: Any, source: Any) -> Any:
    """target += factor * source, rounded as plain arithmetic rounds it. `target` is padded."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        out = Emitter(context, builder)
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
def highest_except(_: Any, values: Any, one: Any, other: Any) -> Any:
    """The highest value but for those at two places, and the first place that has it."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        out = Emitter(context, builder)
        array, number = out.array(values, arguments[0]), arguments[1].type
        lanes = out.lanes(number)
        lowest = out.vector([-math.inf] * out.width)
        best, places = (cgutils.alloca_once_value(builder, first) for first in (lowest, lanes))
        with out.loop(number(0), array.nitems, number(out.width)) as offset:
            at = builder.add(out.repeat(offset), lanes)
            usable = out.lanes_before(array.nitems, offset)
            some = out.load(array, offset, usable)
            for place in arguments[1:]:
                usable = builder.and_(usable, builder.icmp_signed("!=", at, out.repeat(place)))
            some = builder.select(usable, some, lowest)
            higher = builder.fcmp_ordered(">", some, builder.load(best))
            builder.store(builder.select(higher, some, builder.load(best)), best)
            builder.store(builder.select(higher, at, builder.load(places)), places)
        top = out.call(
            f"llvm.vector.reduce.fmax.v{out.width}f64", ir.DoubleType(), builder.load(best)
        )
        top.fastmath.add("nnan")
        tied = builder.fcmp_ordered("==", builder.load(best), out.repeat(top))
        firsts = builder.select(tied, builder.load(places), out.repeat(array.nitems))
        first = out.call(f"llvm.vector.reduce.smin.v{out.width}i64", number, firsts)
        return context.make_tuple(builder, signature.return_type, [top, first])

    return types.Tuple([types.float64, types.int64])(values, types.int64, types.int64), emit


@vector_operation
def count_above(_: Any, signs: Any, values: Any, shift: Any, bar: Any, start: Any) -> Any:
    """How many entries in a row, from `start`, have sign * (value + shift) > bar.

    It looks no further than the SPAN entries from the last multiple of PADDING.
    """

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        out, first, number = Emitter(context, builder), arguments[4], arguments[4].type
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
        out, (values, start, end, count) = Emitter(context, builder), arguments
        stride = start.type(CACHE_LINE * 8 // array.dtype.bitwidth)
        with out.loop(start.type(0), builder.mul(count, stride), stride) as offset:
            index = builder.add(start, offset)
            index = builder.select(builder.icmp_signed("<", index, end), index, end)
            out.prefetch(out.array(array, values), index)

    return types.void(array, types.int64, types.int64, types.int64), emit
