"""Every rival at equal size

`compare_methods` on each set's own test rows. The default method chooses rows under a ceiling, and each rival gets as
many (Nyström as many centres), with C and gamma tuned for it on training rows. The forest and the full SVM use all.
"""

import sys
from collections.abc import Iterator
from typing import Any

import memetic
from harness.command import Args, make_parser, output_file, run
from harness.markdown import print_table, spread
from harness.sets import load
from memetic.comparison.methods import DESCRIPTIONS, OURS

CEILINGS = {
    "a9a": 100,
    "ijcnn1": 500,
    "cod-rna": 300,
    "skin": 150,
    "mushroom": 60,
    "svmguide1": 40,
    "w8a": 400,
    "2d/many_pools": 300,
    "letter": 3000,
}
FIELDS = {"rows": 0, "support_vectors": 0, "accuracy": 4, "auc": 4, "balanced_accuracy": 4, "seconds": 1}  # digits


def table(args: Args) -> None:
    """Means over the repeats, ± their standard deviation. The last table has every set's test accuracy.

    Wins and losses count the repeats in which `guided` was more or less accurate than that rival. p is from a
    two-tailed Wilcoxon test, with Holm's correction within the set.
    """
    results = {}
    for name in args.sets.split(",")[: 1 if args.quick else None]:
        result = results[name] = _compare(args, name)
        print(f"### {name}\n\nRepeats: {result.repeats}. {result.verdict}\n")
        print_table(["method", *(f.replace("_", " ") for f in FIELDS), "wins", "losses", "p"], _details(result))
    print("### Test accuracy\n")
    methods = dict.fromkeys(method for result in results.values() for method in result.methods)
    sizes = ["rows", *(f"{result.values('guided', 'rows').mean():,.0f}" for result in results.values())]
    print_table(["method", *results], [sizes, *([m, *(_accuracy(r, m) for r in results.values())] for m in methods)])


def _compare(args: Args, name: str) -> memetic.Comparison:
    if name not in CEILINGS:
        raise memetic.InputError(f"there is no set {name!r}; choose from {', '.join(CEILINGS)}")
    split = load(name, args.quick)
    return memetic.compare_methods(
        split.X,
        split.y,
        test=split.test,
        methods=[*OURS, *args.methods.split(",")],
        max_size=12 if args.quick else CEILINGS[name],
        repeats=args.repeats,
        random_state=0,
        n_jobs=args.jobs,
        callback=lambda line: print(f"{name}: {line}", file=sys.stderr),
        checkpoint=output_file(args, f"rivals-{name.replace('/', '-')}.json"),
        resume=not args.fresh,
    )


def _details(result: memetic.Comparison) -> Iterator[list[Any]]:
    tests = {t.rival: (t.wins, t.losses, t.p_holm) for t in result.tests if (t.ours, t.score) == ("guided", "accuracy")}
    for method in result.methods:
        cells = [spread(result.values(method, field), digits) for field, digits in FIELDS.items()]
        yield [method, *(None if "nan" in cell else cell for cell in cells), *tests.get(method, [None] * 3)]


def _accuracy(result: memetic.Comparison, method: str) -> float | None:
    return float(result.values(method, "accuracy").mean()) if method in result.methods else None


if __name__ == "__main__":
    rivals = ",".join(name for name in DESCRIPTIONS if name not in (*OURS, "full"))
    parser = make_parser(__doc__, repeats=3)
    parser.add_argument("--sets", default=",".join(CEILINGS), help="default: %(default)s")
    parser.add_argument("--methods", default=rivals, help="default: %(default)s; `full` takes minutes a set")
    parser.add_argument("--fresh", action="store_true", help="do not resume from the runs kept in the output folder")
    run(parser, [table])
