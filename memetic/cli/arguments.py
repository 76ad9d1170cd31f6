"""The arguments of each command, and what cannot go together. `--help` needs these, so no numerical library loads."""

import argparse
from pathlib import Path

from memetic.cli import flags
from memetic.cli.svm_flags import SETTINGS, add_svm_flags, add_task_flag
from memetic.comparison.methods import DESCRIPTIONS, USUAL, line_up
from memetic.data.errors import InputError

SEARCH_SETTINGS = ("method", "scale", "metric", "max_bytes", "tolerance", "refit", "random_state", "split")


def _select(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s DATA... [-o DIR] [--max-size N] [--test FILE] [options]"
    flag = parser.add_argument
    flags.add_data(parser, "LIBSVM, CSV, TSV, ARFF or Parquet files")
    flag("-o", "--output", metavar="DIR", type=flags.output_path, help="default: a new folder named after DATA")
    flag("--max-size", metavar="N", type=flags.positive_count, help="choose at most N rows (default: no ceiling)")
    flag("--max-bytes", metavar="SIZE", type=flags.byte_count, help="a ceiling on the model as compiled C, such as 32k")
    flag(
        "--tolerance",
        metavar="POINTS",
        type=flags.nonnegative_number,
        help="how far behind the full SVM the subset may be (default: 0.5, or less where that hardly errs)",
    )
    flag("--test", metavar="FILE", help="rows for the scores (default: a tenth of DATA, set aside)")
    flag("-q", "--quiet", action="store_true", help="print errors only")

    flag = parser.add_argument_group("the search").add_argument
    flag("--time-limit", metavar="SECONDS", type=flags.positive_number, help="for all that follows reading the data")
    flag("--seed", dest="random_state", metavar="N", type=flags.seed_number, help="default: 0")
    flag("--method", choices=("guided", "pca2ma", "masvm", "gasvm"), help="default: guided")
    flag("--scale", choices=("auto", "linear", "standard", "minmax", "none"), help="default: auto")
    flag("--metric", metavar="NAME", help="auc (default, with accuracy), accuracy, balanced, or a scorer such as f1")
    flag("--verify", action="store_true", help="score the real full SVM, even where a stand-in guided the search")
    flag("--no-refit", dest="refit", action="store_false", default=None, help="do not refit the model on all rows")
    flag("--jobs", metavar="N", type=flags.job_count, default=-1, help="threads (default: one for each core)")
    flag("--scheduler", metavar="ADDRESS", help="work on the dask cluster with this scheduler")

    add_svm_flags(parser)
    flags.add_table_flags(parser)

    flag = parser.add_argument_group("earlier runs").add_argument
    flag("--overwrite", action="store_true", help="replace what an earlier run wrote in DIR, and nothing else")
    flag("--resume", action="store_true", help="continue the run in DIR")
    flag("--update", metavar="DIR", type=Path, help="bring that result up to date with DATA, in a new folder")
    flag(
        "--from",
        dest="source",
        metavar="DIR",
        type=Path,
        help="with --max-size: take another point of that run's frontier, without searching",
    )
    parser.set_defaults(check=_check_select)


def _check_select(args: argparse.Namespace) -> None:
    if args.resume and args.output is None:
        raise InputError("--resume needs -o DIR, the folder of the run to continue")
    if args.update is not None:
        if args.source or args.task or any(getattr(args, name) for name in flags.TABLE_FLAGS):
            raise InputError("--update keeps that run's task and columns; leave out their flags, and --from")
        if args.output is not None and args.output.resolve() == args.update.resolve():
            raise InputError("--update writes a new folder and leaves the old one as it is; give -o another name")
    if args.source is None:
        return
    if args.max_size is None:
        raise InputError("--from needs --max-size, the size to take from the frontier")
    fixed = (*SEARCH_SETTINGS, *SETTINGS, *flags.TABLE_FLAGS, "weight", "time_limit", "scheduler")
    if args.resume or args.verify or any(getattr(args, name) not in (None, []) for name in fixed):
        raise InputError("--from searches nothing and keeps that run's settings and columns; leave their flags out")


def _predict(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s DIR DATA... [-o FILE] [options]"
    parser.epilog = (
        "Labels or values come one a line, in input order. If DATA has its own, the scores go to standard error."
    )
    _add_folder_and_rows(parser)
    flag = parser.add_argument
    flag("--decision-values", action="store_true", help="write a CSV table of labels and decision values")
    flag("--probabilities", action="store_true", help="write a CSV table of labels and calibrated probabilities")
    flag(
        "--interval",
        metavar="SHARE",
        type=flags.share,
        help="for regression, add bounds that hold this share, such as 0.9",
    )
    flag("--explain", action="store_true", help="write a CSV table with the training rows that weigh most")
    flag("--ignore-labels", action="store_true", help="do not read the labels in DATA, such as placeholders")
    flag("--scheduler", metavar="ADDRESS", help="predict on the dask cluster with this scheduler")
    flag("-q", "--quiet", action="store_true", help="print no scores and no notes")


def _transform(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s DIR DATA... [-o FILE] [options]"
    parser.epilog = "Each row gives one line, numbered as subset.scaled and model are. A row without a label gets 0."
    _add_folder_and_rows(parser)
    flag = parser.add_argument
    flag("--ignore-labels", action="store_true", help="do not read the labels in DATA, such as placeholders")
    flag("-q", "--quiet", action="store_true", help="print no notes")


def _add_folder_and_rows(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument
    flag("folder", metavar="DIR", type=Path, help="the folder that select wrote")
    flags.add_data(parser, "files like those of training, with or without labels")
    flag("-o", "--output", metavar="FILE", type=flags.output_path, help="default: standard output")


def _export(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s DIR -o NAME.h|NAME.onnx [-q]"
    parser.epilog = "The file holds the scaling too. It is checked against predict before it is written."
    flag = parser.add_argument
    flag("folder", metavar="DIR", type=Path, help="the folder that select wrote")
    flag("-o", "--output", metavar="FILE", type=flags.output_path, required=True, help="NAME.h for C99, or NAME.onnx")
    flag("-q", "--quiet", action="store_true", help="print neither the size nor the agreement")


def _compare(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s DATA [--test FILE] [-o DIR] [--methods NAMES] [--sizes SIZES] [--repeats N] [options]"
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.epilog = "\n".join(["methods:", *(f"  {name:<15}{text}" for name, text in DESCRIPTIONS.items())])
    flag = parser.add_argument
    flag("data", metavar="DATA", help="a LIBSVM, CSV, TSV, ARFF or Parquet file; - is standard input")
    flag("--test", metavar="FILE", help="rows for the scores (default: another quarter of DATA in each repeat)")
    flag("-o", "--output", metavar="DIR", type=flags.output_path, help="default: a new folder named after DATA")
    add_task_flag(flag)
    flag("-q", "--quiet", action="store_true", help="print errors only")

    runs = parser.add_argument_group("the runs")
    runs.add_argument(
        "--methods",
        metavar="NAMES",
        type=_words,
        action="extend",
        default=[],
        help=f"methods to add to {', '.join(USUAL)}, separated by commas, or all; a list that names guided is the"
        " whole list. The last three are skipped where they would take long, unless they are named",
    )
    flag = runs.add_mutually_exclusive_group().add_argument
    flag("--sizes", metavar="SIZES", type=_sizes, default=[], help="rows for learning curves, such as 50,200,1000")
    flag("--max-size", metavar="N", type=flags.positive_count, help="a ceiling for guided, whose size the rivals get")
    flag = runs.add_argument
    flag("--metric", metavar="NAME", default="auc", help="as for select; the verdict is then on it")
    flag("--repeats", metavar="N", type=flags.positive_count, default=10, help="paired runs (default: 10)")
    flag("--seed", metavar="N", type=flags.seed_number, default=0, help="default: 0")
    flag("--jobs", metavar="N", type=flags.job_count, default=-1, help="threads (default: one for each core)")

    flags.add_table_flags(parser)

    flag = parser.add_argument_group("earlier runs").add_mutually_exclusive_group().add_argument
    flag("--overwrite", action="store_true", help="replace what an earlier comparison wrote in DIR, and nothing else")
    flag("--resume", action="store_true", help="continue the comparison in DIR, or add repeats, methods or sizes")
    parser.set_defaults(check=_check_compare)


def _check_compare(args: argparse.Namespace) -> None:
    line_up(args.methods)
    if args.resume and args.output is None:
        raise InputError("--resume needs -o DIR, the folder of the comparison to continue")


def _words(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _sizes(text: str) -> list[int]:
    if any(word.startswith("0") for word in _words(text)):
        raise argparse.ArgumentTypeError(f"must be positive whole numbers without thousands separators, not {text!r}")
    return [flags.positive_count(word) for word in _words(text) or [text]]


COMMANDS = {  # each with what it does, and the function that adds its arguments to a parser
    "select": ("Pick the few rows on which a stock SVM is about as good as one trained on all.", _select),
    "predict": ("Predict the label of each row with a stored selection.", _predict),
    "transform": ("Encode and scale rows as a stored selection does, for svm-train and svm-predict.", _transform),
    "export": ("Write the model of a stored selection as one C file, or as ONNX.", _export),
    "compare": ("Compare selection with random sampling and other rivals, on your data.", _compare),
}
