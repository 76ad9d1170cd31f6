"""The user's own operators and stopping rule, through the public calls."""

import numpy as np
import pytest
from sklearn.datasets import make_moons

import memetic
from memetic import InputError, Method, select_subset
from memetic.evolution.operators import OPERATORS

X, y = make_moons(400, noise=0.25, random_state=0)


def after(count):
    return lambda history: len(history) >= count


def select(method, target=y, **options):
    return select_subset(
        X, target, method=method, random_state=0, **{"max_size": 12, "report": False, "scale": "standard"} | options
    )


@pytest.mark.parametrize(("guided", "count"), [(True, 1), (True, 14), (False, 2)])
def test_the_stopping_rule_replaces_the_methods_own_and_breeding_goes_on(guided, count):
    calls = []

    def note(view):
        calls.append(len(history))
        return view.rows

    history = []
    selection = select(Method(guided=guided, operators=[note], stop=after(count)), callback=history.append)
    assert len(selection.history) == count
    assert set(calls) == set(range(1, count))


def test_an_operator_that_is_the_whole_recipe_decides_the_rows():
    def add_errors(view):
        sure = view.available[view.full_margins(view.available) > 0.5]
        return np.append(view.rows, sure[np.argsort(view.margins(sure))[:3]])

    rows = np.random.default_rng(0).random((600, 2))
    labels = np.floor(3 * rows).sum(axis=1) % 2  # a chequerboard, which the founders' few rows cannot draw

    def search(operator):
        method = Method(guided=True, without=["educate", "condense"], operators=[operator], stop=after(16))
        options = {"max_size": 600, "report": False, "scale": "standard", "random_state": 0}
        return select_subset(rows, labels, method=method, **options).history[-1]["error"]

    assert search(add_errors) < search(lambda view: view.rows[:0])


def test_a_list_that_names_one_of_our_operators_is_the_whole_recipe(monkeypatch):
    calls, by_generation = [], []
    for name, operator in OPERATORS.items():
        monkeypatch.setitem(OPERATORS, name, lambda *given, name=name, f=operator: calls.append(name) or f(*given))

    def stop(history):
        by_generation.append(set(calls))
        calls.clear()
        return len(history) == 3

    select(Method(guided=True, operators=["educate"], stop=stop))
    assert by_generation[1:] == [{"educate"}] * 2


@pytest.mark.parametrize("target", [y, X[:, 0] ** 2], ids=["classes", "regression"])
def test_the_view_names_rows_as_in_X_and_repairs_what_an_operator_returns(target):
    views = []
    select(Method(guided=True, operators=lambda view: views.append(view) or view.rows, stop=after(2)), target)
    view, rows = views[0], views[0].available
    assert np.corrcoef(view.labels(rows), target[rows])[0, 1] == pytest.approx(1)
    assert np.corrcoef(view.features(rows)[:, 0], X[rows, 0])[0, 1] == pytest.approx(1, abs=0.05)
    assert len(view.with_rows(rows).rows) <= view.size
    assert len(view.with_rows([]).rows) == (2 if target is y else 1)


@pytest.mark.parametrize("returned", [None, [0.5], [-1], [400], np.ones(400, bool)])
def test_what_is_no_list_of_available_rows_is_refused(returned):
    with pytest.raises(InputError, match=r"view\.available"):
        select(Method(guided=True, operators=[lambda view: returned], stop=after(2)))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"operators": ["polish"]}, "no operator is named 'polish'"),
        ({"operators": [3]}, "no operator is named 3"),
        ({"operators": ["educate"]}, "needs guided=True"),
        ({"stop": 5}, "function of the history"),
    ],
)
def test_a_wrong_method_is_refused(fields, message):
    with pytest.raises(InputError, match=message):
        Method(**fields)


def test_a_result_of_the_users_functions_is_saved_with_their_names_and_opens_without_them(tmp_path):
    def keep(view):
        return view.rows

    select(Method(guided=True, operators=[keep], stop=after(2))).save(tmp_path / "result")
    selection = memetic.load(tmp_path / "result")
    assert selection.options["method"]["operators"] == ["keep"]
    assert len(memetic.take_point(selection, X, y, max_size=12).indices) <= 12
