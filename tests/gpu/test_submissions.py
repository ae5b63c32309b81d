"""A folder of blurs as learners write them, on a card or else on the emulated device."""

import csv
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from test_sampler import CARD, CARDS, ROOT

BUILD = Path(os.environ["PIXBENCH_BUILD"])
EMULATES = (BUILD / "lib/pixbench/emulated/harness.a").exists()

PLACE = (
    "int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;\n"
)
MEAN = """if (x >= cols || y >= rows) return;
    SUM sum = 0;
    int count = 0;
    for (int v = max(y - 2, 0); v < min(y + 3, rows); v++)
        for (int u = max(x - 2, 0); u < min(x + 3, cols); u++, count++) sum += src[v * cols + u];
    dst[y * cols + x] = sum / count;
"""
TILE = """__shared__ int tile[SIDE * SIDE];
    int cell = threadIdx.y * 16 + threadIdx.x;
    int u = blockIdx.x * STEP + cell % SIDE - 2, v = blockIdx.y * STEP + cell / SIDE - 2;
    tile[cell] = u >= 0 && u < cols && v >= 0 && v < rows ? src[v * cols + u] : 0;
    __syncthreads();
    int x = blockIdx.x * STEP + threadIdx.x, y = blockIdx.y * STEP + threadIdx.y, sum = 0;
    if (threadIdx.x >= STEP || threadIdx.y >= STEP || x >= cols || y >= rows) return;
    for (int k = 0; k < 25; k++) sum += tile[(threadIdx.y + k / 5) * SIDE + threadIdx.x + k % 5];
    sum /= (min(x + 3, cols) - max(x - 2, 0)) * (min(y + 3, rows) - max(y - 2, 0));
    dst[y * cols + x] = sum;
"""
WEIGHTED = """if (x >= cols - 4 || y >= rows - 4) return;
    float sum = 0;
    for (int k = 0; k < 25; k++) sum += weights[k] * src[(y + k / 5) * cols + x + k % 5];
    dst[y * (cols - 4) + x] = sum;
"""


def kernel(body, sample="unsigned char", more=""):
    body = body.replace("SUM", "float" if sample == "float" else "int")
    parameters = f"{sample} *dst, const {sample} *src, int rows, int cols{more}"
    return f"__global__ void soften({parameters}) {{\n{body}}}\n"


def tiled(side, step):
    return kernel(TILE.replace("SIDE", str(side)).replace("STEP", str(step)))


FILES = {
    "=week 1/program.cu": '#include <wb.h>\n#include "device_launch_parameters.h"\n'
    + kernel(PLACE + MEAN)
    + "void run(unsigned char *dst, unsigned char *src, int rows, int cols) {\n"
    "soften << <dim3(cols / 8 + 1, rows / 8 + 1), dim3(8, 8) >> >(dst, src, rows, cols); }\n"
    "int main(int argc, char **argv) {\n wbArg_t args = wbArg_read(argc, argv);\n}\n",
    "extension.cu": kernel(PLACE + MEAN, "float")
    + "torch::Tensor forward(torch::Tensor x) {\n return torch::empty_like(x);\n}\n",
    "inner_tiles.cu": tiled(16, 12),
    "valid.cu": kernel(PLACE + WEIGHTED, "float", ", const float *weights"),
    "half_loaded.cu": tiled(20, 16),
    "asserts.cu": "#include <assert.h>\n" + kernel(f"{PLACE}assert(rows * cols > 1);\n{MEAN}"),
    "hangs.cu": kernel(
        f"{PLACE}while (rows * cols == 1 && *(volatile unsigned char *)src == src[0]);\n{MEAN}"
    ),
    "broken.cu": kernel("dst[0] = forgotten;\n"),
}


