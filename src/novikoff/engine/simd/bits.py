"""Single instructions that Numba has no name for."""

from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils

from novikoff.engine.jit import vector_operation

WINDOW = 64  # bytes that `bytes_equal` looks at

_BYTE, _WORD = ir.IntType(8), ir.IntType(64)


def _load(context: Any, builder: Any, signature: Any, arguments: Any, count: int) -> Any:
    """So many bytes of the first argument, from the place that the second names."""
    text, at = context.make_array(signature.args[0])(context, builder, arguments[0]), arguments[1]
    if config.BOUNDSCHECK:
        for place in (at, builder.add(at, at.type(count - 1))):
            cgutils.do_boundscheck(context, builder, place, text.nitems)
    start = builder.gep(text.data, [at])
    return builder.load(builder.bitcast(start, ir.VectorType(_BYTE, count).as_pointer()), align=1)


@vector_operation
def eight_bytes(_: Any, text: Any, at: Any) -> Any:
    """As one word. The first is the lowest, on every processor that Numba supports."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(_load(context, builder, signature, arguments, 8), _WORD)

    return types.uint64(text, types.int64), emit


@vector_operation
def bytes_equal(_: Any, text: Any, at: Any, mark: Any) -> Any:
    """Bit i says whether `text[at + i]` is the mark."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        window = _load(context, builder, signature, arguments, WINDOW)
        empty, firsts = window.type(None), ir.VectorType(ir.IntType(32), WINDOW)(None)
        first = builder.insert_element(empty, arguments[2], _WORD(0))
        marks = builder.shuffle_vector(first, empty, firsts)
        return builder.bitcast(builder.icmp_unsigned("==", window, marks), _WORD)

    return types.uint64(text, types.int64, types.uint8), emit


@vector_operation
def high_product(_: Any, a: Any, b: Any) -> Any:
    """The upper 64 bits of a * b."""

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(*(builder.zext(word, wide) for word in arguments))
        return builder.trunc(builder.lshr(product, wide(64)), _WORD)

    return types.uint64(types.uint64, types.uint64), emit


@vector_operation
def leading_zeros(_: Any, word: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctlz(arguments[0], cgutils.false_bit)

    return types.int64(types.uint64), emit


@vector_operation
def trailing_zeros(_: Any, word: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.false_bit)

    return types.int64(types.uint64), emit


@vector_operation
def float_from_bits(_: Any, bits: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], ir.DoubleType())

    return types.float64(types.int64), emit


@vector_operation
def fused_multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, rounded once."""

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.fma(*arguments)

    return types.float64(types.float64, types.float64, types.float64), emit
