from hypothesis import given, settings
from hypothesis import strategies as st

from memetic.report.chart import Axis, Chart, Dots, points
from memetic.report.scales import scales_of


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(1e-4, 1e9), min_size=1, max_size=3), st.booleans())
def test_an_axis_holds_its_values_and_has_distinct_ticks_within_it(values, log):
    chart = Chart("", "", Axis(log=log), Axis(log=log), [Dots(points(values, values), "red")])
    for scale in scales_of(chart):
        assert all(-1e-6 <= scale.share(value) <= 1 + 1e-6 for value in [*values, *scale.ticks])
        assert len(set(scale.ticks.values())) == len(scale.ticks) > 0
