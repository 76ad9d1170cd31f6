import csv
import io

import pytest

from memetic.data.spreadsheet import write_csv


def through_a_file(cell):
    file = io.StringIO(newline="")
    write_csv(file, [[cell, 1]])
    ((written, _),) = csv.reader(io.StringIO(file.getvalue(), newline=""))
    return written


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-1+2", "@SUM(A1)", " =1", "\t1", "\r=1", "-inf"])
def test_text_that_would_run_as_a_formula_gets_an_apostrophe(text):
    assert through_a_file(text) == f"'{text}"


@pytest.mark.parametrize("cell", ["-1", "+1", "-.5e-3", -2.5, "<=50K", 'a,"b"\n', "a\r=1", ""])
def test_numbers_and_other_text_stay_as_they_are(cell):
    assert through_a_file(cell) == str(cell)
