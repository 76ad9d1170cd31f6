"""Tables and pictures in the printed Markdown."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Each row is printed as it comes, so a long run that is stopped keeps its figures."""
    _print_row(header)
    _print_row(["---"] * len(header))
    for row in rows:
        _print_row(row)
    print()


def print_picture(figure: "Figure", path: Path) -> None:
    figure.savefig(path, dpi=100)
    print(f"![{path.stem}]({path})\n")


def spread(values: Any, digits: int = 4) -> str:
    """The mean, with the standard deviation if the values differ."""
    mean = f"{np.mean(values):,.{digits}f}"
    return f"{mean} ± {np.std(values, ddof=1):,.{digits}f}" if np.ptp(values) > 0 else mean


def percent(shares: Any) -> str:
    return f"{100 * np.mean(shares):.2f}"


def _print_row(cells: Sequence[Any]) -> None:
    """A float is a score; other figures come as text."""
    texts = [f"{c:.4f}" if isinstance(c, float) else f"{c:,}" if isinstance(c, int) else c or "" for c in cells]
    print(f"| {' | '.join(texts)} |", flush=True)
