"""scripts/bench on mock binaries, which play a machine with several cards, with none, or broken."""

import os
import shlex
import signal
import unittest

from suite_fixtures import BINARIES, HOSTILE, MOCK, ROOT, ScratchTree, write


class SuiteCase(ScratchTree):
    def setUp(self):
        super().setUp()
        for name in (*BINARIES, "compute-sanitizer"):
            self.add_program(name)
        self.command = ["scripts/bench", f"--bin={self.mock / 'bin'}"]
        # Any file compiles, and links into a mock that goes by the name that it is given.
        write(self.mock / "program", '#!/bin/sh\nexec "${0##*/}" "$@"\n')
        copy = f'for last; do :; done; install {shlex.quote(str(self.mock / "program"))} "$last"'
        write(self.mock / "lib/pixbench/compile", "true\n\n")
        write(self.mock / "lib/pixbench/link", f"sh -c {shlex.quote(copy)}\n\n")
        for name in ("mine.cu", "empty.cu"):
            write(self.tree / name, "")

    def bench(self, *flags, **settings):
        return self.finish([*self.command, *flags], **settings)

    def sweeps(self, binary="pixbench-"):
        return [" ".join(words) for words in self.calls(binary, "--csv")]

    def run_in(self, folder):
        """The MOCK_RUN that wrote a results folder."""
        return (self.tree / "results" / folder / "blur.csv").read_text().split()[1]


