"""What a selection made of the user's columns, by their names."""

from collections.abc import Sequence

import numpy as np

from memetic.selection import Selection

NAMED_COLUMNS = 5
LEAST_SHARE, LEAK_SHARE = 0.005, 0.8
BENDS = {"clipped": "Clipped, for their outliers", "ranked": "Scaled by rank, for their skew"}


def column_name(column: int, feature_names: Sequence[str] | None) -> str:
    return f"feature {column + 1}" if feature_names is None else str(feature_names[column])


def heaviest_columns(selection: Selection, feature_names: Sequence[str] | None, count: int) -> dict[str, float]:
    """Their shares in what the model tells rows apart by, largest first. A table's column counts as one."""
    if selection.influence is None:
        return {}
    owners, names = selection.scaler.columns, feature_names
    if layout := selection.layout:
        names = [column.name for column in layout.columns for _ in column.feature_names]
        _, firsts, kinds = np.unique(names, return_index=True, return_inverse=True)
        owners = firsts[kinds][owners]
    owners, places = np.unique(owners, return_inverse=True)
    # A column that corrects another, as a diamond's clarity does its weight, has a negative share.
    shares = np.abs(np.bincount(places, selection.influence))
    shares /= shares.sum() or 1
    heaviest = np.argsort(-shares, kind="stable")[:count]
    return {column_name(owners[at], names): float(shares[at]) for at in heaviest if shares[at] >= LEAST_SHARE}


def column_notes(selection: Selection, feature_names: Sequence[str] | None) -> list[str]:
    notes = []
    if heaviest := heaviest_columns(selection, feature_names, NAMED_COLUMNS):
        shares = ", ".join(f"{name} {share:.0%}" for name, share in heaviest.items())
        notes.append(f"Columns that weigh most: {shares}.")
        name, share = next(iter(heaviest.items()))
        if share >= LEAK_SHARE and len(selection.scaler.columns) > 2:
            notes.append(f"The model rests mostly on {name}. If that is known only once the label is, it is a leak.")
    for kind, columns in selection.scaler.bent_columns().items():
        more = f" and {len(columns) - NAMED_COLUMNS:,} more" * (len(columns) > NAMED_COLUMNS)
        names = ", ".join(column_name(column, feature_names) for column in columns[:NAMED_COLUMNS])
        notes.append(f"{BENDS[kind]}: {names}{more}.")
    return notes
