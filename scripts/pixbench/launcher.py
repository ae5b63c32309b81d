"""The commands of a wheel. Each is the tool of its name, or else the binary."""

import os
import runpy
import sys
from pathlib import Path

from pixbench import places


def main() -> None:
    tool = places.TOOLS / Path(sys.argv[0]).name.partition("-")[2]
    if tool.is_file():
        runpy.run_path(str(tool), run_name="__main__")
    else:
        os.execv(places.binaries() / "pixbench", sys.argv)