class Benchmarks(SuiteCase):
    def test_a_run_is_named_after_its_card_and_ends_with_the_report(self):
        output = self.bench()
        [run] = self.names_in("results")
        self.assertRegex(run, r"^h100-80gb-hbm3-\d{8}-\d{6}$")
        files = ["blur.csv", "device.csv", "gray.csv", "library", "pictures", "range"]
        self.assertEqual(self.names_in(f"results/{run}"), files)
        self.assertEqual(self.calls("plot"), [[f"results/{run}", f"plots/{run}", "--summary"]])
        self.assertTrue(output.endswith("report\n"))

    def test_only_the_default_sweep_has_the_librarys(self):
        self.bench("--label=all")
        self.assertEqual(self.names_in("results/all/library"), ["tuned.csv"])
        self.assertEqual(self.names_in("results/all/range"), ["tuned.csv"])
        self.bench("--label=some", "--op=blur")
        self.assertNotIn("library", self.names_in("results/some"))

    def test_every_card_gets_a_folder(self):
        self.bench("--device=all", "--label=x")
        self.assertEqual(self.names_in("results"), ["x-gpu0", "x-gpu1"])
        self.assertEqual(self.names_in("plots"), ["x-gpu0", "x-gpu1"])
        for sweep in self.sweeps():
            self.assertEqual("--device 1" in sweep, "x-gpu1" in sweep)

    def test_a_card_by_number(self):
        self.bench("--device=1")
        self.assertRegex(self.names_in("results")[0], "^tesla-t4-")
        self.assertEqual(["--device 1" in sweep for sweep in self.sweeps()], [True] * 3)

    def test_no_gpu_is_said_first_and_gives_a_short_cpu_run(self):
        output = self.bench(MOCK_CARDS="")
        self.assertRegex(output, "^No GPU.*no driver is installed")
        self.assertRegex(self.names_in("results")[0], "^cpu-")
        short = ["--quick --variant cpu" in sweep for sweep in self.sweeps()]
        self.assertEqual(short, [True, True])

    def test_what_needs_a_gpu_never_becomes_a_cpu_run(self):
        for flags, cards, status, cause in (
            ([], "broken", 1, "driver is too old"),
            (["--test"], "broken", 1, "driver is too old"),
            (["--device=0"], "", 2, "no driver"),
            (["--variant=tuned"], "", 1, "no GPU to run the chosen"),
            (["--check"], "", 1, "no GPU to check"),
            (["--sanitize"], "", 1, "no GPU to check"),
        ):
            with self.subTest(flags=flags, cards=cards):
                self.assertIn(cause, self.bench(*flags, status=status, MOCK_CARDS=cards))
                self.assertEqual(self.names_in("results"), [])

    def test_the_references_need_no_working_driver(self):
        self.bench("--variant=cpu", MOCK_CARDS="broken")
        self.assertEqual(len(self.sweeps()), 2)

    def test_args_narrow_the_run_and_reach_the_binaries(self):
        write(self.scratch / "in.ppm", "")
        self.bench("--args=--op blur --size '4k' --input ~/in.ppm --mask=~/a=~/b")
        [sweep] = self.sweeps()
        home = self.scratch
        self.assertIn(f"--op blur --size 4k --input {home}/in.ppm --mask={home}/a=~/b", sweep)

    def test_bad_usage_is_refused_before_any_case(self):
        write(self.tree / "file", "")
        for flag, cause in (
            ("--args=--size '4k", "no closing quotation"),
            ("--args=--csv out.csv", "give it to one binary"),
            ("--device=2", "1 (Tesla T4)"),
            ("--input=missing.png", "cannot open missing.png"),
            ("--label=--", "--label needs a value"),
            ("--args=--op=--", "--op needs a value"),
            ("--label=../x", "one folder"),
            ("--label=..", "one folder"),
            ("--label=a\nb", "one folder"),
            ("--label=" + "x" * 201, "longer than 200"),
            ("--results=file", "cannot write to file"),
            ("--plots=file/below", "cannot write to file/below"),
            ("--kernel=empty.cu", "registers no variant"),
        ):
            with self.subTest(flag):
                self.assertIn(cause, self.bench(flag, status=2))
                self.assertEqual(self.sweeps(), [])
                self.assertEqual(self.names_in("results"), [])

    def test_flags_that_leave_no_case_leave_no_folder(self):
        self.assertIn("no case ran", self.bench("--radius=999", status=2))
        self.assertEqual(self.names_in("results"), [])

    def test_a_run_that_ends_before_its_first_row_leaves_no_folder(self):
        self.assertIn(
            "no case ran", self.bench(status=1, MOCK_FAULT="blur:wrong", MOCK_NO_ROWS="1")
        )
        self.assertEqual(self.names_in("results"), [])

    def test_the_python_peers_run_in_a_process_of_their_own_where_installed(self):
        write(self.mock / "site/cupy.py", "")
        write(self.mock / "lib/pixbench/harness.so", "")
        host = [*MOCK, "pixbench"]
        write(
            self.tree / "scripts/py",
            f"import os, sys\nos.execv(sys.executable, {host!r} + sys.argv[1:])",
        )
        self.environment["PYTHONPATH"] = str(self.mock / "site")
        for flags, files in (
            ("--op=blur", ["blur.csv", "py.csv"]),
            ("--op=blur --quick", ["blur.csv"]),
            ("--op=blur --variant=tuned", ["blur.csv"]),
            ("--op=blur --variant=CuPy,tuned", ["blur.csv", "py.csv"]),
            ("--op=blur --variant=cupy", ["py.csv"]),
        ):
            with self.subTest(flags):
                self.bench("--label=x", *flags.split())
                self.assertEqual([n for n in self.names_in("results/x") if ".csv" in n], files)
        self.assertIn("has no torch", self.bench("--variant=torch", status=2))

    def test_the_library_s_sweep_alone_keeps_its_rows(self):
        self.bench("--label=x", "--library")
        self.assertEqual(self.names_in("results/x/library"), ["tuned.csv"])
        self.assertEqual(self.names_in("plots/x"), ["index.html"])

    def test_a_users_kernel_narrows_the_run_also_without_a_gpu(self):
        self.bench("--kernel=mine.cu", MOCK_USER="1")
        [sweep] = self.sweeps("pixbench-blur")
        self.assertEqual(self.sweeps(), [sweep])
        self.assertIn("--yours", sweep)
        self.bench("--kernel=mine.cu", MOCK_USER="1", MOCK_CARDS="")
        [sweep] = self.sweeps()
        self.assertIn("--lenient --op blur --quick --variant cpu", sweep)


