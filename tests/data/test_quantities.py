import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from memetic.data.dataset import read_dataset
from memetic.data.errors import InputError
from memetic.data.quantities import as_targets, is_regression


def counts(rng, columns=5, mean=200.0, rows=4000):
    X = rng.normal(size=(rows, columns))
    return X, rng.poisson(mean * np.exp(0.5 * X[:, 0]))


def clusters(rng, n_classes, rows=6000, spread=1.0):
    y = rng.integers(n_classes, size=rows)
    return rng.normal(size=(n_classes, 12))[y] + spread * rng.normal(size=(rows, 12)), y


def mostly_zeros(rng):
    X, y = counts(rng, mean=30)
    return X, y * (X[:, 1] > 0.5)


def copied_counts(rng):
    X, y = counts(rng, rows=1000)
    return np.tile(X, (4, 1)), np.tile(y, 4)


def rounded_line(rng):
    X = rng.random((5000, 1))
    return X, np.rint(60 * X[:, 0])


def taxonomy(rng):
    X, y = clusters(rng, 100, spread=0.3)
    return X + 3 * rng.normal(size=(20, 12))[y // 5], y


def documents(rng):
    y = rng.integers(105, size=3000)
    words = np.where(rng.random((3000, 30)) < 0.3, 20 * y[:, None], 2100) + rng.integers(20, size=(3000, 30))
    words += (words >= 2100) * rng.integers(5000, size=words.shape)
    return sparse.csr_array((np.ones(words.size), (np.arange(3000).repeat(30), words.ravel()))), y


QUANTITIES = {
    "counts": counts,
    "small counts": lambda rng: counts(rng, mean=8),
    "counts among idle columns": lambda rng: counts(rng, 60, mean=10),
    "mostly zeros": mostly_zeros,
    "copied counts": copied_counts,
    "a rounded line": rounded_line,
    "prices": lambda rng: counts(rng, mean=2000, rows=20_000),
    "a short list of prices": lambda rng: counts(rng, rows=60),
    "a weak rating": lambda rng: (
        X := rng.normal(size=(3000, 4)),
        np.clip(50 + 6 * X[:, 0] + rng.normal(0, 18, 3000), 1, 100) // 1,
    ),
    "fractions": lambda rng: (rng.random((8, 2)), rng.random(8)),
}
CLASSES = {
    "26 clusters": lambda rng: clusters(rng, 26),
    "900 clusters": lambda rng: clusters(rng, 900, 17_000),
    "900 blurred clusters": lambda rng: clusters(rng, 900, 17_000, spread=1.2),
    "too many clusters": lambda rng: clusters(rng, 1500, 17_000, spread=0.5),
    "two rows a class": lambda rng: clusters(rng, 60, 90, spread=0.2),
    "a taxonomy": taxonomy,
    "documents": documents,
    "random labels": lambda rng: (rng.random((2000, 3)), rng.integers(30, size=2000)),
    "grades": lambda rng: (X := rng.random((2000, 1)), np.rint(10 * X[:, 0])),
    "a few fractions": lambda rng: (rng.random((100, 2)), rng.integers(4, size=100) / 2),
}


@pytest.mark.parametrize("name", [*QUANTITIES, *CLASSES])
def test_the_rows_show_whether_numbers_are_a_quantity(name):
    assert is_regression(*(QUANTITIES | CLASSES)[name](np.random.default_rng(0))) == (name in QUANTITIES)


@pytest.mark.parametrize(
    "declare",
    [
        pd.Categorical,
        lambda y: pd.Series(y, dtype="category"),
        lambda y: y.astype(str),
        lambda y: pl.Series(y).cast(str),
    ],
)
def test_declared_categories_stay_classes(declare):
    X, y = counts(np.random.default_rng(0))
    assert not is_regression(X, declare(y))


@pytest.mark.parametrize("y", [[1, 2.5], pd.Series([1, 2.5], dtype="Float64"), pl.Series([1.0, 2.5]), [[1], [2.5]]])
def test_targets_come_in_any_container(y):
    assert as_targets(y).tolist() == [1, 2.5]


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        ([1.5, np.nan], "missing targets .* row 1"),
        ([None, 1.5], "missing targets .* row 0"),
        (pd.Series([1, None], dtype="Int64"), "missing targets .* row 1"),
        ([1.5, np.inf], "infinity, first at row 1"),
        ([1.5, "many"], "needs numbers, but y has 'many' at row 1"),
        (np.array(["2020-01-01"], "datetime64[D]"), "needs numbers"),
        ([1j, 2j], "needs numbers"),
        ([[1.5, 2], [3, 4]], "several labels"),
    ],
)
def test_what_is_no_target_is_refused(y, cause):
    with pytest.raises(InputError, match=cause):
        as_targets(y)


