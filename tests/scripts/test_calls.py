"""CUDA files that were not written for pixbench, through the real nvcc. None is run."""

import argparse
import re
import sys
import tempfile
import unittest
from pathlib import Path

from cli_fixtures import BIN, ROOT

sys.path.insert(0, str(ROOT / "scripts"))

# isort: split
from pixbench import catalogue, places
from pixbench.kernel import building, cuda
from pixbench.suite import submissions
from pixbench.tool import InputError

FILE = """\ufeff#define channels 3
#define data 7
#define w 5
void from_a_library_that_is_absent();
__global__ void naive(unsigned char *to, unsigned char *from, int columns, int rows) {
    to[(blockIdx.y * blockDim.y + threadIdx.y) * columns + threadIdx.x] = from[rows + channels];
}
template <typename T> __global__ void flatKernel(const T *from, unsigned *bins, long count) {
    atomicAdd(bins + from[blockIdx.x * blockDim.x + threadIdx.x], count);
}
void launch(unsigned char *to, unsigned char *from, int columns, int rows = 1) {
    naive<<<1, 1>>>(to, from, columns, rows);
}
int main() { from_a_library_that_is_absent(); }
// and no line break at the end""".replace("\n", "\r\n")

REFERENCE = """#include "ref/op.h"
static const char *formats(pb_args *args) { args->out.type = PB_U32; return NULL; }
static bool reference(const pb_args *args) { return args != NULL; }
static const pb_param params[] = {{"shift", .kind = PB_KIND_WHOLE, .usual = "1"}, {0}};
PB_OPERATION("counts", .types = "u8,i16", .params = params, .formats = formats,
             .reference = reference)
"""


@unittest.skipUnless((places.kit(BIN) / "compile").exists(), "needs nvcc")
class Calls(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.file = self.folder / "week 3, $final.cu"
        self.file.write_bytes(FILE.encode())

    def options(self, call, reference="", params=""):
        given = {
            "call": call,
            "setup": "",
            "reference": reference,
            "params": params,
            "includes": "",
        }
        return argparse.Namespace(bin=BIN, kernel=str(self.file), build=self.folder, **given)

    def test_the_launch_suits_the_function(self):
        for op, call, dimensions in (
            ("blur", "naive(out, in, width, height)", "2"),
            ("histogram", " flatKernel (in, out, width * height);", "1"),
            ("blur", "launch(out, in, width)", "0"),
            ("blur", "naive<<<height, 32>>>(out, in, width, height)", "0"),
            ("blur", "launch(out, in, width | 1) | naive(out, in, width, height)", "02"),
        ):
            with self.subTest(call), tempfile.TemporaryDirectory() as scratch:
                compiler = cuda.Compiler(places.kit(BIN), self.file, Path(scratch))
                every = cuda.Call.all_of(self.options(call), catalogue.facts(op))
                self.assertEqual(compiler.compile_calls(every), (True, ""))
                source = Path(scratch, "kernel.cu").read_text()
                self.assertEqual(re.findall(r'PB_CALL\(.*", (\d)', source), list(dimensions))

    def test_it_is_linked_without_its_main_and_keeps_to_what_it_is_told(self):
        folder = building.binaries_for(self.options("naive(out, in, width, height)"), "Blur").folder
        [blur] = [op for op in catalogue.ask(folder, "--yours")["operations"] if op["planned"]]
        self.assertEqual((blur["name"], "user" in blur["planned"]), ("blur", True))
        with self.assertRaisesRegex(InputError, "my_naive is not told the radius"):
            catalogue.ask(folder, "--yours", "--radius=1,2")

    def test_a_reference_in_c_gives_the_types_and_the_parameters(self):
        reference = self.folder / "my reference.c"
        reference.write_text(REFERENCE)
        options = self.options("flatKernel(in, out, width * shift)", str(reference))
        folder = building.binaries_for(options, "", ["--type", "i16"]).folder
        program = [str(folder / "pixbench-counts")]
        [counts] = catalogue.ask_program(program, "--yours", "--type=i16")["operations"]
        self.assertEqual((counts["types"], counts["planned"]), (["i16", "u32"], ["user"]))
        reference.write_text("void counts(void) {}")
        with self.assertRaisesRegex(InputError, "must end in PB_OPERATION"):
            building.binaries_for(options, "")

    def test_a_call_that_cannot_be_made_says_why(self):
        for op, call, words in (
            ("", "naive(out)", "say what it computes"),
            ("blur,gray", "naive(out)", "not one operation"),
            ("blur", "naive", "a function and its arguments"),
        ):
            with self.subTest(words), self.assertRaisesRegex(InputError, words):
                building.binaries_for(self.options(call), op)


class Folders(unittest.TestCase):
    def test_a_failed_assert_is_given_by_its_case_and_not_by_the_guess(self):
        said = (
            "pixbench: error: blur run, 1x1: an abort by a failed assert\n"
            "  hint (a guess): it takes only some sizes. Its own message is above.\n"
        )
        self.assertEqual(submissions._cause(said), "1x1: an abort by a failed assert")
