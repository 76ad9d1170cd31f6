import numpy as np
import pytest

from memetic.cli import compare, select

HEADER = "@relation r\n@attribute farm real\n@attribute day real\n@attribute x real\n@attribute y {a,b}\n@data\n"
ROWS = "".join(f"{row % 4},{row / 2},{row % 7},{'ab'[row % 7 > 3]},{{{1 + row % 2}}}\n" for row in range(40))


@pytest.mark.parametrize(
    ("name", "module", "call"), [("select", select, "select_subset"), ("compare", compare, "compare_methods")]
)
def test_groups_times_and_weights_reach_the_library(command, tmp_path, monkeypatch, name, module, call):
    def intercept(X, y, **options):
        raise LookupError(X, options)

    monkeypatch.setattr(module, call, intercept)
    (tmp_path / "data.arff").write_text(HEADER + ROWS)
    arguments = [name, tmp_path / "data.arff", "-o", tmp_path / "out", "--group", "farm", "--time", "day"]
    with pytest.raises(LookupError) as called:
        command(*arguments)
    X, options = called.value.args
    assert X.shape[1] == 1
    np.testing.assert_array_equal([options["groups"], options["times"]], [np.arange(40) % 4, np.arange(40) / 2])
    assert name == "compare" or options["sample_weight"].tolist() == [1, 2] * 20
    with pytest.raises(LookupError) as called:
        command(*arguments, "--split", "random")
    assert [called.value.args[1][key] for key in ("groups", "times", "split")] == [None, None, "random"]
