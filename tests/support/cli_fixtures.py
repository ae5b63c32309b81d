"""Running the real binaries in a scratch folder, with any GPU hidden from them."""

import csv
import io
import os
import resource
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("PIXBENCH_BIN", ROOT / "build" / "bin"))
IMAGE_BINARIES = ("blur", "conv", "gauss", "gray", "histeq", "radial", "resize")
PATIENCE_S = 120
ENVIRONMENT = {**os.environ, "CUDA_VISIBLE_DEVICES": "", "OMP_NUM_THREADS": "1"}


def rows_of(text):
    """The rows of a CSV that ends in a whole one, by column name."""
    assert text.endswith("\n"), text[-200:]
    header, *rows = csv.reader(io.StringIO(text, newline=""), strict=True)
    assert all(len(row) == len(header) for row in rows), text[-1000:]
    return [dict(zip(header, row)) for row in rows]


def limited(kind, amount):
    """For preexec_fn."""
    return lambda: resource.setrlimit(kind, (amount, amount))


@unittest.skipUnless((BIN / "pixbench-blur").exists(), "the binaries are not built")
class BinaryCase(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def start(self, binary, flags, *words, **settings):
        """`flags` is split at spaces; `words` are passed as they are."""
        process = subprocess.Popen(
            [BIN / f"pixbench-{binary}", *flags.split(), *words],
            **{
                "cwd": self.folder,
                "env": ENVIRONMENT,
                "stdin": subprocess.DEVNULL,
                "stdout": subprocess.PIPE,
                "stderr": subprocess.PIPE,
                **settings,
            },
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def finish(self, process, status):
        """Standard output and standard error."""
        out, err = ((text or b"").decode() for text in process.communicate(timeout=PATIENCE_S))
        self.assertEqual(process.returncode, status, err)
        return out, err

    def succeed(self, binary, flags, *words, **settings):
        return self.finish(self.start(binary, flags, *words, **settings), 0)[0]

    def complaint(self, status, binary, flags, *words, **settings):
        return self.finish(self.start(binary, flags, *words, **settings), status)[1]

    def write(self, name, contents):
        (self.folder / name).write_bytes(contents)

    def read(self, name):
        return (self.folder / name).read_bytes()

    def rows(self, name):
        return rows_of(self.read(name).decode())

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())

    def wait_for_rows(self, process, name):
        deadline = time.monotonic() + PATIENCE_S
        while not ((self.folder / name).exists() and self.read(name).count(b"\n") > 2):
            self.assertIsNone(process.poll())
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)
