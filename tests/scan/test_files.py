"""The commands on several files, and on one that is too large."""

import gzip
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import memetic
from memetic.cli.signals import Stopped
from memetic.scan import files, table_parts
from memetic.scan.paths import find_files

QUICK = ["--max-size", "20", "--jobs", "1", "-c", "4", "-g", "0.3"]

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def large(rows_of, write_parts, command, tmp_path_factory):
    """The rows, their folder, and the result's. The rare class is 1 in 5,000, and the files are sorted by class."""
    home = tmp_path_factory.mktemp("large")
    frame = rows_of(200_000, rarity=5000).sort_values("kind", kind="stable", ignore_index=True)
    done = command("select", write_parts(frame, home / "data", "parquet"), "-o", home / "out", "--jobs", "1")
    assert done.status == 0, done.err
    assert "surveying file 1 of 3" in done.err and "--verify" not in done.out
    return frame, home / "data", home / "out"


def test_a_rare_class_is_learned_by_default_and_the_scores_are_true(large, rows_of):
    selection, fresh = memetic.load(large[2]), rows_of(50_000, seed=1, rarity=100)
    is_right = selection.predict(fresh) == fresh.kind
    assert is_right[fresh.kind == "rare"].mean() > 0.85
    assert selection.report.model.accuracy == pytest.approx(is_right[fresh.kind != "rare"].mean(), abs=0.012)
    assert selection.class_counts.tolist() == large[0].kind.value_counts().sort_index().tolist()
    assert not selection.report.full.exact


def test_positions_count_across_the_files_and_the_subset_is_copied_from_them(large):
    frame, _, folder = large
    chosen = frame.iloc[np.loadtxt(folder / "indices.txt", dtype=int)].reset_index(drop=True)
    pd.testing.assert_frame_equal(pd.read_parquet(folder / "subset.parquet"), chosen, check_dtype=False)
    assert not (folder / "memetic.scan").exists()


def test_another_size_is_taken_from_the_same_working_set(large, command, refusal_of, tmp_path):
    _, data, folder = large
    point = memetic.load(folder).frontier[0].indices
    flags = ["--from", folder, "--max-size", str(len(point)), "-o", tmp_path / "out"]
    assert "not the files" in refusal_of("select", data / "part-9.parquet", *flags)
    assert command("select", data, *flags).status == 0
    np.testing.assert_array_equal(memetic.load(tmp_path / "out").indices, point)


