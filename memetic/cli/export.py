"""The arguments of `export`."""

import argparse
from pathlib import Path

from memetic.cli.flags import output_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s DIR -o NAME.h|NAME.onnx [-q]"
    parser.epilog = "The file holds the scaling too. It is checked against predict before it is written."
    flag = parser.add_argument
    flag("folder", metavar="DIR", type=Path, help="the folder that select wrote")
    flag("-o", "--output", metavar="FILE", type=output_path, required=True, help="NAME.h for C99, or NAME.onnx")
    flag("-q", "--quiet", action="store_true", help="print neither the size nor the agreement")


def run(args: argparse.Namespace) -> int:
    from memetic.cli.exporting import export

    return export(args)
