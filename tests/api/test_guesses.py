"""A guess about a table costs no accuracy, and where both readings are plausible the result says so."""

import numpy as np
import pandas as pd
import pytest

from memetic import InputError, MemeticSVR, select_subset
from memetic.data.dataset import read_dataset
from memetic.data.features import as_rows

QUICK = {"random_state": 0, "n_jobs": 1, "report": False}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def r_squared(predicted, y):
    return 1 - np.mean((predicted - y) ** 2) / np.var(y)


def with_ids(rng, name, count, n_rows, spell=lambda number: 100 + number):
    ids, x = rng.integers(count, size=n_rows), rng.normal(size=n_rows)
    return pd.DataFrame({"x": x, name: [spell(one) for one in ids]}), 2 * rng.normal(size=count)[ids] + x > 0


@pytest.mark.parametrize(("name", "spell"), [("store_id", int), ("sensorID", "s{}".format), ("sku", "AB{:05}".format)])
def test_an_id_of_things_with_many_rows_is_a_category_and_new_values_get_a_score(rng, name, spell):
    rows = as_rows(*with_ids(rng, name, 40, 2000, spell))
    assert (rows.groups, rows.X.shape[1], rows.warnings) == (None, 41, [])
    line = next(line for line in rows.notices if "--group" in line)
    known, new = (float(word) for word in line.split() if word.startswith("0."))
    assert known > 0.88 > 0.75 > new


@pytest.mark.parametrize(
    ("name", "count", "spell"),
    [
        ("patient_id", 40, int),
        ("subject", 7, int),
        ("subj_id", 40, int),
        ("borrower_key", 40, int),
        ("id", 40, int),
        ("order_id", 400, int),
        ("by", 40, "u{}@a.org".format),
    ],
)
def test_an_id_of_people_or_with_few_rows_is_the_groups_and_a_warning_gives_the_other_reading(rng, name, count, spell):
    X, y = with_ids(rng, name, count, 2000, spell)
    rows = as_rows(X, y)
    assert (rows.schema.table.group, rows.X.shape[1]) == (name, 1)
    assert "--categorical" in rows.warnings[0]
    assert not as_rows(X, X.x > 0).warnings and not as_rows(X, y, groups=name).warnings
    declared = as_rows(X, y, categorical=[name])
    assert (declared.groups, declared.warnings, declared.X.shape[1]) == (None, [], 1 + X[name].nunique())


def test_a_category_that_settles_the_label_is_warned_of(rng):
    recording = rng.integers(30, size=900)
    rows = as_rows(pd.DataFrame({"x": rng.normal(size=900), "machine_id": recording}), recording % 2)
    assert "settles the target" in rows.warnings[0] and "--group" in rows.warnings[0]


@pytest.mark.parametrize(
    ("name", "form"), [("remarks", "late by {} days"), ("subject", "Re: your order {} is on its way")]
)
def test_free_text_is_never_the_groups(rng, name, form):
    X = pd.DataFrame({"x": rng.normal(size=900), name: [form.format(n) for n in rng.integers(800, size=900)]})
    assert as_rows(X, X.x > 0).groups is None


def test_a_date_that_is_an_age_is_learned_from(rng):
    age, x = np.r_[np.sort(rng.uniform(18, 80, 1500)), rng.uniform(18, 80, 1500)], rng.normal(size=3000)
    X = pd.DataFrame({"x": x, "born": pd.Timestamp("2025-01-01") - pd.to_timedelta(365.25 * age, "D")})
    y = (age - 50) / 8 + x > 0
    selection = select_subset(X[:1500], y[:1500], **QUICK)
    assert np.mean(selection.predict(X[1500:]) == y[1500:]) > 0.95
    assert np.mean(selection.to_sklearn().predict(X) == selection.predict(X)) > 0.99


@pytest.mark.parametrize("times", [None, "date"])
def test_a_trend_carries_on_and_is_scored_on_later_rows(rng, times):
    X = pd.DataFrame({"date": pd.date_range("2022-01-01", periods=440), "promo": rng.integers(2, size=440)})
    y = 100 + 0.3 * np.arange(440) + 10 * X.promo + rng.normal(0, 3, 440)
    selection = select_subset(X[:400], y[:400], times=times, random_state=0, n_jobs=1)
    assert np.sqrt(np.mean((selection.predict(X[400:]) - y[400:]) ** 2)) < 12  # without the date, it is 66
    assert (selection.report.split, selection.report.n_rows) == ("time", 200)
    far = X[400:].assign(date=X.date[400:] + pd.Timedelta(days=5000))
    assert selection.predict(far).min() > y[350:400].min()
    np.testing.assert_allclose(selection.to_sklearn().predict(far), selection.predict(far), atol=0.01)
    assert "Time column: 'date'; it is a feature too." in selection.notices


