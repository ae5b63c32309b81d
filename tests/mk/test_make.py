"""The Makefile's targets and settings."""

import os
import re
import shutil
import signal
import unittest

from make_fixtures import MakeCase
from suite_fixtures import HOSTILE, ScratchTree, write


class Building(MakeCase):
    def test_a_change_rebuilds_what_it_touches(self):
        every = self.compiled()
        kernels = {name for name in every if name.endswith(".cu")}
        self.assertEqual(every & {"kernels/blur/npp.cu", "bench/device/none.c"}, set())
        self.assertNotIn("LINK", self.make())
        settings = []
        for setting, touched in (
            ("CFLAGS=-O0", every - kernels),
            ("CUDA_ARCH=80", kernels | {"bench/report/version.c"}),
            ("COMMIT=abc", {"bench/report/version.c"}),
        ):
            settings.append(setting)
            self.assertEqual(self.compiled(*settings), touched, setting)
        later = (self.tree / "build/bin/pixbench-blur").stat().st_mtime + 1
        os.utime(self.tree / "ref/blur.h", (later, later))
        self.assertEqual(self.compiled(*settings), {"kernels/blur/naive.cu", "ref/blur.c"})
        self.assertEqual(self.finish(["build/bin/pixbench-blur"]), "abc\n")

    def test_without_nvcc_the_references_are_built_and_that_is_said_first(self):
        output = self.make("CUDA_HOME=none")
        self.assertRegex(output, "^No nvcc")
        self.assertIn("bench/device/none.c", output)
        self.assertNotIn(".cu", output)

    def test_architectures(self):
        for asked, cards, built in (
            ("", ["9.0", "8.0", "9.0"], "sm_80 sm_90a"),
            ("", ["12.0"], "compute_90"),
            ("", [], "compute_75 compute_80 sm_80 sm_90a"),
            ("sm_75, 8.0;90A", ["9.0"], "sm_75 sm_80 sm_90a"),
            ("compute_75", ["9.0"], "compute_75"),
            ("8.0+PTX", [], "compute_80 sm_80"),
            ("90+ptx", [], "compute_90 sm_90a"),
            ("all", [], "sm_60 sm_75 sm_80 sm_90a"),
        ):
            with self.subTest(asked=asked, cards=cards):
                self.assertEqual(
                    self.finish(["mk/architectures", "nvcc", asked, *cards]), built + "\n"
                )

    def test_an_early_cuda_12_leaves_hoppers_code_to_the_driver(self):
        command = ["env", "MOCK_RELEASE=12.0", "mk/architectures", "nvcc", "", "8.0", "9.0"]
        self.assertEqual(self.finish(command), "compute_90 sm_80\n")

    def test_thrust_and_cub_are_not_named_after_sixteen_architectures(self):
        for count in (15, 16):
            offered = " ".join(map(str, range(60, 60 + count)))
            output = self.make("CUDA_ARCH=all", "V=1", MOCK_OFFERED=offered)
            for flag in ("-DTHRUST_DISABLE_ABI_NAMESPACE", "-DCUB_DISABLE_NAMESPACE_MAGIC"):
                self.assertEqual(flag in output, count == 16, (flag, count))

    def test_a_toolkit_that_does_not_fit_says_what_to_do(self):
        self.assertIn("It offers 60 75 80 90", self.make("CUDA_ARCH=120", status=2))
        self.assertIn("Set CUDA_HOME", self.make("CUDA_HOME=/nowhere", status=2))
        self.assertIn("above the card's 5.0", self.make(status=2, MOCK_CAPABILITIES="5.0"))

    def test_help_lists_targets_that_exist(self):
        listed = set(re.findall(r"^  make (\w+)", self.make("help"), re.M))
        self.assertLessEqual({"setup", "bench", "test", "compare", "profile", "install"}, listed)
        self.assertLessEqual(listed, set(re.findall(r"^(\w+):", self.make("-np", "help"), re.M)))


