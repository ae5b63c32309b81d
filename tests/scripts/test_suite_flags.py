"""scripts/bench on the real binaries: flags that fit some operations, or none."""

import subprocess

from cli_fixtures import BIN, ENVIRONMENT, PATIENCE_S, ROOT, BinaryCase


class FlagsOfSomeOperations(BinaryCase):
    def bench(self, flags, status):
        self.write("mask.txt", b"0 0 0\n0 1 0\n0 0 0\n")
        usual = [f"--bin={BIN}", "--variant=cpu", "--size=16x16", "--label=x", "--quick"]
        done = subprocess.run(
            [ROOT / "scripts/bench", *usual, *flags.split()],
            cwd=self.folder,
            env=ENVIRONMENT,
            capture_output=True,
            text=True,
            timeout=PATIENCE_S,
            check=False,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr

    def test_a_value_that_no_operation_takes_is_refused_with_the_limits(self):
        for flags, cause in (
            ("--radius 5000", "5000 is above the limit of 1000"),
            ("--radius=1,5000", "5000 is above the limit of 1000"),
            ("--op conv,radial --radius 101", "101 is above the limit of 100"),
            ("--op gray,histeq --radius 3", "has no radius"),
            ("--channels 1,2", "'2' is not one of 1, 3, 4"),
            ("--op blur,gauss --mask mask.txt", "has no mask"),
            ("--op blurr", "'blurr' is not one of blur, conv, gray"),
            ("--variant fast", "'fast' is not one of cpu"),
            ("--op gray --variant separable", "'separable' is not one of"),
            ("--list", "give it to one binary"),
            ("--radius 5000 --test", "5000 is above the limit of 1000"),
        ):
            with self.subTest(flags):
                self.assertIn(cause, self.bench(flags, 2))
                self.assertEqual(self.files(), ["mask.txt"])

    def test_a_value_that_one_operation_takes_goes_to_that_one(self):
        self.bench("--op blur,conv --radius 5000 --radius 1,40 --channels 3,4 --mask mask.txt", 0)
        for op, cases in (
            ("blur", {("1", "3"), ("1", "4"), ("40", "3"), ("40", "4")}),
            ("conv", {("1", "3"), ("1", "4")}),
        ):
            rows = self.rows(f"results/x/{op}.csv")
            self.assertEqual({(row["radius"], row["channels"]) for row in rows}, cases)