def test_a_date_that_only_helps_between_known_ones_is_left_out_with_a_warning(rng):
    X = pd.DataFrame({"when": pd.date_range("2020-01-05", periods=900, freq="W"), "x": rng.normal(size=900)})
    y = np.abs(np.arange(900) // 150 % 2 * 150 - np.arange(900) % 150) / 50 + X.x
    rows = as_rows(X, y)
    assert rows.schema.feature_names == ("x",) and "--split random" in rows.warnings[0]
    assert not as_rows(X, X.x + rng.normal(size=900)).warnings
    kept = as_rows(X, y, numeric="when")
    assert (kept.schema.feature_names, kept.schema.table.time.name, kept.warnings) == (("when", "x"), "when", [])


def test_a_time_that_gives_away_classes_recorded_in_turn_is_no_feature(rng):
    y = np.arange(900) // 300
    rows = as_rows(pd.DataFrame({"timestamp": 1.7e9 + np.arange(900), "a": y + rng.normal(size=900)}), y)
    assert rows.schema.feature_names == ("a",) and "--numeric" in rows.warnings[0]


def test_rows_of_weight_zero_have_no_say_in_a_trial(rng):
    X, weights = (
        pd.DataFrame({"date": pd.date_range("2022-01-01", periods=800), "x": rng.normal(size=800)}),
        np.arange(800) % 2,
    )
    y = np.where(weights, 0.1 * np.arange(800) + X.x, rng.normal(0, 1e4, 800))
    assert "date" in as_rows(X, y, weights).schema.feature_names


def test_a_handful_of_extreme_targets_that_a_flag_predicts_are_learned_and_the_model_is_of_use(rng):
    X = np.c_[rng.normal(size=2500), np.arange(2500) % 125 == 0]
    y = 10 + X[:, 0] + X[:, 1] * rng.normal(500, 5, 2500)
    assert len(as_rows(X[:600], y[:600]).learnable()) == 600
    assert select_subset(X, y, random_state=0, n_jobs=1).report.beats_constant


def test_a_setting_that_is_swept_once_is_left_out_with_a_warning_until_it_is_named(rng):
    X = pd.DataFrame({"dose": np.arange(1, 601), "x": rng.normal(size=600)})
    y = np.sin(X.dose / 100) + 0.3 * X.x
    assert "--numeric" in select_subset(X, y, max_size=20, **QUICK).warnings[-1]
    assert not as_rows(X.rename(columns={"dose": "row"}), y).warnings and not as_rows(X, X.x).warnings
    named = MemeticSVR(max_size=40, random_state=0, n_jobs=1).fit(X, y, numeric=["dose"])
    assert named.score(X, y) > 0.95
    updated = select_subset(X, y, start=named.selection_, report=False)
    assert updated.feature_names == ("dose", "x")
    more = X.assign(kind=np.arange(600) % 2)
    again = select_subset(more, y, start=named.selection_, categorical=more.columns[2:], groups="x", report=False)
    assert again.feature_names == ("dose", "kind=0", "kind=1")


def test_numeric_keeps_a_libsvm_counter_and_a_tables_codes(tmp_path, rng):
    (path := tmp_path / "sweep").write_text(
        "".join(f"{int(n > 150)} 1:{rng.normal():.3f} 2:{n}\n" for n in range(1, 301))
    )
    assert "Index 2 is left out" in read_dataset(path).warnings[0]
    assert read_dataset(path, numeric=["2"]).X[:, [1]].sum() == 300 * 301 / 2
    (table := tmp_path / "t.csv").write_text(
        "zip,user_id,town,y\n" + "".join(f"0{n % 70},{n % 30},a,{n % 2}\n" for n in range(300))
    )
    assert read_dataset(table, numeric=["zip", "2"]).X[69].tolist() == [69, 9, 1]
    for name, roles in [
        (path, {"numeric": ["x"]}),
        (table, {"numeric": ["town"]}),
        (table, {"numeric": ["zip"], "group": "1"}),
    ]:
        with pytest.raises(InputError, match="numeric"):
            read_dataset(name, **roles)


def test_combinations_that_recur_are_learned_and_scored_as_such(rng):
    region, plan = rng.integers(8, size=5000), rng.integers(6, size=5000)
    X = pd.DataFrame({"region": pd.Categorical(region), "plan": pd.Categorical(plan), "price": 9.99 * plan**2})
    y = rng.normal(size=(8, 6))[region, plan] > 0
    selection = select_subset(X[:2500], y[:2500], random_state=0, n_jobs=1)
    assert min(selection.report.model.accuracy, np.mean(selection.predict(X[2500:]) == y[2500:])) > 0.97


def test_extreme_targets_are_learned_if_the_features_predict_them_and_else_scored_apart(rng):
    X = rng.normal(size=(12_000, 2))
    plain = 100 + 10 * X[:, 1] + rng.normal(size=12_000)
    y = plain + (X[:, 0] > 2.4) * rng.normal(2000, 50, 12_000)
    learned = select_subset(X[:4000], np.r_[1e9, y[1:4000]], **QUICK)
    assert r_squared(learned.predict(X[4000:]), y[4000:]) > 0.7 and learned.suspects.indices[0] == 0
    left_out = select_subset(X[:4000], plain[:4000] + rng.permutation(y - plain)[:4000], random_state=0, n_jobs=1)
    assert left_out.report.model.r2 > 0.95 and abs(left_out.report.wild["r2"]) < 0.05
    assert "are left out" in left_out.warnings[0]