class Layers(ScratchTree):
    def check(self, status, **includes):
        for folder in ("bench", "kernels", "ref"):
            shutil.rmtree(self.tree / folder, ignore_errors=True)
            write(self.tree / folder / "README", "")
        for file, header in includes.items():
            write(self.tree / f"{file.replace('_', '/')}.c", f'#include "{header}.h"\n')
        return self.finish(["mk/check-includes"], status=status)

    def test_includes_point_down_and_never_in_a_circle(self):
        self.check(0, bench_cli_a="bench/plan/b", bench_plan_b="ref/c", kernels_x_d="kernels/x/e")
        for file, header in (
            ("bench_plan_a", "bench/data/b"),
            ("ref_a", "kernels/variant"),
            ("kernels_blur_a", "bench/device/b"),
            ("bench_measure_a", "kernels/blur/b"),
            ("bench_loose", "ref/b"),
        ):
            self.assertIn(f"must not include {header}", self.check(1, **{file: header}))
        self.assertIn(
            "loop", self.check(1, bench_plan_a="bench/plan/b", bench_plan_b="bench/plan/a")
        )


class SettingUp(MakeCase):
    def test_only_setup_installs_and_the_same_command_uses_it(self):
        write(self.mock / "include/png.h", "#error absent\n")
        self.assertIn("Left out: PNG", self.make("bench"))
        self.assertEqual(self.calls("apt-get"), [])
        output = self.make("bench", "setup", "V=1")
        self.assertEqual([words[-1] for words in self.calls("apt-get", "install")], ["libpng-dev"])
        self.assertIn("-DHAVE_PNG", output)
        self.assertEqual(self.make("setup"), "")
        self.assertEqual(self.calls("apt-get"), [])

    def test_a_package_that_cannot_be_had_does_not_stop_the_run(self):
        write(self.mock / "include/png.h", "#error absent\n")
        output = self.make("setup", "bench", MOCK_OFFLINE="1")
        self.assertIn("could not install libpng-dev", output)
        self.assertEqual(len(self.calls("plot")), 1)

    def test_an_unknown_package_does_not_block_the_others(self):
        for header in ("png.h", "cmocka.h"):
            write(self.mock / "include" / header, "#error absent\n")
        output = self.make("setup", MOCK_UNKNOWN="libcmocka-dev")
        self.assertIn("could not install libcmocka-dev with", output)
        self.assertNotIn("Left out: PNG", self.make("bench"))


