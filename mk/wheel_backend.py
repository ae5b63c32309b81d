"""Lets pip install pixbench (PEP 517 and 660). A wheel is the package, with all that `make install`
writes inside it. Make's settings, such as CUDA_ARCH, come from the environment."""

from __future__ import annotations

import base64
import hashlib
import os
import shutil
import subprocess
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

VERSION = "0.2.0"
NAME = f"pixbench-{VERSION}"
METADATA = f"""Metadata-Version: 2.1
Name: pixbench
Version: {VERSION}
Summary: Verified GPU benchmarks of image kernels, and the tuned kernels as a library
License: MIT
Requires-Python: >=3.8
"""
UNDER_THIS_NAME = """#!/usr/bin/env python3
import os, sys
os.execv(os.path.join(os.path.dirname(sys.argv[0]), "pixbench"), sys.argv)
"""


def _make(*words: str) -> None:
    subprocess.run(["make", *words], check=True)


def _write_wheel(folder: str, root: Path, commands: list[str]) -> str:
    tag = f"py3-none-{sysconfig.get_platform().replace('-', '_')}"
    info = root / f"{NAME}.dist-info"
    info.mkdir()
    shutil.copy("LICENSE", info)
    (info / "METADATA").write_text(METADATA)
    (info / "WHEEL").write_text(f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n")
    entries = "".join(f"{command} = pixbench.launcher:main\n" for command in sorted(commands))
    (info / "entry_points.txt").write_text(f"[console_scripts]\n{entries}")
    name, record = f"{NAME}-{tag}.whl", f"{info.name}/RECORD"
    lines = [f"{record},,\n"]
    with zipfile.ZipFile(Path(folder, name), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as wheel:
        for path in sorted(filter(Path.is_file, root.rglob("*"))):
            data = path.read_bytes()
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
            lines.append(f"{path.relative_to(root)},sha256={digest},{len(data)}\n")
            wheel.write(path, path.relative_to(root))
        wheel.writestr(record, "".join(lines))
    return name


def _install(prefix: Path) -> list[str]:
    """Returns the commands."""
    _make("install", f"PREFIX={prefix}", "DESTDIR=")
    return os.listdir(prefix / "bin")


def build_wheel(wheel_directory: str, *_: object, **__: object) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        prefix, root = Path(scratch, "prefix"), Path(scratch, "root")
        commands = _install(prefix)
        for path in (*prefix.glob("bin/pixbench-*"), *prefix.glob("lib/*.so")):
            is_binary = path.samefile(prefix / "bin/pixbench")
            path.unlink()  # A wheel has no links, and launcher.py starts the tools.
            if is_binary:
                path.write_text(UNDER_THIS_NAME)
                path.chmod(0o755)
        root.mkdir()
        package = (prefix / "share/pixbench/pixbench").rename(root / "pixbench")
        prefix.rename(package / "prefix")
        return _write_wheel(wheel_directory, root, commands)


def build_editable(wheel_directory: str, *_: object, **__: object) -> str:
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as root:
        Path(root, "pixbench.pth").write_bytes(bytes(Path("scripts").resolve()) + b"\n")
        return _write_wheel(wheel_directory, Path(root), _install(Path(scratch)))


def build_sdist(sdist_directory: str, *_: object, **__: object) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        _make("dist", f"BUILD={scratch}/build")
        shutil.unpack_archive(next(Path(scratch, "build/dist").iterdir()), scratch)
        source = next(Path(scratch).glob("pixbench-*"))
        (source / "PKG-INFO").write_text(METADATA)
        with tarfile.open(Path(sdist_directory, f"{NAME}.tar.gz"), "w:gz") as archive:
            archive.add(source, NAME)
    return f"{NAME}.tar.gz"