def test_verifying_is_refused_where_the_rows_cannot_be_held(large, refusal_of, tmp_path):
    assert "too many to hold" in refusal_of("select", large[1], "--verify", "-o", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_predict_takes_the_files_in_order(large, command, refusal_of, monkeypatch):
    frame, data, folder = large
    monkeypatch.setattr(table_parts, "PART_ROWS", 30_000)
    assert command("predict", folder, data).out.split() == memetic.load(folder).predict(frame).tolist()
    assert "would replace" in refusal_of("predict", folder, data, "-o", data / "part-10.parquet")


@pytest.mark.parametrize("suffix", ["csv", "libsvm", "parquet"])
def test_a_few_small_files_give_what_one_of_all_their_rows_gives(suffix, rows_of, write_parts, command, tmp_path):
    several, one = (write_parts(rows_of(600), tmp_path / str(count), suffix, count) for count in (3, 1))
    (several / "_SUCCESS").touch()
    write_parts(rows_of(0), tmp_path / "empty", suffix, 1).joinpath(f"part-9.{suffix}").rename(several / f"a.{suffix}")
    for data, name in ((several / "*", "a"), (one / f"part-9.{suffix}", "b")):
        assert command("select", data, "-o", tmp_path / name, *QUICK, "--verify").status == 0
    for name in ("indices.txt", "model", *[f"subset.{suffix}"] * (suffix != "parquet")):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()


def test_one_large_file_is_scanned_and_its_rows_keep_their_text(rows_of, command, tmp_path):
    rows = [f'{u};{v};"two\r\nlines";{kind}\r\n'.replace(".", ",") for u, v, _, kind in rows_of(8000).to_numpy()]
    (data := tmp_path / "rows.csv.gz").write_bytes(
        gzip.compress("".join(["A title\r\nu;v;note;kind\r\n", *rows]).encode())
    )
    assert command("select", data, "-o", tmp_path / "out", *QUICK).status == 0
    selection = memetic.load(tmp_path / "out")
    assert selection.working_rows < 5000 and selection.report.subset.accuracy > 0.95
    expected = "".join(["u;v;note;kind\r\n", *(rows[at] for at in selection.indices)])
    assert (tmp_path / "out" / "subset.csv").read_bytes() == expected.encode()


def test_an_update_knows_the_rows_of_a_few_files_and_keeps_only_the_options_of_many(
    rows_of, write_parts, command, tmp_path
):
    data = write_parts(rows_of(900), tmp_path / "data", "csv")
    assert command("select", data, "-o", tmp_path / "a", "--drop", "w", *QUICK).status == 0
    for name, n_rows in (("b", 90), ("c", 6000)):
        rows_of(n_rows, seed=n_rows).to_csv(data / f"{name}.csv", index=False)
        done = command("select", data, "-o", tmp_path / name, "--update", tmp_path / "a")
    few, many = (memetic.load(tmp_path / name) for name in "bc")
    assert few.update.new_rows == 90 and many.update is None and "cannot be matched" in done.out
    assert (many.params["C"], many.feature_names, many.class_counts.sum()) == (4, ("u", "v"), 6990)


def test_a_label_in_the_names_of_folders_is_read(rows_of, command, tmp_path):
    (home := tmp_path / "rate=1").mkdir()
    rows_of(600).to_parquet(home / "data", partition_cols=["kind"])
    assert command("select", home / "data", "-o", tmp_path / "out", *QUICK).status == 0
    assert memetic.load(tmp_path / "out").layout.names == ("u", "v", "w", "kind")


@pytest.mark.parametrize(
    ("suffix", "spoil", "cause"),
    [
        ("parquet", lambda path, rows: path.write_bytes(path.read_bytes()[:-100]), "damaged or cut off"),
        ("parquet", lambda path, rows: rows.drop(columns="v").to_parquet(path), "lacks the columns 'v'"),
        ("parquet", lambda path, rows: rows.astype({"v": str}).to_parquet(path), "type does not fit"),
        ("parquet", lambda path, rows: rows.iloc[:, ::-1].to_parquet(path), "another order"),
        ("csv", lambda path, rows: rows.to_csv(path, index=False, header=False), "no header"),
        ("csv", lambda path, rows: rows.to_csv(path, index=False, sep=";"), "';'"),
        ("csv", lambda path, rows: rows.to_parquet(path), "this is a Parquet file"),
        ("libsvm", lambda path, rows: path.write_text("1 1:1\n1 3:\n"), "line 2"),
        ("libsvm", lambda path, rows: path.write_text("1 0:1 1:2 2:3\n"), "from 0 to 2, but from 1 to 3"),
    ],
)
def test_a_bad_file_is_refused_by_name_before_any_is_scanned(
    suffix, spoil, cause, rows_of, write_parts, command, tmp_path
):
    data = write_parts(rows_of(300), tmp_path / "data", suffix)
    spoil(last := data / f"part-11.{suffix}", rows_of(100))
    done = command("select", data, "-o", tmp_path / "out")
    assert done.status == 2 and "surveying" not in done.err and not (tmp_path / "out").exists()
    assert f"error: {last}: " in done.err and cause in done.err


@pytest.mark.parametrize("n_rows", [900, 9000])
def test_a_bad_cell_is_refused_with_its_file_and_line(n_rows, rows_of, write_parts, refusal_of, tmp_path):
    frame = rows_of(n_rows).astype(object)
    frame.loc[n_rows // 3 + 280, "v"] = "1.2.3"
    message = refusal_of("select", write_parts(frame, tmp_path / "data", "csv"), "-o", tmp_path / "out", *QUICK)
    assert f"error: {tmp_path / 'data' / 'part-10.csv'}: line 282, column 'v'" in message


def test_names_that_give_no_file_or_one_twice_are_refused(large, refusal_of, tmp_path):
    data, flags = large[1], ["-o", tmp_path / "out"]
    assert "no file matches" in refusal_of("select", data / "*.csv", *flags)
    assert "lost.csv: no such file" in refusal_of("select", data, "lost.csv", *flags)
    assert "twice" in refusal_of("select", data, data / "part-9.parquet", *flags)


def test_a_pattern_gives_each_file_once_and_none_of_a_result_or_an_unfinished_job(tmp_path):
    home, data = tmp_path / "_home", ["a.csv", "more/b.csv"]
    for name in (*data, "_temporary/0/c.csv", "out/subset.csv", "out/selection.json", "cut/memetic.scan/0.npz"):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).touch()
    for pattern, found in (("**", data), ("**/*.csv", data), ("*", data), ("*/subset.csv", ["out/subset.csv"])):
        assert [file.name for file in find_files([str(home / pattern)])] == [str(home / name) for name in found]


def test_row_numbers_are_left_out_though_the_first_file_is_too_short_to_show_them(
    rows_of, write_parts, command, tmp_path
):
    frame = rows_of(3000).rename_axis("n").reset_index()
    frame[:2].to_csv(write_parts(frame[2:], tmp_path / "data", "csv") / "a.csv", index=False)
    assert command("select", tmp_path / "data", "-o", tmp_path / "out", *QUICK).status == 0
    assert memetic.load(tmp_path / "out").feature_names == ("u", "v", "w")


def test_an_interrupted_scan_goes_on_after_its_last_file(
    rows_of, write_parts, command, refusal_of, monkeypatch, tmp_path
):
    run = ["select", write_parts(rows_of(9000), tmp_path / "data", "csv"), *QUICK, "-o"]
    read, excerpt_of = [], files.excerpt_of

    def stop_at_the_fifth(part, *rest):
        read.append(part.path.name)
        if len(read) == 5:
            raise Stopped(2)
        return excerpt_of(part, *rest)

    monkeypatch.setattr(files, "excerpt_of", stop_at_the_fifth)
    assert command(*run, tmp_path / "a").status == 130
    assert "--resume" in refusal_of(*run, tmp_path / "a")
    assert "the seed" in refusal_of(*run, tmp_path / "a", "--resume", "--seed", "1")
    assert command(*run, tmp_path / "a", "--resume").status == 0
    assert read[5:] == ["part-10.csv", "part-11.csv"]
    assert command(*run, tmp_path / "b").status == 0
    assert (tmp_path / "a" / "model").read_bytes() == (tmp_path / "b" / "model").read_bytes()
    assert "the run has ended" in command(*run, tmp_path / "b", "--resume").err


def test_scanning_libsvm_files_loads_no_library_for_tables(rows_of, write_parts, tmp_path):
    arguments = ["select", str(write_parts(rows_of(300), tmp_path / "data", "libsvm")), "-qo", str(tmp_path / "out")]
    code = f"import sys; from memetic.cli.main import main; print(main({arguments + QUICK}), 'pandas' in sys.modules)"
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "0 False\n"
    )
