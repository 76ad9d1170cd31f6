"""Tables in folders, as Spark, Dask and their relatives leave them."""

import errno
import os
from datetime import UTC, date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import memetic
from memetic.scan import files, table_parts
from memetic.scan.paths import find_files

QUICK = ["--max-size", "20", "--jobs", "1", "-c", "4", "-g", "0.3"]

pytestmark = pytest.mark.slow


@pytest.fixture
def selected(command, tmp_path):
    def select(*arguments):
        done = command("select", *arguments, "-o", tmp_path / "out", *QUICK)
        assert done.status == 0, done.err
        return memetic.load(tmp_path / "out")

    return select


@pytest.mark.parametrize("name", ["", "data", "data/*.parquet", "**", "data/part-9.parquet data/part-10.parquet"])
@pytest.mark.parametrize(
    ("kind", "log"), [("Delta", "_delta_log/0.json"), ("Iceberg", "metadata/v1.metadata.json"), ("Hudi", ".hoodie/x")]
)
def test_a_table_whose_log_says_which_rows_are_live_is_refused(
    kind, log, name, rows_of, write_parts, refusal_of, tmp_path
):
    (log := tmp_path / "table" / log).parent.mkdir(parents=True)
    log.touch()
    write_parts(rows_of(30), tmp_path / "table" / "data", "parquet")
    names = [tmp_path / "table" / each for each in name.split(" ")]
    assert f"a table in the {kind} format" in refusal_of("select", *names, "-o", tmp_path / "out")


def test_other_metadata_makes_no_iceberg_table(rows_of, write_parts, tmp_path):
    (tmp_path / "metadata").mkdir()
    (tmp_path / "metadata" / "visits.metadata.json").touch()
    assert len(find_files([str(write_parts(rows_of(30), tmp_path / "data", "csv"))])) == 3


def write_beside(frame, folder, *columns):
    """A part for each column, which it has as `c`."""
    folder.mkdir()
    for at, cells in enumerate(columns):
        part = frame[at * len(cells) : (at + 1) * len(cells)]
        pq.write_table(pa.Table.from_pandas(part, preserve_index=False).add_column(0, "c", cells), folder / f"{at}.pq")
    return folder


def levels(prefix, index=None):
    return pa.array([f"{prefix}{at % 100}" for at in range(300)]).cast(pa.dictionary(index or pa.int8(), pa.string()))


