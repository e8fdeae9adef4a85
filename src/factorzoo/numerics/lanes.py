"""A vector of floats that Numba kernels hold in SIMD registers.

The kernels' inner loops are too short and too branchy for LLVM to vectorise them itself. With
this type the same arithmetic runs on `WIDTH` independent problems at once, on any processor.
Vectors add, subtract, multiply and divide with each other and with floats.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 16
NARROW = 4

# The loops around wide vectors are short. Unrolling them costs more than it saves, when they run
# and when they compile, and LLVM unrolls nothing in a function with this attribute.
_ROLLED = "optsize"

Lanes = Any  # What annotations call a vector: it exists only inside compiled code.
_Typed = tuple[Any, Callable[..., Any]]


class _LanesType(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(name=f"Lanes{width}")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        super().__init__(manager, kind, ir.VectorType(ir.DoubleType(), kind.width))


def _spread(builder: Any, value: Any, width: int) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    empty = ir.Constant(ir.VectorType(ir.DoubleType(), width), ir.Undefined)
    first = builder.insert_element(empty, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), width)(None))


def _define_operator(operations: tuple[Any, Any], instruction: str) -> None:
    def typer(left: Any, right: Any) -> Any:
        lanes = left if isinstance(left, _LanesType) else right
        fits = isinstance(lanes, _LanesType) and {left, right} <= {lanes, types.float64}
        return lanes if fits else None

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right = (_spread(builder, x, signature.return_type.width) for x in arguments)
        return getattr(builder, instruction)(left, right, flags=("contract",))

    for operation in operations:
        type_callable(operation)(lambda context: typer)
        lower_builtin(operation, _LanesType, _LanesType)(lower)
        lower_builtin(operation, _LanesType, types.float64)(lower)
        lower_builtin(operation, types.float64, _LanesType)(lower)


_define_operator((operator.add, operator.iadd), "fadd")
_define_operator((operator.sub, operator.isub), "fsub")
_define_operator((operator.mul, operator.imul), "fmul")
_define_operator((operator.truediv, operator.itruediv), "fdiv")


def _address(context: Any, builder: Any, signature: Any, arguments: Any, width: int) -> Any:
    if width == WIDTH:
        builder.function.attributes.add(_ROLLED)
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, arguments[0])
    given = zip(cgutils.unpack_tuple(builder, arguments[1]), index_type, strict=True)
    index = [context.cast(builder, value, kind, types.intp) for value, kind in given]
    index += [context.get_constant(types.intp, 0)] * (array_type.ndim - len(index))
    pointer = cgutils.get_item_pointer(context, builder, array_type, array, index)
    return builder.bitcast(pointer, ir.VectorType(ir.DoubleType(), width).as_pointer())


def _holds_lanes(array: Any) -> bool:
    return bool(array.dtype == types.float64 and array.layout == "C")


def _loader(width: int) -> Any:
    @intrinsic
    def load(typing: Any, array: Any, index: Any) -> _Typed | None:
        def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.load(_address(context, builder, signature, arguments, width), align=8)

        return (_LanesType(width)(array, index), lower) if _holds_lanes(array) else None

    return load


# load(array, (i, j)) reads array[i, j, :WIDTH], and load(array, (i, j, k)) array[i, j, k:k+WIDTH].
# The array is C-contiguous float64. Bounds are not checked, and negative indices do not wrap.
load = _loader(WIDTH)
load_narrow = _loader(NARROW)


@intrinsic
def store(typing: Any, array: Any, index: Any, lanes: Any) -> _Typed | None:
    """Write a vector where `load` would read it."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments, lanes.width)
        builder.store(arguments[2], address, align=8)
        return context.get_dummy_value()

    return (types.none(array, index, lanes), lower) if _holds_lanes(array) else None


@intrinsic
def keep_loops_rolled(typing: Any) -> _Typed:
    """For a kernel that uses wide vectors only through its inlined steps."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.function.attributes.add(_ROLLED)
        return context.get_dummy_value()

    return types.none(), lower


def _call(builder: Any, name: str, result: Any, arguments: list[Any], **options: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    full_name = f"llvm.{name}.v{arguments[-1].type.count}f64"
    function = cgutils.get_or_insert_function(builder.module, kind, full_name)
    return builder.call(function, arguments, **options)


def _elementwise(name: str) -> Any:
    @intrinsic
    def apply(typing: Any, lanes: Any) -> _Typed:
        def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return _call(builder, name, arguments[0].type, list(arguments))

        return lanes(lanes), lower

    return apply


sqrt = _elementwise("sqrt")
absolute = _elementwise("fabs")


@intrinsic
def total(typing: Any, lanes: Any) -> _Typed:
    """The sum over the lanes."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        terms = [ir.DoubleType()(-0.0), arguments[0]]
        return _call(builder, "vector.reduce.fadd", ir.DoubleType(), terms, fastmath=("reassoc",))

    return types.float64(lanes), lower


def _exceeds(builder: Any, lanes: Any, floor: Any) -> Any:
    return builder.fcmp_ordered(">", lanes, _spread(builder, floor, lanes.type.count))


@intrinsic
def lanes_not_above(typing: Any, lanes: Any, floor: Any) -> _Typed:
    """A whole number with a bit for each lane that does not exceed `floor`, as NaN never does."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = builder.bitcast(builder.not_(_exceeds(builder, *arguments)), ir.IntType(WIDTH))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(lanes, floor), lower


@intrinsic
def nan_unless_above(typing: Any, lanes: Any, floor: Any) -> _Typed:
    """The vector, with NaN in each lane that does not exceed `floor`."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        nan = _spread(builder, ir.DoubleType()(float("nan")), lanes.width)
        return builder.select(_exceeds(builder, *arguments), arguments[0], nan)

    return lanes(lanes, floor), lower


@intrinsic
def where_above(typing: Any, lanes: Any, floor: Any, chosen: Any, otherwise: Any) -> _Typed:
    """`chosen` in each lane that exceeds `floor`, as NaN never does, else `otherwise`."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        choices = [_spread(builder, choice, lanes.width) for choice in arguments[2:]]
        return builder.select(_exceeds(builder, *arguments[:2]), *choices)

    return lanes(lanes, floor, chosen, otherwise), lower


@intrinsic
def zeros(typing: Any) -> _Typed:
    """A vector to start a sum with."""
    return _LanesType(WIDTH)(), lambda *_: ir.VectorType(ir.DoubleType(), WIDTH)(None)
