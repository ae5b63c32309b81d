"""The code behind the tools in scripts/."""

import sys

OLDEST = (3, 8)
if sys.version_info < OLDEST:
    sys.exit("pixbench needs Python 3.8 or later. Name one to make, as in PYTHON=python3.11")
