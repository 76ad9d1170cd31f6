"""Education by move prediction: move a batch of rows, retrain, and keep the outcome if the loss fell."""

from dataclasses import replace

import numpy as np

from memetic.evolution.individual import Context, Subset
from memetic.evolution.operators.draft import Draft, open_draft
from memetic.evolution.operators.moves import choose_moves, forecast_moves

MOST_FAILURES = 3
PRUNED_SHARE = 0.15  # in one round


def educate(subset: Subset, context: Context) -> Subset:
    """Grow or prune the subset to its size, and swap rows there."""
    rounds = context.rounds
    if not rounds or context.effort.is_over():
        return subset
    draft, size = open_draft(subset.svm, context), context.size
    offered = np.flatnonzero(np.isin(draft.working.rows, context.offered))
    batch = max(4, min(len(draft) // 4, max(len(draft) // 10, abs(size - len(draft)))))
    barred, failures = offered[:0], 0
    while (
        (rounds > 0 or (context.prunes and len(draft) > size))
        and failures < MOST_FAILURES
        and not context.effort.is_over()
    ):
        forecast = forecast_moves(draft, offered, barred, context.rng)
        moves = choose_moves(draft, forecast, batch, max(size, int((1 - PRUNED_SHARE) * len(draft))))
        trial, rounds = draft.after(moves) if len(moves) else draft, rounds - 1
        if _is_better(trial, draft, size):
            draft, barred, failures = trial, barred[:0], 0
            batch = min(int(1.5 * min(batch, len(moves))) + 4, max(8, len(draft) // 3))
        else:
            # The first moves promised the most, so theirs were the likeliest mistakes.
            batch, barred, failures = max(2, batch // 2), np.append(barred, moves[: 1 + len(moves) // 8]), failures + 1
    return replace(subset, svm=draft.as_svm())


def _is_better(trial: Draft, draft: Draft, size: int) -> bool:
    if draft.machine.converged and not trial.machine.converged:
        return False  # a subset that the capped solver cannot finish might hang a stock one
    return len(trial) < len(draft) if len(draft) > size else len(trial) <= size and trial.total_loss < draft.total_loss
