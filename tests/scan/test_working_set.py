from functools import partial

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from memetic import select_subset
from memetic.data.roles import Roles
from memetic.scan.files import Files
from memetic.scan.opening import open_parts
from memetic.scan.parts import RawBlock
from memetic.scan.paths import find_files
from memetic.scan.survey import survey
from memetic.scan.working_set import scan


def blocks_of(labels, size):
    for rows in np.array_split(np.arange(len(labels)), len(labels) // size):
        yield RawBlock(rows[:, None], partial(np.unique, labels[rows], return_inverse=True), None)


def linear_pilot(X, y):
    """Free of the search's luck: the few errors of a subset may pass for noise, and widen the band manyfold."""
    pilot = select_subset(X, y, kernel="linear", C=100, tolerance=0, report=False, random_state=0, n_jobs=1)
    return pilot.scaler, pilot.model


def scanned(folder):
    files = Files(open_parts(find_files([str(folder)]), Roles()))
    return files.rows(scan(files, 0, 1, verify=False), Roles())


@pytest.fixture(scope="module")
def frame(rows_of):
    return rows_of(60_000, rarity=2000).sort_values("kind", kind="stable", ignore_index=True)


@pytest.fixture(scope="module")
def drawn(frame, write_parts, tmp_path_factory):
    return scanned(write_parts(frame, tmp_path_factory.mktemp("sorted") / "data", "parquet"))


def test_a_survey_keeps_the_lowest_lots_and_some_of_each_label_however_the_rows_come():
    labels = np.repeat([0, 1, 2], [30_000, 20, 1])
    lots = np.random.default_rng([1]).random(len(labels))
    expected = sorted({*lots.argsort()[:300], *(30_000 + lots[30_000:-1].argsort()[:6]), len(labels) - 1})
    for size in (100, 7000, len(labels)):
        excerpt = survey(300, [1], blocks_of(labels, size))
        assert excerpt.addresses[:, 0].tolist() == expected
        assert np.bincount(labels[expected], excerpt.weights) == pytest.approx([30_000, 20, 1])


def test_a_survey_of_a_quantity_stays_small():
    excerpt = survey(300, [1], blocks_of(np.arange(50_000) / 7, 5000))
    assert (len(excerpt.addresses), excerpt.n_rows) == (300, 50_000)


def test_the_working_set_is_small_and_its_rows_are_those_at_its_positions(drawn, frame):
    assert 2000 < len(drawn.X) < 5000
    np.testing.assert_array_equal(drawn.X, frame.iloc[drawn.positions, :3])
    np.testing.assert_array_equal(drawn.y, frame.kind[drawn.positions])


def test_a_rare_class_at_the_end_of_the_last_file_is_drawn_whole(drawn):
    assert drawn.stands_for[drawn.y == "rare"].tolist() == [1] * 30


def test_rows_near_the_border_are_favoured_and_their_weights_undo_that(rows_of, write_parts, tmp_path, monkeypatch):
    monkeypatch.setattr("memetic.scan.working_set.train_pilot", lambda seed, n_jobs, X, y: linear_pilot(X, y))
    monkeypatch.setattr("memetic.scan.working_set.PILOT_ROWS", 6000)
    monkeypatch.setattr("memetic.scan.working_set.WORKING_ROWS", 10_000)
    drawn = scanned(write_parts(rows_of(200_000), tmp_path / "data", "parquet"))
    is_near, share = np.abs(drawn.X[:, 0] + drawn.X[:, 1]) < 0.1, 0.0564
    assert is_near.mean() > 3 * share
    assert np.average(is_near, weights=drawn.stands_for) == pytest.approx(share, abs=0.012)


def test_no_rows_are_favoured_where_the_errors_are_noise(rows_of, write_parts, tmp_path):
    frame = rows_of(20_000)
    frame["kind"] = frame.u + np.random.default_rng(1).normal(0, 0.3, len(frame)) > 0
    stands_for = scanned(write_parts(frame, tmp_path / "data", "parquet")).stands_for
    assert stands_for.max() < 1.2 * stands_for.min()


def test_a_regression_gets_a_uniform_sample_of_the_rows_that_have_a_target(rows_of, write_parts, tmp_path):
    frame = rows_of(20_000).assign(kind=lambda rows: (rows.u * rows.v).where(rows.index % 4 > 0))
    data = scanned(write_parts(frame, tmp_path / "data", "csv"))
    assert data.schema.task == "regression"
    assert data.stands_for == pytest.approx(15_000 / len(data.X))
    np.testing.assert_array_equal(data.y, frame.kind[data.positions])


@pytest.mark.parametrize("suffix", ["csv", "libsvm"])
def test_a_column_that_counts_sorted_rows_is_not_learned_from(suffix, frame, write_parts, tmp_path):
    counted = frame.iloc[::5].copy()
    counted.insert(0, "n", np.arange(1, len(counted) + 1))
    data = scanned(write_parts(counted, tmp_path / "data", suffix))
    assert abs(data.X).max() < 20
    assert any("row numbers" in notice for notice in data.notices)


def test_groups_and_times_span_the_files(rows_of, write_parts, tmp_path):
    frame = rows_of(12_000)
    frame.insert(0, "customer_id", [f"c{row % 50}" for row in frame.index])
    frame.insert(0, "when", np.datetime64("2024-01-01") + np.arange(len(frame)) * np.timedelta64(1, "m"))
    data = scanned(write_parts(frame, tmp_path / "data", "csv"))
    assert len(set(zip(data.groups, data.positions % 50, strict=True))) == 50
    np.testing.assert_array_equal(data.times - data.times[0], 60 * (data.positions - data.positions[0]))


def test_the_weights_do_not_depend_on_the_threads_of_blas(rows_of, write_parts, tmp_path, monkeypatch):
    monkeypatch.setattr("memetic.scan.working_set.train_pilot", lambda seed, n_jobs, X, y: linear_pilot(X[::9], y[::9]))
    monkeypatch.setattr("memetic.scan.working_set.PILOT_ROWS", 12_000)  # BLAS shares out no shorter sum
    folder, weights = write_parts(rows_of(40_000, rarity=700), tmp_path / "data", "parquet"), []
    for threads in (1, 2):
        with threadpool_limits(threads):
            weights.append(scanned(folder).stands_for)
    np.testing.assert_array_equal(*weights)
