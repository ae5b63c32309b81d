"""scripts/py. It takes the flags of pixbench."""

from __future__ import annotations

import argparse
import os
import sys
from pathlib import Path

from pixbench.hosting import files, harness


def main() -> int:
    """The options here come from the program that kernel/building.py writes for a file."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    for flag in ("--bin", "--kernel", "--computes", "--call"):
        parser.add_argument(flag, default="")
    parser.add_argument("--as", dest="program", default="pixbench-py")
    args, flags = parser.parse_known_args()
    if args.bin:
        os.environ["PIXBENCH_BIN"] = args.bin
    sys.argv[0] = "pixbench"
    yours = files.variants_in(Path(args.kernel), args.computes, args.call) if args.kernel else []
    return harness.run([args.program, *flags], yours)