class Faults(SuiteCase):
    def test_a_label_used_again_keeps_the_earlier_run_and_its_charts(self):
        self.bench(f"--label={HOSTILE}", MOCK_RUN="first")
        self.bench(f"--label={HOSTILE}", MOCK_RUN="second")
        runs = self.names_in("results")
        self.assertEqual(runs[0], HOSTILE)
        self.assertEqual([self.run_in(run) for run in runs], ["second", "first"])
        reports = [(self.tree / "plots" / run / "index.html").read_text() for run in runs]
        self.assertEqual(reports, ["second", "first"])

    def test_a_run_that_fails_keeps_its_rows_and_leaves_the_earlier_one(self):
        self.bench("--label=x", MOCK_RUN="good")
        for fault, status, binaries in (("wrong", 1, 3), ("crash", 1, 3), ("usage", 2, 1)):
            with self.subTest(fault):
                self.bench("--label=x", status=status, MOCK_FAULT=f"blur:{fault}", MOCK_RUN=fault)
                self.assertEqual(len(self.sweeps()), binaries)
                [[results, _]] = self.calls("plot")
                self.assertEqual(self.run_in(os.path.basename(results)), fault)
                self.assertEqual(self.run_in("x"), "good")
                self.assertEqual((self.tree / "plots/x/index.html").read_text(), "good")

    def test_a_run_with_cases_missing_stays_marked_as_partial(self):
        lines = (ROOT / "tests/recorded/format-2.csv").read_text().splitlines(keepends=True)
        for fault, count, is_partial in (
            ("crash", 1, True),
            ("wrong", 1, True),
            ("full", 1, True),
            ("wrong", 2, False),
        ):
            with self.subTest(fault=fault, rows=count):
                label = f"{fault}-{count}"
                settings = {"MOCK_FAULT": f"gray:{fault}", "MOCK_ROWS": "".join(lines[: 1 + count])}
                output = self.bench(f"--label={label}", status=1, **settings)
                self.assertEqual("is partial" in output, is_partial)
                self.assertEqual("unfinished.txt" in self.names_in(f"results/{label}"), is_partial)

    def test_a_label_that_names_a_file_leaves_the_file(self):
        write(self.tree / "results/x", "mine")
        self.assertIn("results/x is in use", self.bench("--label=x"))
        self.assertEqual((self.tree / "results/x").read_text(), "mine")

    def test_a_signal_stops_the_binary_and_the_finished_rows_are_plotted(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            with self.subTest(number):
                process = self.start_hanging([*self.command, "--device=all", f"--label={number:d}"])
                process.send_signal(number)
                self.assertIn("was interrupted", process.stdout.read())
                self.assertEqual(process.wait(), 128 + number)
                self.assertEqual(len(self.sweeps()), 2)
                self.assertIn(f"{number:d}-gpu0", self.names_in("plots"))
                self.assertIn("unfinished.txt", self.names_in(f"results/{number:d}-gpu0"))
        self.bench("--label=whole")
        self.assertNotIn("unfinished.txt", self.names_in("results/whole"))

    def test_two_runs_at_once_do_not_collide(self):
        self.start_hanging([*self.command, "--label=x"])
        self.assertIn("results/x is in use", self.bench("--label=x", MOCK_RUN="other"))
        self.assertEqual([self.run_in(run) for run in self.names_in("results")], ["hung", "other"])

    def test_a_killed_run_does_not_hold_its_label(self):
        self.stop(self.start_hanging([*self.command, "--label=x"]))
        self.bench("--label=x", MOCK_RUN="next")
        self.assertEqual([self.run_in(run) for run in self.names_in("results")], ["next", "hung"])


class Checks(SuiteCase):
    def test_every_binary_is_checked_on_every_card(self):
        self.assertIn("Every check passed", self.bench("--check", "--device=all"))
        self.assertEqual(len(self.calls("pixbench-", "--check")), 6)
        self.assertEqual(self.names_in("results"), [])

    def test_a_failure_is_named_and_its_image_kept(self):
        output = self.bench("--test", status=1, MOCK_FAULT="gray:wrong")
        self.assertIn("FAILED: pixbench-gray on GPU 0\n", output)
        [folder] = self.names_in("results")
        self.assertIn(f"results/{folder}", output)
        self.assertEqual(self.names_in(f"results/{folder}"), ["difference.png"])

    def test_a_check_of_nothing_does_not_pass(self):
        self.assertIn("no case ran", self.bench("--check", "--radius=999", status=2))

    def test_without_a_gpu_the_tests_pass_and_say_so(self):
        self.assertIn("no kernel is run", self.bench("--test", MOCK_CARDS=""))

    def test_a_users_kernel_is_checked_alone(self):
        self.bench("--test", "--kernel=mine.cu", MOCK_USER="1")
        [check] = self.calls("pixbench-", "--check")
        self.assertIn("--yours", check)

    def test_the_sanitizer_must_say_that_it_found_nothing(self):
        for jobs in ("--jobs=1", "--jobs=2"):
            self.assertIn("Every check passed", self.bench("--sanitize", jobs))
            self.assertEqual(len(self.calls("compute-sanitizer")), 6)
        output = self.bench("--sanitize", "--op=gray", status=1, MOCK_WARNINGS="2")
        self.assertIn("FAILED: pixbench-gray on GPU 0 under racecheck\n", output)
        self.add_program("compute-sanitizer", ["true"])
        self.assertIn("under memcheck,", self.bench("--sanitize", "--op=gray", status=1))


class Cluster(ScratchTree):
    def setUp(self):
        super().setUp()
        self.add_program("sbatch")
        self.add_program("make")

    def submit(self, *words, **settings):
        output = self.finish(["scripts/cluster.sbatch", *words], **settings)
        jobs = [record for record in self.records() if "--test-only" not in record["words"]]
        return output, jobs

    def run_job(self, job, **settings):
        return self.finish(job["words"][job["words"].index("scripts/cluster.sbatch") :], **settings)

    def test_a_job_for_each_type_and_then_the_comparison(self):
        _, (first, second, last) = self.submit("--partition=gpu", "a100", "h100")
        self.assertLessEqual({"--partition=gpu", "--gres=gpu:a100:1"}, set(first["words"]))
        self.assertIn(f"--dependency=afterany:{first['pid']}:{second['pid']}", last["words"])
        self.run_job(second)
        [[goal, build, label, device]] = self.calls("make")
        self.assertEqual([goal, build, device], ["bench", "BUILD=build/slurm/h100", "DEVICE=0"])
        self.assertRegex(label, "^LABEL=slurm-.*-h100$")

    def test_a_type_that_left_no_rows_is_named_and_the_others_are_compared(self):
        _, jobs = self.submit("t4", "a100", "h100")
        runs = [f"results/{jobs[0]['words'][-2]}-{kind}" for kind in ("t4", "h100")]
        for run in runs:
            (self.tree / run).mkdir()
        self.assertIn("a100 left no rows", self.run_job(jobs[-1], status=1))
        self.assertEqual(self.calls("compare")[0][1:], runs)

    def test_a_bad_type_queues_nothing(self):
        for words in ([], ["h100", "absent"], ["h100", "../x"], ["-p", "gpu", "h100"]):
            with self.subTest(words):
                self.assertEqual(self.submit(*words, status=2)[1], [])


if __name__ == "__main__":
    unittest.main()
