import csv

import numpy as np
import pytest

import memetic
from memetic.data.arrays import dense
from memetic.data.dataset import read_dataset
from memetic.svm.explanation import explain


@pytest.mark.parametrize("name", ["plain_run", "table_run"])
def test_the_named_rows_of_the_training_file_have_the_weights_given(command, name, request):
    run = request.getfixturevalue(name)
    stored = memetic.load(run.folder)
    rows = dense(stored.transform(read_dataset(run.data, schema=stored.schema, keep_unlabelled=True).X))
    table = list(
        csv.DictReader(command("predict", run.folder, run.data, "--explain", "--probabilities").out.split("\n"))
    )
    names, machine = stored.schema.spell_all(stored.classes), stored.model.machine
    assert len(table) == len(rows)
    for row, cells in zip(rows[:40], table, strict=False):
        own, rival = (names.index(cells[key].removeprefix("'")) for key in ("label", "rival"))
        alpha = np.zeros(len(machine.labels))
        for side, other, sign in ((own, rival, 1), (rival, own, -1)):
            alpha += sign * (machine.labels == side) * machine.alpha[:, other - (other > side)]
        terms = alpha * np.exp(-stored.model.kernel.gamma * ((rows[stored.support] - row) ** 2).sum(axis=1))
        for key, at in (("for1", terms.argmax()), ("against1", terms.argmin())):
            assert int(cells[key]) == stored.support[at]
            assert float(cells[f"weight({key})"]) == pytest.approx(terms[at], rel=1e-3)


def test_all_the_terms_and_the_bias_make_the_decision(plain_run):
    stored = memetic.load(plain_run.folder)
    model, rows = stored.model, stored.transform(read_dataset(plain_run.test, schema=stored.schema).X)
    (run,) = explain(model, rows, model.predict(rows), model.n_support + 2)
    margins = run.terms.sum(axis=(1, 2)) + model.machine.bias[1 - run.rivals, run.rivals]
    np.testing.assert_allclose(margins, np.abs(model.decision_function(rows)), atol=5e-3)
    assert (np.diff(np.abs(run.terms)) <= 0).all() and not run.terms[..., -2:].any()
