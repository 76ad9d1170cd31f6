import numpy as np
import pytest

TRAIN = "won,age,rank,city\nY,30,1,Oslo\n,41,2,Bern\nN,25,2,Oslo\n?,7,1,Rome\nY,52,1,Rome\n"


@pytest.fixture
def schema(read):
    return read(TRAIN, "train", label="won", drop=["rank"]).schema


def test_the_label_is_the_last_column_unless_chosen(read):
    data = read(TRAIN)
    assert data.schema.classes == ("Bern", "Oslo", "Rome")
    assert data.notices[0].startswith("Label column: 'city'")


@pytest.mark.parametrize("label", ["won", "WON", "1", "-4"])
def test_columns_are_chosen_by_name_or_number(read, label):
    data = read(TRAIN, label=label, drop=["3"])
    assert data.y.tolist() == ["Y", "N", "Y"]
    assert data.schema.feature_names == ("age", "city=Oslo", "city=Rome")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"label": "wom"}, "did you mean 'won'"),
        ({"label": "0"}, "1 to 4"),
        ({"drop": ["height"]}, "no column 'height'"),
        ({"label": "won", "drop": ["1"]}, "both the label and dropped"),
    ],
)
def test_a_wrong_choice_of_column_is_refused(refusal, options, cause):
    assert cause in refusal(TRAIN, **options)


def test_rows_without_a_label_are_skipped_and_counted(read, tmp_path):
    data = read(TRAIN, label="won")
    assert data.positions.tolist() == [0, 2, 4]
    assert "Rows skipped because they have no label: 2." in data.notices
    data.write_subset([1], tmp_path / "out")
    assert (tmp_path / "out").read_text() == "won,age,rank,city\nN,25,2,Oslo\n"


def test_every_row_can_be_predicted(read, schema):
    assert read(TRAIN, schema=schema).positions.tolist() == [0, 2, 4]
    kept = read(TRAIN, schema=schema, keep_unlabelled=True)
    assert (kept.X[:, 0].tolist(), kept.y.tolist()) == ([30, 41, 25, 7, 52], ["Y", "N", "Y"])
    assert kept.labelled.tolist() == [True, False, True, False, True]
    ignored = read(TRAIN, schema=schema, ignore_labels=True)
    assert (len(ignored.X), ignored.y) == (5, None)


@pytest.mark.parametrize(
    "text", ["City,note,Age\nRome,x,9\n", "age,city,won\n9,Rome,\n", "9,1,Rome\n", "city,age\nRome,9"]
)
def test_later_columns_are_matched_and_need_no_label(read, schema, text):
    data = read(text, schema=schema)
    assert (data.X.tolist(), data.y) == ([[9, 0, 1]], None)


def test_a_missing_column_is_named(refusal, schema):
    assert "lacks columns that training had: 'city'" in refusal("won,age,rank\nY,1,2\n", schema=schema)
    assert "cannot be matched" in refusal("1,2,3,4,5\n", schema=schema)


def test_unknown_labels_are_named(read, refusal):
    schema = read("1,<=50K\n5,>50K\n7,<=50K\n3,>50K\n", "train").schema
    assert "'>50K.', '<=50K.'" in refusal("1, >50K.\n2, <=50K.\n", schema=schema)


def test_numeric_labels_are_numbers_and_keep_their_spelling(read):
    data = read("x,y\n1,+1\n2,'-1'\n3,1.0\n", "train")
    assert (data.y.tolist(), data.y.dtype, data.schema.spell(1)) == ([1, -1, 1], np.int64, "+1")
    assert read("x,y\n1,1.00\n", schema=data.schema).y.tolist() == [1]


def test_na_is_a_class_only_among_codes_like_it(read):
    assert read("x,y\n1,EU\n2,NA\n").schema.classes == ("EU", "NA")
    assert read("x,y\n1,None\n2,NA\n3,mild\n").schema.classes == ("None", "mild")


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (["yes", "no", "yes", "Yes"], "line 5, column 'y': the label 'Yes' is nearly 'yes'"),
        (["yes.", "no", "yes", "yes"], "line 2, column 'y': the label 'yes.' is nearly 'yes'"),
        ([f"name {row}" for row in range(30)], "value of its own"),
        (["", "?"], "is empty"),
    ],
)
def test_a_column_that_holds_no_clear_classes_is_refused(refusal, labels, cause):
    assert cause in refusal("x,y\n" + "".join(f"1,{label}\n" for label in labels))
