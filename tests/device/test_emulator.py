"""The emulated device finds the faults of host/faults.cu, and the translator keeps to C++."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from cli_fixtures import BIN

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))
# isort: split
from pixbench.kernel.translate import translate

PROGRAM = BIN.parent / "tests/emulated/pixbench"
WRONG = "values are wrong"
FAULTS = {
    "first_writes": WRONG,
    "last_writes": WRONG,
    "no_warp_barrier": WRONG,
    "no_wait": WRONG,
    "wait_for_too_few": WRONG,
    "not_cleared": WRONG,
    "past_static": r"(?s)global-buffer-overflow.*faults\.cu:\d+.*illegal memory access",
    "past_dynamic": r"(?s)faults\.cu:\d+.*illegal memory access",
    "past_global": r"(?s)heap-buffer-overflow.*faults\.cu:\d+.*illegal memory access",
    "misaligned": "crashed the CUDA context: misaligned address",
    "lanes_stay_away": "lanes of its mask that never come",
    "no_opt_in": "invalid argument",
}


@unittest.skipUnless(PROGRAM.exists(), "it is built where there is nvcc and no GPU")
class Device(unittest.TestCase):
    def run_with(self, *flags, status):
        with tempfile.TemporaryDirectory() as scratch:
            done = subprocess.run(
                [PROGRAM, "--op=cdf", "--quick", *flags],
                cwd=scratch,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
        self.assertEqual(done.returncode, status, done.stdout)
        return done.stdout

    def test_the_right_kernel_passes(self):
        self.assertRegex(self.run_with("--check", "--variant=none", status=0), r"cdf +none +ok")

    def test_each_fault_is_found(self):
        for name, sign in FAULTS.items():
            with self.subTest(name):
                self.assertRegex(self.run_with("--check", f"--variant={name}", status=1), sign)

    def test_it_gives_no_time(self):
        said = self.run_with("--variant=none", "--csv=-", status=1)
        self.assertIn("it gives no times", said)
        self.assertNotIn("cdf,none", said)


class Translator(unittest.TestCase):
    def test_a_launch_calls_its_kernel_however_that_is_named(self):
        for kernel in ("k", "a::k<(1 + 2), T<3>>", "k <1>", "(*k)", "all[i[0]]", "job->k"):
            for before in ("if (x) ", "else\n", "{", "case 1: "):
                with self.subTest(kernel=kernel, before=before):
                    new = translate(f"{before}{kernel}\n<<<dim3(n >> 1), f<g<2>>()>>>(a, f(b));")
                    self.assertTrue(
                        new.startswith(f"{before}emulated::Chevrons(dim3(n >> 1), f<g<2>>())("), new
                    )
                    self.assertIn(f"{{ {kernel}(pb_arguments...); }}, a, f(b)", new)

    def test_every_shared_variable_is_followed(self):
        new = translate("{ static __shared__ Pair<int, 2> a[N < 4 ? 1 : 2][3], b; }")
        self.assertIn("pb_shared_a(&a, sizeof a), pb_shared_b(&b, sizeof b);", new)

    def test_lines_keep_their_numbers(self):
        source = (
            'k<<<1,\n2>>>(a,\nb);\n#pragma unroll\nasm("x;"\n: "=r"(y));\n__shared__ int\nz;\nend'
        )
        self.assertEqual(translate(source).splitlines().index("end"), 8)

    def test_text_and_system_headers_stay_as_they_are(self):
        source = (
            'puts("k<<<1, 1>>>() __shared__ asm()");\n# 1 "/a.h" 1 3 4\nint f() __asm__("g");\n'
        )
        self.assertEqual(translate(source), source)

    def test_an_unknown_instruction_is_named(self):
        self.assertIn("ptx_wgmma_fence_is_not_emulated", translate('asm("wgmma.fence.sync;");'))


if __name__ == "__main__":
    unittest.main()
