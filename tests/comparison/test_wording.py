import pytest

from memetic.comparison import wording
from memetic.comparison.result import Comparison
from memetic.comparison.runs import Outcome, Skip


def comparison_of(skipped=(), parameters=None, **accuracies):
    outcomes = [
        Outcome(
            method,
            repeat,
            None,
            50,
            40,
            accuracy,
            None,
            accuracy,
            1.0,
            None,
            None,
            None,
            None,
            parameters=500 if method == "guided" else parameters,
        )
        for method, values in accuracies.items()
        for repeat, accuracy in enumerate(values)
    ]
    return Comparison(outcomes, list(skipped), [None], len(accuracies["guided"]), 1000, None, 0)


def test_the_verdict_tells_wins_losses_and_draws():
    comparison = comparison_of(guided=[0.9] * 10, random=[0.8] * 10, full=[0.95] * 10, kmeans=[0.89, 0.91] * 5)
    assert comparison.verdict == (
        "With 50 rows, selection reaches 90.00% test accuracy: significantly ahead of random sampling (80.00%);"
        " significantly behind the full SVM (95.00%); not clearly different from kmeans (90.00%)."
    )


@pytest.mark.parametrize(
    ("rival", "parameters", "advice"),
    [
        ({"boosting": [0.913] * 10}, 9000, "Boosting is the better choice for accuracy: 1.3 points ahead, with 9,000"),
        ({"boosting": [0.903] * 10}, 9000, None),
        ({"boosting": [0.85, 0.97] * 5}, 9000, None),
        ({"linear": [0.897] * 10}, 20, "A linear model is the better choice for size: 0.3 points behind, with 20"),
        ({"linear": [0.92] * 10}, 20, "A linear model is the better choice: 2.0 points ahead"),
        ({"linear": [0.89] * 10}, 20, None),
        ({"linear": [0.9] * 10}, 9000, None),
        ({"full": [0.95] * 10}, 9000, None),
    ],
)
def test_the_verdict_names_a_learner_that_is_clearly_ahead_or_as_good_and_smaller(rival, parameters, advice):
    verdict = comparison_of(parameters=parameters, guided=[0.9] * 10, **rival).verdict
    assert advice in verdict if advice else "better choice" not in verdict


def test_too_few_repeats_decide_nothing():
    comparison = comparison_of(guided=[0.9] * 6, random=[0.8] * 6, full=[0.95] * 6)
    assert {test.finding for test in comparison.tests} == {"too few repeats"}
    assert "significantly" not in comparison.verdict
    assert comparison.verdict.endswith("6 repeats are too few to decide, which takes 7.")


def test_a_p_value_that_holm_raises_past_the_level_is_no_finding():
    rival = [0.905, 0.906, 0.907, 0.89, 0.88, 0.87, 0.86, 0.85, 0.84, 0.83]
    test = comparison_of(guided=[0.9] * 10, random=rival, full=rival).tests[0]
    assert test.p < 0.05 < test.p_holm
    assert test.finding == "no clear difference"


def test_the_table_gives_the_spread_and_a_dash_for_what_is_missing():
    header, row = wording.results_table(comparison_of(guided=[0.8, 0.9, 1.0]))
    cells = dict(zip(header, row, strict=True))
    assert (cells["rows"], cells["accuracy"], cells["AUC"]) == ("50", "0.9000 ±0.1000", "-")


def test_a_skipped_method_is_said_to_be():
    comparison = comparison_of([Skip("full", None, "it is slow")], guided=[0.9])
    assert "Skipped full: it is slow." in wording.remarks(comparison)
    assert comparison.verdict.endswith("no rival was run.")
