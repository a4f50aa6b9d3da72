"""Vector operations on the stored entries of one sparse row."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from novikoff.engine.jit import vector_operation
from novikoff.engine.simd.emitter import INT32, Emitter

PANEL = 16  # values that `mix_lines` sums at once


@vector_operation
def sparse_dot(_: Any, data: Any, indices: Any, w: Any, start: Any, stop: Any, ahead: Any) -> Any:
    """The sum of `data[k] * w[indices[k]]` from start to stop, and the sum of their sizes.

    The first is taken in no fixed order. Meanwhile the entries so far ahead are fetched.
    """

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        out, (first, end, later) = Emitter(context, builder, widest=4), arguments[3:]
        values, columns, weights = map(out.array, signature.args[:3], arguments[:3])
        total, size = (cgutils.alloca_once_value(builder, out.vector(None)) for _ in range(2))
        last = builder.sub(end, end.type(1))
        with out.loop(first, end, end.type(out.width)) as entry:
            picked = out.vector(None)
            for lane in range(out.width):
                at = builder.add(entry, end.type(lane))
                at = builder.select(builder.icmp_signed("<", at, last), at, last) if lane else at
                weight = out.item(weights, builder.zext(out.item(columns, at), end.type))
                picked = builder.insert_element(picked, weight, INT32(lane))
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
    """`target[:PANEL]` = the sum of `factors[k] * panel[lines[k]]`, over an even number of k."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        out, (first, end) = Emitter(context, builder), arguments[4:]
        result, scales, numbers, table = map(out.array, signature.args[:4], arguments[:4])
        offsets = list(map(end.type, range(0, PANEL, out.width)))
        # Two sets of sums, so that an addition need not wait for the one before.
        sums = [
            [cgutils.alloca_once_value(builder, out.vector(None)) for _ in offsets]
            for _ in range(2)
        ]
        with out.loop(first, end, end.type(2)) as pair:
            for entry, totals in zip((pair, builder.add(pair, end.type(1))), sums, strict=True):
                factor, number = out.repeat(out.item(scales, entry)), out.item(numbers, entry)
                line = builder.mul(builder.zext(number, end.type), end.type(PANEL))
                out.require(table, builder.add(line, end.type(PANEL)))
                for total, offset in zip(totals, offsets, strict=True):
                    out.add_product(total, factor, out.load(table, builder.add(line, offset)))
        out.require(result, end.type(PANEL))
        for offset, *halves in zip(offsets, *sums, strict=True):
            total = builder.fadd(*map(builder.load, halves))
            builder.store(total, out.address(result, offset)[0], align=1)

    return types.void(target, factors, lines, panel, types.int64, types.int64), emit


@vector_operation
def sparse_dots(_: Any, target: Any, data: Any, indices: Any, w: Any, start: Any, stop: Any) -> Any:
    """target = the sum of `data[k] * w[indices[k]]` from start to stop, as plain arithmetic has it.

    `target` is padded.
    """

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        out, (first, end) = Emitter(context, builder), arguments[4:]
        result, values, columns, weights = map(out.array, signature.args[:4], arguments[:4])
        planes = builder.extract_value(weights.shape, 1)

        def step(offset: ir.Value, mask: ir.Value | None, _: int) -> None:
            total = cgutils.alloca_once_value(builder, out.vector(None))
            with out.loop(first, end, end.type(1)) as entry:
                line = builder.mul(builder.zext(out.item(columns, entry), end.type), planes)
                out.require(weights, builder.add(line, planes))
                if mask is None:  # for the next vector but one
                    out.prefetch(weights, builder.add(builder.add(line, offset), end.type(16)))
                value = context.cast(builder, out.item(values, entry), data.dtype, types.float64)
                terms = builder.fmul(
                    out.repeat(value), out.load(weights, builder.add(line, offset), mask)
                )
                builder.store(builder.fadd(builder.load(total), terms), total)
            builder.store(builder.load(total), out.address(result, offset)[0], align=1)

        out.along(planes, 1, step)

    return types.void(target, data, indices, w, types.int64, types.int64), emit