def cycling(kind, *values):
    return pa.array(list(values) * (300 // len(values)), kind)


MOMENT = datetime(2024, 1, 2, tzinfo=UTC)
MIXES = {
    "other categories": (levels("p"), levels("q"), 200),
    "other indices": (levels("p"), levels("p", pa.int16()), 100),
    "dictionary and string": (levels("p"), cycling(pa.string(), "p1", "r"), 101),
    "view and dictionary": (cycling(pa.string_view(), "p1", "r"), levels("p"), 101),
    "nulls and dictionary": (pa.nulls(300), levels("p"), 101),
    "codes and integers": (cycling(pa.int8(), 1, 2).dictionary_encode(), cycling(pa.int64(), 2, 300), 3),
    "decimal and integer": (cycling(pa.decimal128(3, 2), Decimal("1.25"), Decimal(2)), cycling(pa.int64(), 10**15), 1),
    "date and timestamp": (cycling(pa.date32(), date(2024, 1, 9)), cycling(pa.timestamp("us"), MOMENT), 1),
    "time zones": (cycling(pa.timestamp("ms", "UTC"), MOMENT), cycling(pa.timestamp("us", "Asia/Tokyo"), MOMENT), 1),
}


@pytest.mark.parametrize("mix", MIXES)
def test_parts_whose_types_differ_are_one_table(mix, rows_of, selected, tmp_path):
    *columns, n_features = MIXES[mix]
    data = write_beside(rows_of(600), tmp_path / "data", *columns)
    selection = selected(data, "--test", data / "1.pq", "--split", "random")
    assert selection.class_counts.sum() == 600 and len(selection.feature_names) == n_features + 3
    cells = [cell for column in columns for cell in column.to_pylist()]
    kept, wanted = (
        pq.read_table(tmp_path / "out" / "subset.parquet")["c"].to_pylist(),
        np.take(cells, selection.indices),
    )
    assert list(map(pd.Timestamp, kept)) == list(map(pd.Timestamp, wanted)) if "time" in mix else kept == list(wanted)


@pytest.mark.parametrize(
    "columns",
    [
        (cycling(pa.int64(), 2**60 + 1), cycling(pa.float64(), 0.5)),
        (cycling(pa.uint64(), 2**63 + 1), cycling(pa.int64(), -1)),
        (cycling(pa.timestamp("us"), datetime(9999, 12, 31)), cycling(pa.timestamp("ns"), 1)),
        (cycling(pa.timestamp("us"), 0), cycling(pa.timestamp("us", "UTC"), 0)),
        (levels("p"), cycling(pa.int64(), 1)),
    ],
)
def test_types_of_which_neither_holds_the_other_are_refused_by_column(columns, rows_of, refusal_of, tmp_path):
    data = write_beside(rows_of(600), tmp_path / "data", *columns)
    assert "column 'c'" in refusal_of("select", data, "-o", tmp_path / "out")


@pytest.mark.parametrize("n_rows", [600, 6000])
def test_integer_categories_and_far_dates_outlast_a_scan(n_rows, rows_of, selected, tmp_path):
    (data := tmp_path / "data").mkdir()
    ends = np.array(["9999-12-31", "2020-01-01", "1500-06-01"], "datetime64[us]")[np.arange(n_rows) % 3]
    ends[:300] = ends[1]  # so that the first part fits nanoseconds
    frame = rows_of(n_rows).assign(region=pd.Categorical(np.arange(n_rows) % 4 * 10), end=ends)
    for at, part in enumerate((frame[:300], frame[300:])):
        part.to_parquet(data / f"{at}.parquet", use_deprecated_int96_timestamps=True, index=False)
    selection = selected(data, "--label", "kind")
    assert selection.feature_names[3:] == ("region=0", "region=10", "region=20", "region=30", "end")
    assert (pq.read_table(tmp_path / "out" / "subset.parquet")["end"].to_numpy() == ends[selection.indices]).all()


def write_under_keys(frame, folder, keys, **options):
    for values, part in frame.groupby(keys):
        home = folder.joinpath(*(f"{key}={value}" for key, value in zip(keys, values, strict=True)))
        home.mkdir(parents=True)
        part.drop(columns=keys).to_csv(home / "part-0.csv", index=False, **options)
    return frame.sort_values(keys, kind="stable", ignore_index=True)


@pytest.mark.parametrize("n_rows", [600, 6000])
@pytest.mark.parametrize("options", [{}, {"header": False}, {"sep": ";", "decimal": ","}])
def test_the_folders_of_csv_parts_are_columns(n_rows, options, rows_of, selected, command, tmp_path):
    frame = rows_of(n_rows).assign(w='say "a;b",\nthen', rate=np.resize([1.125, 2.375], n_rows))
    frame = write_under_keys(frame, tmp_path / "data", ["kind", "rate"], **options)
    selection = selected(tmp_path / "data", "--label", "kind")
    assert selection.layout.names[3:] == ("kind", "rate") and selection.feature_names[-1] == "rate"
    predicted = command("predict", tmp_path / "out", tmp_path / "data")
    assert np.mean(predicted.out.split() == frame.kind) > 0.9 and f"of {n_rows:,} labelled" in predicted.err
    reading = options | {"header": 0 if options.get("header", True) else None}
    subset = pd.read_csv(tmp_path / "out" / "subset.csv", **reading).set_axis(frame.columns, axis=1)
    assert subset.astype({"rate": float}).to_numpy().tolist() == frame.iloc[selection.indices].to_numpy().tolist()
    assert 1.125 <= selection.layout.columns[-1].fill <= 2.375


@pytest.mark.parametrize("keys", [["year"], ["label", "year"]])
def test_a_folder_is_the_label_of_csv_parts_only_if_it_says_so(keys, rows_of, selected, tmp_path):
    frame = rows_of(600).rename(columns={"kind": "label"}).assign(year=np.resize([2023, 2024], 600))
    write_under_keys(frame, tmp_path / "data", keys)
    assert selected(tmp_path / "data").layout.label == "label"


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        ("1 2", [1, 2]),
        ("0.5 2", [0.5, 2.0]),
        ("1.1 1.10", ["1.1", "1.10"]),
        ("3 __HIVE_DEFAULT_PARTITION__", [3, None]),
    ],
)
def test_a_folders_value_is_a_number_where_all_are(texts, values, tmp_path):
    for text in texts.split():
        (tmp_path / f"k={text}").mkdir()
        (tmp_path / f"k={text}" / "part").touch()
    assert repr([file.constants[0][1] for file in find_files([str(tmp_path)])]) == repr(values)


@pytest.mark.parametrize("suffix", ["csv", "libsvm", "parquet"])
@pytest.mark.parametrize("how", ["rewritten", "replaced"])
def test_a_file_that_changes_between_the_passes_is_refused(
    suffix, how, rows_of, write_parts, refusal_of, monkeypatch, tmp_path
):
    """Its size and its time of writing stay the same."""
    data, run = write_parts(rows_of(600), tmp_path / "data", suffix), files.Files.run
    path = data / f"part-10.{suffix}"

    def change_after(self, step, works):
        excerpts, before = run(self, step, works), path.stat()
        other = path if how == "rewritten" else tmp_path / "other"
        other.write_bytes(path.read_bytes() if suffix == "parquet" else path.read_bytes().replace(b".1", b".2"))
        os.utime(other, ns=(before.st_atime_ns, before.st_mtime_ns))
        other.replace(path)
        return excerpts

    monkeypatch.setattr(files.Files, "run", change_after)
    assert f"{path}: the file has changed" in refusal_of("select", data, "-o", tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("home", "name", "place"), [(np, "savez", "out"), (table_parts.TextPart, "join", "the temporary folder")]
)
def test_a_full_disk_is_named_and_the_scan_goes_on_afterwards(
    home, name, place, rows_of, write_parts, refusal_of, selected, monkeypatch, tmp_path
):
    def fill_the_disk(*_, **__):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    data = write_parts(rows_of(600), tmp_path / "data", "csv")
    with monkeypatch.context() as patch:
        patch.chdir(tmp_path)
        patch.setattr(home, name, fill_the_disk)
        message = refusal_of("select", data, "-o", "out", *QUICK)
    assert message.startswith(f"error: cannot write to {place}") and "No space left" in message
    assert selected(data, "--resume").class_counts.sum() == 600