@unittest.skipUnless(CARDS or EMULATES, "no GPU, and no emulated device")
class Submissions(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        folder = Path(scratch.name)
        for name, text in FILES.items():
            (folder / "class" / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / "class" / name).write_text(text)
        command = [sys.executable, ROOT / "scripts/bench", f"--bin={BUILD / 'bin'}", "--build=."]
        command += ["--kernel=class", "--op=blur", "--label=x", "--time-limit=5", "--quick"]
        cls.done = subprocess.run(
            [*command, *(CARD if CARDS else [])], cwd=folder, capture_output=True, text=True
        )
        cls.files = folder / "results/x/files"
        with open(folder / "results/x/submissions.csv", encoding="utf-8") as file:
            cls.rows = {row["file"]: row for row in csv.DictReader(file)}

    def verdict(self, name):
        return self.rows[name]["right"], self.rows[name]["flags"].lstrip("'")

    def test_each_file_has_a_row_and_only_right_ones_a_time(self):
        self.assertEqual(self.done.returncode, 1, self.done.stderr)
        self.assertEqual(len(self.rows), len(FILES))
        for name, row in self.rows.items():
            self.assertIn(name.lstrip("'"), self.done.stdout)
            is_timed = bool(CARDS) and row["right"] in ("yes", "with flags")
            self.assertEqual(bool(row["median_us"] and row["floor_share"]), is_timed, row)

    def test_host_code_that_lacks_its_header_is_left_out(self):
        self.assertEqual(self.verdict("'=week 1/program.cu"), ("yes", ""))
        self.assertEqual(self.rows["'=week 1/program.cu"]["call"], "run(out, in, height, width)")
        self.assertEqual(self.verdict("extension.cu"), ("yes", ""))
        self.assertIn("--type=f32", (self.files / "extension.cu/build.txt").read_text())

    def test_a_kernel_gets_the_grid_and_the_flags_that_it_was_written_for(self):
        self.assertEqual(self.verdict("inner_tiles.cu"), ("with flags", "--block 16x16"))
        self.assertEqual(self.verdict("valid.cu"), ("with flags", "--border valid"))

    def test_wrong_values_come_before_the_crash_in_another_block(self):
        self.assertEqual(self.verdict("half_loaded.cu"), ("no", ""))
        self.assertIn("halo", self.rows["half_loaded.cu"]["cause"])

    def test_a_failed_assert_or_a_hang_costs_only_its_shape(self):
        for name in ("asserts.cu", "hangs.cu"):
            self.assertEqual(self.verdict(name), ("no", ""))
            self.assertIn("1x1", self.rows[name]["cause"])
        self.assertIn("time limit", self.rows["hangs.cu"]["cause"])
        said = (self.files / "asserts.cu/check-1/output.txt").read_text()
        self.assertRegex(said, r"cases: [1-9]\d* right")

    def test_a_host_function_that_asserts_its_sizes_is_diagnosed_at_the_size_that_it_takes(self):
        folder = self.files.parents[2]
        (folder / "sample.cu").write_text(
            "#include <assert.h>\n"
            + kernel(PLACE + MEAN.replace("sum / count", "sum / 25"))
            + "void run(unsigned char *dst, unsigned char *src, int rows, int cols) {\n"
            "assert(cols % 128 == 0 && rows % 64 == 0);\n"
            "soften<<<dim3(cols / 8, rows / 8), dim3(8, 8)>>>(dst, src, rows, cols); }\n"
        )
        command = [sys.executable, ROOT / "scripts/bench", f"--bin={BUILD / 'bin'}", "--build=."]
        command += ["--kernel=sample.cu", "--op=blur", "--test", "--quick", "--radius=2"]
        command += CARD if CARDS else ["--no-gpu=none"]
        for flags, text in (([], "name one with --size"), (["--size=256x128"], "--border zero")):
            done = subprocess.run([*command, *flags], cwd=folder, capture_output=True, text=True)
            self.assertIn(text, done.stdout + done.stderr)

    def test_a_file_that_does_not_compile_gets_its_first_error(self):
        self.assertEqual(self.rows["broken.cu"]["builds"], "no")
        self.assertIn("forgotten", self.rows["broken.cu"]["cause"])
