"""Where the rest of pixbench lies: in a checkout, under a prefix, or inside a wheel's package."""

import os
import shutil
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent

if (PACKAGE / "prefix").is_dir():
    PREFIX = PACKAGE / "prefix"
    TOOLS = PREFIX / "share/pixbench"
else:
    TOOLS = PACKAGE.parent
    PREFIX = TOOLS.parent / "build" if TOOLS.name == "scripts" else TOOLS.parents[1]


def published() -> Path:
    """The folder of the published runs."""
    return (TOOLS.parent if TOOLS.name == "scripts" else TOOLS) / "results"


def binaries() -> Path:
    return Path(os.environ.get("PIXBENCH_BIN") or PREFIX / "bin")


def libraries(beside: Path) -> Path:
    """Those that were built with the binaries in this folder."""
    return beside.resolve().parent / "lib"


def kit(beside: Path) -> Path:
    """What a user's kernel is built with; mk/build.mk lists it."""
    return libraries(beside) / "pixbench"


def as_typed(path: Path) -> str:
    """The short way to start a program."""
    on_path = shutil.which(path.name)
    if on_path and path.samefile(on_path):
        return path.name
    if Path.cwd() in path.parents:
        path = path.relative_to(Path.cwd())
    return str(path) if len(path.parts) > 1 else f"./{path}"
