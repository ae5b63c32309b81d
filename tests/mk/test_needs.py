"""Make does no work that its goal does not need."""

import re
import shutil
import unittest

from make_fixtures import MakeCase
from suite_fixtures import ScratchTree, write


class Needs(MakeCase):
    def test_only_the_operation_that_is_asked_for_is_compiled(self):
        write(self.tree / "own.cu", '#include "own.h"\n')
        write(self.tree / "own.h", '#define OWN PB_VARIANT(.op = "blur")\n')
        write(self.tree / "user.cu", '#include "kernels/lib/pixbench.h"\n')
        for words, ops in (
            (["bench", "ARGS=--op gray"], {"gray"}),
            (["check", "ARGS=--size 4k --op=' Gray'"], {"gray"}),
            (["profile", "OP=blur"], {"blur"}),
            (["test", "KERNEL=own.cu"], {"blur"}),
            (["bench", "KERNEL=own.cu", "OP=gray"], {"gray"}),
            (["bench", "KERNEL=user.cu", "OP=gray"], {"blur", "gray"}),
            (["bench", "ARGS=--op gray,frames"], {"blur", "gray"}),
            (["bench", "ARGS=--size 4k"], {"blur", "gray"}),
        ):
            with self.subTest(words):
                folders = re.findall(r" -c kernels/(?:lib/)?(\w+)/", self.make("-n", *words))
                self.assertEqual(sorted(folders), sorted([*ops, *ops, "device", "plan"]))

    def test_a_part_shares_its_objects_and_leaves_the_whole_alone(self):
        self.make("bench", "ARGS=--op gray")
        self.assertFalse((self.tree / "build/bin").exists())
        self.assertEqual(self.compiled(), {"kernels/blur/naive.cu", "kernels/lib/blur/blur.cu"})
        self.assertEqual(self.compiled("bench", "ARGS=--op blur"), set())
        self.assertNotIn("LINK", self.make())

    def test_a_part_has_its_own_operation_and_stand_ins_for_the_others(self):
        weak = "__attribute__((weak)) int offer_%s(void) { return 0; }\n"
        for path, text in (
            ("kernels/absent.cu", weak % "blur" + weak % "gray"),
            ("kernels/lib/blur/blur.cu", "int offer_blur(void) { return 1; }"),
            ("kernels/lib/gray/gray.cu", "int offer_gray(void) { return 2; }"),
            (
                "kernels/lib/plan/card.cu",
                "int offer_blur(void), offer_gray(void);\n"
                "int offers(void) { return offer_blur() + offer_gray(); }",
            ),
            ("plan.c", "int offers(void);\nint main(void) { return offers(); }"),
        ):
            write(self.tree / path, text + "\n")
        for op, offers in (("blur", 1), ("gray", 2)):
            self.make("bench", f"ARGS=--op {op}")
            self.finish(["cc", "plan.c", f"build/only/{op}/lib/libpixbench.a", "-o", "plan"])
            self.finish(["./plan"], status=offers)

    def test_with_no_gpu_a_benchmark_compiles_no_kernel(self):
        output = self.make("bench", MOCK_CARDS="")
        self.assertNotIn(".cu", output)
        self.assertIn("No GPU, so no kernel is run (the NVIDIA driver shows none)", output)
        self.assertEqual(len(self.calls("plot")), 1)
        output = self.make("bench", "ARGS=--variant tuned", status=2, MOCK_CARDS="")
        self.assertIn("no GPU to run the chosen variants on", output)

    def test_a_build_counts_its_kernels(self):
        for goal in ("library", "all"):
            counts = re.findall(r"\((\d) of 3\)", self.make(goal))
            self.assertEqual(sorted(counts), ["1", "2", "3"])
        self.assertIn("(6 of 6)", self.make("CUDA_ARCH=80"))

    def test_only_a_profile_has_line_tables(self):
        for words, wanted in (
            (["install", "PREFIX=~/local"], False),
            (["profile", "OP=blur"], True),
        ):
            self.make(*words)
            self.assertEqual({"-lineinfo" in each for each in self.calls("nvcc", "-c")}, {wanted})


class Tidying(ScratchTree):
    def test_only_a_pass_is_remembered_and_only_while_nothing_changes(self):
        if not (tool := shutil.which("clang-tidy-22")):
            self.skipTest("needs clang-tidy-22")
        for folder in ("bench", "examples", "kernels", "ref", "tests"):
            (self.tree / folder).mkdir()
        settings = "{Checks: '-*,%s', WarningsAsErrors: '*', HeaderFilterRegex: '.*'}"
        write(self.tree / ".clang-tidy", settings % "misc-redundant-expression")
        write(self.tree / "ref/a.c", '#include "a b.h"\n')
        write(self.tree / "ref/a b.h", "int f(int a, int b) { return a; }\n")
        self.add_program("tidy", ["sh", "-c", 'echo "$1" >>"$MOCK/runs"; exec "$0" "$@"', tool])
        command = ["mk/tidy", self.scratch / "cache", "tidy", "ref/a.c", "--"]
        self.finish(command)
        moved = shutil.copytree(self.tree, self.scratch / "moved")
        self.finish(command, cwd=moved)
        self.assertEqual((self.mock / "runs").read_text().count("ref/a.c"), 1)
        write(moved / "ref/a b.h", "int f(int a, int b) { return a - a; }\n")
        write(self.tree / ".clang-tidy", settings % "misc-unused-parameters")
        for folder in (moved, moved, self.tree):
            self.finish(command, status=1, cwd=folder)


if __name__ == "__main__":
    unittest.main()
