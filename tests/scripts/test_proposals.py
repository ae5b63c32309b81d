"""The call that a signature suggests, and the host code that is left out for want of a header."""

import sys
import unittest

from cli_fixtures import ROOT

sys.path.insert(0, str(ROOT / "scripts"))

# isort: split
from pixbench import catalogue
from pixbench.kernel import proposals, trimming
from pixbench.kernel.signatures import Contents, Function, Parameter
from pixbench.tool import InputError


def function(text):
    """Of `name: type name, ...`, where a type may end in * and start with const."""
    name, _, listed = text.partition(": ")
    parameters = []
    for each in listed.split(", "):
        kind, _, own = each.removeprefix("const ").rpartition(" ")
        kind = kind.replace("byte", "unsigned char")
        parameters.append(Parameter(own, kind.rstrip("*"), kind.count("*"), "const " in each))
    return Function(name, parameters)


def propose(op, *kernels, launchers=(), constants=None):
    contents = Contents([*map(function, kernels)], [*map(function, launchers)], constants or {})
    return proposals.propose(contents, catalogue.facts(op), "mine.cu")


class Proposals(unittest.TestCase):
    def test_names_and_types_give_the_arguments(self):
        for op, signature, arguments in (
            ("gray", "byte* Pout, byte* Pin, int w, int h", "out, in, width, height"),
            ("blur", "byte* b, const byte* a, int numRows, int numCols", "out, in, height, width"),
            ("gray", "uchar4* rgba, byte* grey, int n", "(uchar4 *)in, out, width * height"),
            ("conv", "float* src, float* dst, int pitch", "in, out, in_pitch / sizeof *in"),
            ("histogram", "byte* gray, long size, int* bins", "in, width * height, (int *)out"),
            (
                "gray",
                "byte* src, byte* dst, int srcStep, int grayStep",
                "in, out, in_pitch, out_pitch",
            ),
            (
                "conv",
                "float* N, float* F, float* P, int kernel_rows, int input_cols",
                "in, mask, out, 2 * radius + 1, width",
            ),
        ):
            with self.subTest(signature):
                self.assertEqual(propose(op, f"k: {signature}").call, f"k({arguments})")

    def test_the_input_implies_flags(self):
        found = propose("gray", "k: float3* in, float* out, int n")
        self.assertEqual(found.flags, {"type": "f32", "channels": "3"})

    def test_a_constant_mask_is_filled_and_gives_the_radius(self):
        found = propose("conv", "k: float* in, float* out, int w, int h", constants={"mask": 49})
        self.assertEqual(found.setup, "cudaMemcpyToSymbol(::mask, host_mask, sizeof ::mask)")
        self.assertEqual(found.flags["radius"], "3")

    def test_a_launcher_comes_first_and_then_a_fitting_name(self):
        both = "invert: byte* in, byte* out", "toGrey: byte* in, byte* out"
        self.assertEqual(propose("gray", *both).call, "toGrey(in, out)")
        found = propose("gray", *both, launchers=["solve: byte* in, byte* out"])
        self.assertEqual(found.call, "solve(in, out)")

    def test_what_is_unclear_is_listed(self):
        with self.assertRaisesRegex(InputError, r"(?s)several.*one\(in, out\).*two\(in, out\)"):
            propose("gray", "one: byte* in, byte* out", "two: byte* in, byte* out")
        with self.assertRaisesRegex(InputError, r"k\(in, out, \?amount\)"):
            propose("gray", "k: byte* in, byte* out, float amount")


class Trimming(unittest.TestCase):
    def test_only_failing_host_code_goes_and_lines_keep_their_numbers(self):
        text = b"""namespace mine {
__global__ void kept() { fails(); }
void gone() {
    puts("}"); // }
#define STAYS 1
    fails();
}
void also_kept() {}
}"""
        lines = trimming.without(text, {2, 6}).split(b"\n")
        self.assertEqual([n for n, line in enumerate(lines, 1) if line.strip()], [1, 2, 5, 8, 9])
