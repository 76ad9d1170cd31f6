"""float32 `exp` and `log` that vectorize, which numba's own do not, and the bit casts behind them."""

from typing import Any

import numpy as np
from numba import types

from memetic.data.compiled import generated, vectorized

f32 = np.float32

_SAME_WIDTH = {types.float32: types.int32, types.int32: types.float32, types.float64: types.int64}


@generated
def reinterpret(_typing_context: Any, value: Any) -> Any:
    """The bits of a float as an integer, or those of an int32 as a float."""
    target = _SAME_WIDTH[value]

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(target))

    return target(value), generate


@vectorized
def exp32(x: np.float32) -> np.float32:
    """`exp` of `x` clipped to ±30. The floor keeps later products clear of slow subnormal numbers."""
    x = x if x > f32(-30) else f32(-30)
    x = x if x < f32(30) else f32(30)
    power = np.rint(x * f32(1.4426950408889634))
    r = x - power * f32(0.6931471805599453)
    series = f32(1 / 24) + r * (f32(1 / 120) + r * f32(1 / 720))
    series = f32(1) + r * (f32(1) + r * (f32(1 / 2) + r * (f32(1 / 6) + r * series)))
    return series * reinterpret(np.int32((np.int32(power) + 127) << 23))


@vectorized
def log32(x: np.float32) -> np.float32:
    """`log` of a positive, normal `x`."""
    bits = reinterpret(x)
    power = np.int32(bits - 0x3F3504F3) >> 23  # leaves a mantissa between √½ and √2
    mantissa = reinterpret(np.int32(bits - (power << 23)))
    s = (mantissa - f32(1)) / (mantissa + f32(1))
    series = f32(2) + s * s * (f32(2 / 3) + s * s * (f32(2 / 5) + s * s * f32(2 / 7)))
    return s * series + f32(np.int32(power)) * f32(0.6931471805599453)