@pytest.fixture
def table():
    X, y = counts(np.random.default_rng(0), 2, rows=1500)
    return pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "sold": y})


@pytest.mark.parametrize(
    ("spell", "roles", "task"),
    [
        ("{}", {}, "regression"),
        ("${:,}.00", {}, "regression"),
        ("{:04}", {}, "classification"),
        ("{:04}", {"task": "regression"}, "regression"),
        ("{}", {"task": "classification"}, "classification"),
        ("{}", {"categorical": ["sold"]}, "classification"),
    ],
)
def test_a_tables_counts_are_a_quantity_unless_written_or_named_as_codes(tmp_path, table, spell, roles, task):
    table.assign(sold=table.sold.map(spell.format)).to_csv(tmp_path / "t.csv", index=False)
    data = read_dataset(tmp_path / "t.csv", **roles)
    assert (data.schema.task, data.y.astype(float).tolist()) == (task, table.sold.tolist())


@pytest.mark.parametrize(("kind", "task"), [("int64", "regression"), ("str", "classification")])
def test_a_files_declared_type_is_obeyed(tmp_path, table, kind, task):
    table.astype({"sold": kind}).to_parquet(tmp_path / "t.parquet")
    assert read_dataset(tmp_path / "t.parquet").schema.task == task


def test_a_gap_among_targets_skips_its_row_and_a_word_is_refused(tmp_path, table):
    path, table = tmp_path / "t.csv", table.astype({"sold": object})
    table.loc[[3, 5], "sold"] = ["", "unknown"]
    table.to_csv(path, index=False)
    data = read_dataset(path)
    assert data.positions[:5].tolist() == [0, 1, 2, 4, 6]
    table.loc[7, "sold"] = "lots"
    table.to_csv(path, index=False)
    for schema in (None, data.schema):
        with pytest.raises(InputError, match="line 9, column 'sold': a regression needs a number or a gap, not 'lots'"):
            read_dataset(path, schema=schema)


@pytest.mark.parametrize("mark", ["***", "..", "\N{EM DASH}", "#####"])
@pytest.mark.parametrize("n_values", [2, 1000])
def test_a_mark_is_a_gap_among_targets_and_numbered_classes(tmp_path, table, mark, n_values):
    sold = (table.sold % n_values).astype(object).mask(np.arange(len(table)) % 5 == 0, mark)
    table.assign(sold=sold).to_csv(path := tmp_path / "t.csv", index=False)
    data = read_dataset(path)
    assert data.schema.task == ("classification" if n_values == 2 else "regression")
    assert data.y.tolist() == read_dataset(path, schema=data.schema).y.tolist() == sold[sold != mark].tolist()


@pytest.mark.parametrize("classes", [["*", "**", "***"], ["+", "-", "0", "1"], ["-", "no", "yes"]])
def test_other_marks_are_classes(read, classes):
    assert list(read("x,y\n" + "".join(f"1.5,{label}\n" for label in classes * 3)).schema.classes) == classes


@pytest.mark.parametrize("spell", [lambda n: f"{n / 1000}K", lambda n: str(pd.Timedelta(n, "s"))])
def test_a_target_may_be_written_as_a_feature_may(tmp_path, table, spell):
    table.assign(sold=table.sold.map(spell)).to_csv(tmp_path / "t.csv", index=False)
    assert read_dataset(tmp_path / "t.csv").y.tolist() == table.sold.tolist()
