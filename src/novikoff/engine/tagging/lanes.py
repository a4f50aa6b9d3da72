"""Float32 scores for a run of labels, held in vector registers.

The compiler does not vectorise loops as short as a row of labels. Each lane is computed on its
own, so every processor gives the same answer. `lanes` is a tuple with an item for each lane: its
length is part of its type, and so is known while compiling.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from novikoff.engine.jit import vector_operation

_INT32 = ir.IntType(32)


class Lanes(types.Type):
    def __init__(self, count: int) -> None:
        super().__init__(f"Lanes({count})")
        self.count = count

    @property
    def vector(self) -> ir.VectorType:
        return ir.VectorType(ir.FloatType(), self.count)


register_model(Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.vector))


def _address(context: Any, builder: ir.IRBuilder, kind: Any, arguments: Any, of: Lanes) -> ir.Value:
    matrix = context.make_array(kind)(context, builder, arguments[1])
    first = cgutils.get_item_pointer(
        context, builder, kind, matrix, arguments[2:], boundscheck=context.enable_boundscheck
    )
    return builder.bitcast(first, of.vector.as_pointer())


@vector_operation
def load(_: Any, lanes: Any, matrix: Any, row: Any, column: Any) -> Any:
    result = Lanes(len(lanes))

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        return builder.load(_address(context, builder, matrix, arguments, result), align=4)

    return result(lanes, matrix, types.intp, types.intp), emit


@vector_operation
def store(_: Any, values: Any, matrix: Any, row: Any, column: Any) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        builder.store(arguments[0], _address(context, builder, matrix, arguments, values), align=4)

    return types.void(values, matrix, types.intp, types.intp), emit


@vector_operation
def repeat(_: Any, lanes: Any, value: Any) -> Any:
    result = Lanes(len(lanes))

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        first = builder.insert_element(result.vector(None), arguments[1], _INT32(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INT32, result.count)(None))

    return result(lanes, types.float32), emit


def _lane_by_lane(instruction: Any) -> Any:
    def operation(_: Any, left: Any, right: Any) -> Any:
        return left(left, left), lambda _, builder, __, pair: instruction(builder, *pair)

    return vector_operation(operation)


plus = _lane_by_lane(ir.IRBuilder.fadd)
times = _lane_by_lane(ir.IRBuilder.fmul)
higher = _lane_by_lane(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
