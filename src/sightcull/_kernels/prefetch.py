"""Asking for a record early, so that a loop over scattered rows waits for many at once, not for each."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from sightcull._kernels.arrays import CACHE_LINE

# How many turns of a loop to look ahead: enough to cover a trip to main memory.
AHEAD = 16


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, array: Any, row: Any) -> Any:
    """Fetch every cache line of `array[row]`. It is only a hint, so any row is safe."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = context.make_array(array)(context, builder, args[0]).data
        start = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        read, keep_close, is_data = map(cgutils.int32_t, (0, 3, 1))
        for offset in range(0, context.get_abi_sizeof(data.type.pointee), CACHE_LINE):
            builder.call(function, [builder.gep(start, [cgutils.int32_t(offset)]), read, keep_close, is_data])

    return types.none(array, types.intp), build
