"""Write the example files beside this script.

dataset.libsvm and test.libsvm have two classes on either side of a wavy ring. Columns 1 and 2 place a point in the
plane, column 3 widens the ring, and column 4 says nothing. Each has its own unit, as in real data, and the classes
overlap a little at the border.

houses.csv has made-up prices, for regression. Old and new houses cost more than those between.
"""

from pathlib import Path

import numpy as np

SIZES = {"dataset.libsvm": 4000, "test.libsvm": 1000}
HOUSES, DISTRICTS = 2500, {"harbour": 1.25, "hills": 1.1, "plain": 0.9}


def make_lines(n_rows: int, rng: np.random.Generator) -> list[str]:
    x, y, swell, idle = rng.uniform(-1, 1, (4, n_rows))
    border = 0.7 + 0.18 * np.sin(3 * np.arctan2(y, x)) + 0.1 * swell
    is_inside = np.hypot(x, y) + rng.normal(0, 0.03, n_rows) < border
    columns = zip(is_inside, 50 + 40 * x, 3 * y, 1000 + 200 * swell, idle, strict=True)
    return [f"{1 if inside else -1:+} 1:{a:.2f} 2:{b:.3f} 3:{c:.0f} 4:{d:.2f}\n" for inside, a, b, c, d in columns]


def make_houses(rng: np.random.Generator) -> list[str]:
    area, age, km = rng.integers(40, 200, HOUSES), rng.integers(100, size=HOUSES), rng.uniform(0, 20, HOUSES).round(1)
    district = rng.choice(list(DISTRICTS), HOUSES)
    worth = 9000 * area**0.7 * (1 + ((age - 55) / 90) ** 2) * (0.7 + 0.6 * np.exp(-km / 6))
    price = (worth * [DISTRICTS[name] for name in district] + rng.normal(0, 15_000, HOUSES)).round(-2).astype(int)
    rows = zip(area, age, km, district, price, strict=True)
    return ["area,age,km,district,price\n", *(",".join(map(str, row)) + "\n" for row in rows)]


def main(folder: Path) -> None:
    rng = np.random.default_rng(0)
    for name, n_rows in SIZES.items():
        (folder / name).write_text("".join(make_lines(n_rows, rng)), newline="\n")
    (folder / "houses.csv").write_text("".join(make_houses(rng)), newline="\n")


if __name__ == "__main__":
    main(Path(__file__).parent)
