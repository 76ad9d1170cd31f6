"""Running a command: its arguments, its one-line errors and its exit status.

A command has its flags in `arguments`, and a module here of its own name with `run(args) -> int`.
"""

import argparse
import atexit
import gc
import logging
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from memetic.cli.arguments import COMMANDS
from memetic.cli.signals import Stopped, stopping_at_once
from memetic.cli.svm_flags import join_values
from memetic.cli.terminal import printable
from memetic.data.errors import InputError

BAD_INPUT, BROKEN_PIPE = 2, 141
YOUNG_OBJECTS = 30_000  # between garbage collections


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(BAD_INPUT, f"error: {printable(message)} (see {self.prog} --help)\n")


def main(argv: Sequence[str] | None = None) -> int:
    """The `memetic` script."""
    arguments = list(sys.argv[1:] if argv is None else argv)
    parser = _Parser(prog="memetic", description="Small training sets for support vector machines.")
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(dest="command", title="commands", metavar="COMMAND")
    for name, (summary, _) in COMMANDS.items():
        commands.add_parser(name, help=summary)
    args = parser.parse_args(arguments[:1] or ["--help"])
    if args.version:
        from importlib.metadata import version

        print(f"memetic-svm {version('memetic-svm')}")
        return 0
    return run_command(args.command, arguments[1:], prog=f"memetic {args.command}")


def run_command(name: str, argv: Sequence[str] | None = None, prog: str | None = None) -> int:
    """Run one of `COMMANDS`, and return its exit status. Bad input is told in one line, without a traceback."""
    summary, add_arguments = COMMANDS[name]
    parser = _Parser(prog=prog or f"python -m memetic.{name}", description=summary, allow_abbrev=False)
    parser.set_defaults(check=lambda _: None)
    add_arguments(parser)
    try:
        args = parser.parse_args(join_values(sys.argv[1:] if argv is None else argv))
    except SystemExit as ended:
        return int(ended.code or 0)
    _spare_the_collector()
    logging.getLogger("matplotlib").setLevel(logging.ERROR)  # it tells of its font cache, and of a read-only home
    try:
        with stopping_at_once():
            args.check(args)
            status: int = import_module(f"memetic.cli.{name}").run(args)
            sys.stdout.flush()
            return status
    except InputError as error:
        return _fail(str(error), BAD_INPUT)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), BAD_INPUT)
    except MemoryError:
        return _fail("out of memory", 1)
    except Stopped as stopped:
        return _fail(f"stopped by {signal.Signals(stopped.number).name}", 128 + stopped.number)


def _spare_the_collector() -> None:
    """Walking numba's many long-lived objects, while it loads and again at exit, costs a third of a second."""
    gc.set_threshold(YOUNG_OBJECTS)
    atexit.register(gc.freeze)


def _fail(message: str, status: int) -> int:
    print(f"error: {printable(message)}", file=sys.stderr)
    return status
