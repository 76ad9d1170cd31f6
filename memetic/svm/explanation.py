"""Which support vectors weigh most in a prediction."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from memetic.data.arrays import dense
from memetic.data.labels import places_among
from memetic.data.types import Array, Matrix
from memetic.svm.model import Model
from memetic.svm.packed.expansion import CHUNK_VALUES, Expansion, closest_rivals, pair_places


class Explanation(NamedTuple):
    """`vectors` and `terms` have the shape (rows, 2, count): for the prediction and against it, the heaviest first.

    A term is a vector's part in the decision between the predicted class and its rival. It is 0 where none is left.
    """

    rivals: Array
    vectors: Array
    terms: Array


def explain(model: Model, scaled: Matrix, predicted: Array, count: int) -> Iterator[Explanation]:
    """For one run of rows after another. In regression, the terms that raise the value are the ones for it."""
    exact = Expansion.of(model).centred()
    places, by_pair = np.argsort(model.machine.labels, kind="stable"), exact.weights.T.tocsr()
    step, n_classes = max(1, CHUNK_VALUES // (len(places) + len(exact.bias))), exact.n_classes or 2
    for start in range(0, len(predicted), step):
        values = exact.kernel_values(exact.arguments(scaled[start : start + step]))
        run = predicted[start : start + step]
        winners = places_among(model.classes, run) if exact.n_classes else np.zeros(len(run), np.intp)
        rivals = closest_rivals(values @ exact.weights + exact.bias, winners, n_classes)
        terms = values * dense(by_pair[pair_places(n_classes)[winners, rivals]]) * np.sign(rivals - winners)[:, None]
        sides = np.pad(np.stack([terms, -terms], axis=1).clip(min=0), ((0, 0), (0, 0), (0, count)))
        heaviest = np.argpartition(-sides, range(count), axis=2)[..., :count]
        weights = np.take_along_axis(sides, heaviest, axis=2)
        yield Explanation(rivals, places.take(heaviest, mode="clip"), weights * [[1], [-1]])
