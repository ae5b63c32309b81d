"""Files that users bring, on a card, each with the one command that a user would give."""

import csv
import importlib.util
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from test_sampler import CARD, CARDS, ROOT

BUILT = Path(os.environ["PIXBENCH_BUILD"]) / "bin"


def needs(module):
    return unittest.skipUnless(importlib.util.find_spec(module), f"needs {module}")


@unittest.skipUnless(CARDS, "no GPU")
class Brought(unittest.TestCase):
    def is_ranked(self, file, name, *flags, rivals=("naive", "tuned"), layout="packed"):
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, ROOT / "scripts/bench", f"--bin={BUILT}", "--build=.", *CARD]
            command += [f"--kernel={ROOT / 'examples' / file}", "--label=x", "--size=1001x601"]
            done = subprocess.run([*command, *flags], cwd=folder, capture_output=True, text=True)
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
            [rows] = Path(folder, "results/x").glob("*.csv")
            rows = list(csv.DictReader(rows.read_text().splitlines()))
        self.assertLessEqual({name, *rivals}, {row["variant"] for row in rows})
        self.assertEqual({row["layout"] for row in rows}, {layout})
        for row in rows:
            if row["variant"] == name:
                self.assertEqual((row["status"], row["includes_host"]), ("ok", "0"))
                self.assertLess(float(row["floor_share"]), 1.05)

    def test_a_kernel_in_a_whole_program(self):
        self.is_ranked(
            "course/gray.cu", "to_grey", "--op=gray", "--call=to_grey(out, in, width, height)"
        )

    def test_a_host_function_with_a_constant_mask(self):
        call = "--call=convolve(out, in, width, height)"
        self.is_ranked(
            "course/tiled_conv.cu", "convolve", "--op=conv", call, "--setup=load_mask(host_mask)"
        )

    @needs("triton")
    def test_triton(self):
        self.is_ranked("python/triton_blur.py", "triton_blur", "--radius=2")

    def test_an_operation_and_its_kernel_in_one_file(self):
        self.is_ranked("operations/binning.cu", "plain", "--batch=3", rivals=(), layout="pitched")

    @needs("numpy")
    def test_two_kernels_against_numpy(self):
        reference = f"--reference={ROOT / 'examples/operations/sobel.py'}"
        call = "--call=edges(in, out, width, height) | tiled_edges(in, out, width, height)"
        self.is_ranked("operations/sobel.cu", "edges", reference, call, rivals=["tiled_edges"])

    @needs("triton")
    def test_triton_against_numpy(self):
        flags = f"--reference={ROOT / 'examples/operations/median.py'}", "--params=radius=1"
        self.is_ranked("operations/median.py", "triton_median", *flags, rivals=())
