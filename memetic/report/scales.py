"""Where an axis begins and ends, and where its ticks go."""

import math
from dataclasses import dataclass, replace

import numpy as np

from memetic.data.types import Array
from memetic.report.chart import Axis, Chart, shortened

MARGIN = 0.05
MOST_TICKS = 6
PHONE_LETTERS = 38  # across a chart on a narrow screen


@dataclass(frozen=True)
class Scale:
    start: float
    end: float
    log: bool
    ticks: dict[float, str]

    def share(self, values: Array | float) -> Array:
        """How far along the axis each value lies, from 0 to 1."""
        start, end, at = (np.log(v) if self.log else np.asarray(v) for v in (self.start, self.end, values))
        return (at - start) / (end - start)


def scales_of(chart: Chart) -> tuple[Scale, Scale]:
    xy = np.concatenate([layer.xy for layer in chart.layers])
    x, y = xy[~np.isnan(xy).any(axis=1)].T
    across, up = _scale(chart.x, x), _scale(chart.y, y)
    room = PHONE_LETTERS - max(map(len, up.ticks.values()))
    stride = math.ceil(len(across.ticks) * (1 + max(map(len, across.ticks.values()))) / room)
    return replace(across, ticks=dict(list(across.ticks.items())[::stride])), up


def _scale(axis: Axis, values: Array) -> Scale:
    if axis.names:
        return Scale(len(axis.names) - 0.4, -0.6, False, dict(enumerate(map(shortened, axis.names))))
    if axis.log:
        low, high = np.exp(_padded(np.log(values), 0.7))
        return Scale(low, high, True, _log_ticks(low, high))
    low, high = axis.limits or _padded(values, 1 if axis.whole else 0.01)
    low = max(low, -MARGIN * high) if axis.whole else low
    return Scale(low, high, False, _even_ticks(low, high, axis.whole))


def _padded(values: Array, if_flat: float) -> tuple[float, float]:
    low, high = float(values.min()), float(values.max())
    pad = MARGIN * (high - low) if high - low > 1e-9 else if_flat
    return low - pad, high + pad


def _even_ticks(low: float, high: float, whole: bool) -> dict[float, str]:
    least = max((high - low) / MOST_TICKS, whole)
    unit = 10.0 ** math.floor(math.log10(least))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= least)
    decimals = max(0, -math.floor(math.log10(step) + 1e-9))
    values = [count * step for count in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]
    return {value: f"{value:,.{decimals}f}".replace("-", "−") for value in values}


def _log_ticks(low: float, high: float) -> dict[float, str]:
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for factors in ((1, 2, 5), (1, 3), (1,)):
        values = [value for power in powers for factor in factors if low <= (value := factor * 10.0**power) <= high]
        if len(values) <= MOST_TICKS:
            break
    return {value: f"{value:,.9g}" for value in values} if len(values) > 2 else _even_ticks(low, high, False)
