"""The columns of `predict --explain`."""

from collections.abc import Iterator

from memetic.data.types import Array, Matrix
from memetic.selection.folder.loading import StoredSelection
from memetic.svm.explanation import explain

N_NAMED = 3  # rows on each side


def explanation_header(stored: StoredSelection) -> list[str]:
    names = [f"{side}{rank + 1}" for side in ("for", "against") for rank in range(N_NAMED)]
    return ["rival"] * bool(len(stored.classes)) + [cell for name in names for cell in (name, f"weight({name})")]


def explanation_cells(stored: StoredSelection, scaled: Matrix, predicted: Array) -> Iterator[list[str]]:
    names = stored.schema.spell_all(stored.classes)
    for run in explain(stored.model, scaled, predicted, N_NAMED):
        for rival, positions, terms in zip(run.rivals, stored.support[run.vectors], run.terms, strict=True):
            cells = names[rival : rival + 1]
            for position, term in zip(positions.flat, terms.flat, strict=True):
                cells += [str(position), f"{term:.4g}"] if term else ["", ""]
            yield cells