class Running(MakeCase):
    def test_settings_reach_the_binaries_as_typed(self):
        write(self.scratch / HOSTILE, "P6\n1 1\n255\nrgb")
        settings = [f"LABEL={HOSTILE}", f"INPUT=~/{HOSTILE}", "DEVICE=1", "QUICK=1"]
        self.make("setup", "bench", *settings, "ARGS=--op gray --size '$(x) `y`'")
        [sweep] = self.calls("pixbench", "--csv")
        wanted = {f"--input={self.scratch / HOSTILE}", f"--csv=results/{HOSTILE}/gray.csv"}
        self.assertLessEqual(wanted | {"--quick", "--device", "1", "$(x) `y`"}, set(sweep))
        self.assertFalse((self.tree / "ran").exists())

    def test_compare_takes_labels_or_folders(self):
        (self.tree / "results" / HOSTILE).mkdir(parents=True)
        self.make("compare", f"A={HOSTILE}", "B=else/where", "ARGS=--fail-slower 5")
        plots = f"--plots=plots/{HOSTILE}-vs-where"
        words = [f"results/{HOSTILE}", "else/where", plots, "--args=--fail-slower 5"]
        self.assertEqual(self.calls("compare"), [words])
        self.assertIn("Name two runs", self.make("compare", "A=x", status=2))

    def test_a_line_break_in_a_setting_is_named(self):
        for name in ("LABEL", "ARGS", "OP"):
            self.assertIn(
                f"{name} holds a line break", self.make("bench", f"{name}=a\nb", status=2)
            )

    def test_profile_passes_its_case_on(self):
        self.make("profile", "OP=blur", "VARIANT=shared,tuned", "RADIUS=4", "LABEL=x", SIZE="size")
        words = "--out=results/x --op=blur --variant=shared,tuned --radius=4"
        self.assertEqual(
            self.calls("profile"), [["--bin=build/only/blur.lines/bin", *words.split()]]
        )

    def test_a_kernel_from_outside_is_linked_into_binaries_of_its_own(self):
        kernel = self.scratch / "my kernels" / f"{HOSTILE}.cu"
        write(
            kernel,
            '\ufeff#include "own.h"\r\n#include "ref/blur.h"\r\n'
            "char mine[] __attribute__((retain, used)) = TEXT;\r\n",
        )
        for text in (b"first text", b"second text"):
            write(kernel.with_name("own.h"), f'#define TEXT "{text.decode()}"\n')
            self.make("test", f"KERNEL={kernel}", MOCK_USER="1")
            [binary] = self.tree.glob("build/user/*/bin/pixbench-blur")
            self.assertIn(text, binary.read_bytes())
        self.assertEqual(len(self.calls("pixbench-", "--check")), 1)
        self.assertNotIn(b"second text", (self.tree / "build/bin/pixbench").read_bytes())

    def test_a_kernel_that_cannot_be_built_is_named(self):
        write(self.scratch / "mine.cu", "\n#error on purpose\n")
        self.assertIn("/mine.cu:2", self.make("bench", "KERNEL=../mine.cu", status=2))
        self.assertIn("cannot read the file no.cu", self.make("bench", "KERNEL=no.cu", status=2))
        output = self.make("bench", "KERNEL=../mine.cu", "CUDA_HOME=none", status=2)
        self.assertIn("KERNEL needs nvcc", output)

    def test_after_ctrl_c_make_waits_for_the_charts(self):
        process = self.start_hanging(["make", "setup", "bench", "LABEL=x"])
        os.killpg(process.pid, signal.SIGINT)
        self.assertNotEqual(process.wait(), 0)
        self.assertEqual(self.names_in("plots/x"), ["index.html"])


class Installing(MakeCase):
    def test_a_tarball_installs_a_suite_that_needs_no_source(self):
        write(self.tree / "results/mine/blur.csv", "")
        write(self.tree / "results/h100/range/tuned.csv", "")
        write(self.tree / "results/published.txt", "h100\n")
        tarball = self.make("dist", "COMMIT=abc").strip()
        self.finish(["tar", "-xf", tarball, "-C", self.scratch])
        source, root = self.scratch / "pixbench-abc", self.scratch / HOSTILE
        self.assertFalse((source / "build").exists() or (source / "results/mine").exists())
        self.make("install", "PREFIX=/usr", f"DESTDIR={root}", cwd=source)
        self.assertTrue((root / "usr/share/pixbench/results/h100/range/tuned.csv").exists())
        shutil.rmtree(source)
        shutil.rmtree(self.tree / "scripts")
        self.assertEqual(self.finish([root / "usr/bin/pixbench-blur"]), "abc\n")
        self.finish([root / "usr/bin/pixbench-bench", "--label=x"])
        self.assertEqual(self.names_in("plots/x"), ["index.html"])
        self.finish([root / "usr/bin/pixbench-compare", "a", "b"])
        self.assertEqual(self.calls("compare"), [["a", "b"]])

    def test_uninstall_removes_what_install_wrote_and_no_more(self):
        write(self.scratch / "local/bin/other", "")
        self.make("install", "PREFIX=~/local")
        for path in ("bin/pixbench-plot", "include/pixbench.h", "lib/libpixbench.so"):
            self.assertTrue((self.scratch / "local" / path).exists(), path)
        self.make("uninstall", "PREFIX=~/local")
        left = [path.name for path in (self.scratch / "local").rglob("*") if path.is_file()]
        self.assertEqual(left, ["other"])


if __name__ == "__main__":
    unittest.main()
