import pytest

HEADER = """% a note
@RELATION r
@attribute 'the size' NUMERIC
@attribute level {3, 1}
@attribute class {no, 'it\\'s, yes'}

@data
"""


@pytest.mark.parametrize(
    "rows",
    [
        "2.5,3,no\n% a note\n?, '1', 'it\\'s, yes' % another\n0,3,\"no\"\n",
        "{0 2.5}\n{0 ?, 1 1, 2 'it\\'s, yes'}\n{}\n",
    ],
)
def test_dense_and_sparse_rows_follow_the_declared_types(read, rows):
    data = read(HEADER + rows)
    assert data.schema.feature_names == ("the size", "level=1", "level=3")
    assert data.X.tolist() == [[2.5, 0, 1], [1.25, 1, 0], [0, 0, 1]]
    assert data.y.tolist() == ["no", "it's, yes", "no"]


def test_a_subset_keeps_the_header(read, tmp_path):
    data = read(HEADER + "1,3,no\n2, 1,no\n")
    data.write_subset([1], tmp_path / data.subset_name)
    assert (tmp_path / "subset.arff").read_text() == HEADER + "2, 1,no\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER + "1,3\n", "line 8: expected 3 values"),
        (HEADER + "{7 1}\n", "line 8: expected an attribute's index"),
        (HEADER + "{0 1\n", "line 8: the sparse row"),
        (HEADER, "no data rows"),
        (HEADER.replace("@data", ""), "no @data"),
        (HEADER.replace("@data", "1,3,no"), "line 7: expected an ARFF @attribute"),
    ],
)
def test_a_broken_file_is_refused(refusal, text, cause):
    assert cause in refusal(text)


@pytest.mark.parametrize(
    "rows",
    [
        "2.5\t3\tno\t{3}\n1 1 no % a note\n",
        "2.5,3,no,{3}\n1,1,no,\n",
        "2.5, 3, 'no' {3} % a note\n1,1,no, {1}\n",
        "{0 2.5}, {3} % a note\n{0 1,1 1,} % another\n",
    ],
)
def test_rows_are_split_and_weighed_as_weka_does(read, rows):
    data = read(HEADER + rows)
    assert (data.X.tolist(), data.weights.tolist()) == ([[2.5, 0, 1], [1, 1, 0]], [3, 1])


def test_declared_dates_and_levels_are_obeyed(read):
    header = "@relation r\n@attribute d DATE \"dd/MM/yyyy 'at' HH\"\n@attribute c {NA,na,'?'}\n@data\n"
    data = read(header + "'02/01/1970 at 01',NA\n'03/01/1970 at 00',na\n?,'?'\n?,?\n", "train")
    assert (data.X.ravel().tolist(), data.y.tolist()) == ([90_000, 172_800, 131_400], ["NA", "na", "?"])
    assert read(header + "'04/01/1970 at 00',?\n", schema=data.schema).X.tolist() == [[259_200]]


@pytest.mark.parametrize(
    ("row", "cause"), [("x,3,no", "'x' is not a number"), ("1,2,no", "declared levels"), ("1,3,no,{-1}", "weight")]
)
def test_a_cell_that_breaks_its_declaration_is_refused(refusal, row, cause):
    assert cause in refusal(HEADER + row)
