"""The command `export`."""

import sys
from argparse import Namespace

from memetic.cli.terminal import indented, quote, show
from memetic.selection import load


def run(args: Namespace) -> int:
    done = load(args.folder).export(args.output)
    if not args.quiet:
        size = "at most {:,} bytes once compiled" if args.output.suffix.lower() == ".h" else "{:,} bytes"
        agreement = f"It agrees with predict on {done.n_agreeing:,} of {done.n_rows:,} rows"
        lines = [f"{agreement}: support vectors, and rows between them."]
        show([[f"Wrote {quote(args.output)}: {size.format(done.n_bytes)}", *indented(lines)]], sys.stdout)
    return 0
