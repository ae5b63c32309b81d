"""The real sampler and audit, on a card. `make test-gpu` builds its binaries and runs it."""

import csv
import io
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ["PIXBENCH_BIN"])
CARD = ["--device", os.environ.get("PIXBENCH_DEVICE", "0")]
CARDS = subprocess.run([BIN / "pixbench-blur", "--cards"], capture_output=True, check=True).stdout
TINY = "--size 4x4 --channels 1"

# What the diagnosis of each file in examples/mistakes must say.
DIAGNOSES = {
    "early_return": "return before the barrier",
    "short_grid": "grid is probably rounded down",
    "full_window": "it matches --border zero",
    "own_stream": "it works on another stream",
    "missing_join": "it works on another stream",
    "work_in_setup": "it does work in setup",
    "cached_result": "only its first launch is right",
    "stops_early": "later launches no longer follow the input",
    "skips_repeats": "while the input stays the same",
    "changed_input": "it changed its input",
    "past_the_edge": "it reads outside the image",
}


def command(flags, op="blur"):
    return [BIN / f"pixbench-{op}", *flags.split(), *CARD, "--csv", "-"]


@unittest.skipUnless(CARDS, "no GPU")
class OnTheCard(unittest.TestCase):
    def measure(self, flags, op="blur", status=0):
        with tempfile.TemporaryDirectory() as folder:
            done = subprocess.run(command(flags, op), cwd=folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stderr)
        return list(csv.DictReader(io.StringIO(done.stdout))), done.stderr

    def times(self, flags, *columns):
        rows, _ = self.measure(flags)
        if any(row["contended"] == "1" for row in rows):
            self.skipTest("another process is on the card")
        return {tuple(row[name] for name in columns): float(row["median_us"]) for row in rows}

    def test_a_kernel_of_known_duration_is_timed_right(self):
        flags = f"{TINY} --radius 1,4 --variant plain,slow_host --cache cold,warm"
        times = self.times(flags, "variant", "cache", "radius")
        self.assertEqual(len(times), 8)
        for (variant, cache, radius), us in times.items():
            with self.subTest(variant=variant, cache=cache, radius=radius):
                self.assertAlmostEqual(us, 100 * int(radius) + 5, delta=5)
                self.assertAlmostEqual(
                    times[variant, cache, "4"] - times[variant, cache, "1"], 300, delta=2.5
                )

    def test_honest_habits_keep_their_time(self):
        flags = f"{TINY} --radius 10 --variant default_stream,device_sync,fork_and_join"
        times = self.times(f"{flags} --cache cold,warm", "variant", "cache")
        self.assertEqual(len(times), 6)
        for case, us in times.items():
            with self.subTest(case):
                self.assertAlmostEqual(us, 1025, delta=25)

    def test_every_stream_is_confined_to_the_sms(self):
        flags = f"{TINY} --radius 0 --quick --variant plain,default_stream,fork_and_join"
        whole, _ = self.measure(flags)
        if not any(row["half_sms"] for row in whole):
            self.skipTest("no green contexts")
        part, _ = self.measure(f"{flags},sets_device --sms {whole[0]['half_sms']}")
        part = {row["variant"]: row for row in part}
        for row in whole:
            with self.subTest(row["variant"]):
                own = part[row["variant"]]
                self.assertEqual((row["limit"], own["sms"]), ("sm", row["half_sms"]))
                expected = float(row["median_us"]) * int(row["sms"]) / int(own["sms"])
                for us in (row["half_sms_us"], own["median_us"]):
                    self.assertAlmostEqual(float(us) / expected, 1, delta=0.1)
        if (escaped := part["sets_device"])["status"] == "ok":
            self.assertAlmostEqual(float(escaped["median_us"]) / expected, 1, delta=0.1)
        else:
            self.assertIn("leaves the green context", escaped["reason"])

    def test_the_probes_keep_to_the_architectures_arithmetic(self):
        """None may pass its unit's peak, as it would if the compiler had dropped work. A card can
        run some percent above the highest clock that it states."""
        rows, _ = self.measure("--op issue,shared,texture,latency --quick", op="device")
        best = {}
        for row in (row for row in rows if row["status"] == "ok" and row["op"] != "latency"):
            cycles = int(row["sms"]) * int(row["max_clock_mhz"]) / 1e3
            best[row["op"]] = float(row["gflop_per_s"] or row["gb_per_s"]) / cycles
        for op, peak in {"issue": 4, "shared": 128, "texture": 4}.items():
            self.assertTrue(0.25 * peak < best[op] < 1.1 * peak, (op, best[op]))
        chased = [row for row in rows if (row["op"], row["variant"]) == ("latency", "global")]
        self.assertGreater(float(chased[-1]["latency_ns"]), 4 * float(chased[0]["latency_ns"]))

    def test_cold_differs_from_warm(self):
        flags = "--size 1x500 --channels 1 --radius 0 --variant dependent_loads --cache cold,warm"
        times = self.times(flags, "cache")
        self.assertGreater(times["cold",], 1.25 * times["warm",])

    def test_lines_that_are_marked_evict_last_do_not_outlive_the_flush(self):
        """Each load waits for L2 or for DRAM, so a time says how many of the lines were in L2."""
        flags = "--size 1x500 --channels 1 --radius 0 --variant dependent_loads,kept_loads"
        times = self.times(f"{flags} --cache cold,warm", "variant", "cache")
        plain, kept = (
            times[name, "cold"] - times[name, "warm"] for name in ("dependent_loads", "kept_loads")
        )
        self.assertGreater(kept, 0.8 * plain, times)

    def test_the_tick_is_stored_and_bounds_the_interval(self):
        [row], _ = self.measure(f"{TINY} --radius 1 --variant plain")
        tick, least = float(row["tick_us"]), float(row["min_us"])
        self.assertTrue(0.01 < tick < 2.1, tick)
        self.assertGreaterEqual(float(row["ci_pct"]) + 0.001, 50 * tick / float(row["median_us"]))
        self.assertGreater(least, 100 - tick)

    def test_other_streams_get_no_time(self):
        flags = f"{TINY} --radius 1 --variant side_stream,per_thread_stream"
        rows, _ = self.measure(flags, status=1)
        self.assertEqual([(row["status"], row["median_us"]) for row in rows], [("wrong", "")] * 2)
        for row in rows:
            self.assertIn("another stream", row["reason"])

    def test_every_example_gets_its_diagnosis(self):
        files = {path.stem for path in (ROOT / "examples/mistakes").glob("*.cu")}
        self.assertEqual(files, set(DIAGNOSES))
        shared = f"--lenient --size 2001x1001 --block 16x16 --variant {','.join(DIAGNOSES)}"
        blurs, said = self.measure(f"{shared} --channels 1 --radius 4", status=1)
        grays, more = self.measure(shared, op="gray", status=1)
        outcomes = {row["variant"]: (row["status"], row["median_us"]) for row in blurs + grays}
        self.assertEqual(outcomes, dict.fromkeys(DIAGNOSES, ("wrong", "")))
        diagnoses = {
            text.split()[1].strip(","): text for text in (said + more).split("Diagnosis of ")[1:]
        }
        for name, words in DIAGNOSES.items():
            with self.subTest(name):
                self.assertIn(words, diagnoses[name])

    def test_check_finds_them_without_timing(self):
        names = set(DIAGNOSES) - {"skips_repeats", "changed_input"}
        flags = f"--check --quick --channels 1 --radius 2 --variant {','.join(names)}"
        rows, _ = self.measure(flags, status=1)
        self.assertEqual({row["variant"] for row in rows if row["status"] == "wrong"}, names)

    def test_the_first_releases_example_is_still_right_and_timed(self):
        rows, _ = self.measure("--variant mine --check --quick")
        self.assertEqual({row["status"] for row in rows}, {"ok"})
        self.assertEqual(len(self.times("--variant mine --size 720p --radius 2", "block")), 2)

    def test_a_process_that_starts_in_mid_run_marks_the_rows(self):
        radii = ",".join(map(str, range(1, 200)))
        sweep = command(f"{TINY} --variant plain --radius {radii}")
        quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        with subprocess.Popen(sweep, **quiet) as first:
            rows = csv.DictReader(first.stdout)
            before = next(rows)["contended"]
            with subprocess.Popen(sweep, **quiet) as second:
                started = next(csv.DictReader(second.stdout), None)
                marked = started and any(row["contended"] == "1" for row in rows)
                second.kill()
            first.kill()
        if before == "1" or not started:
            self.skipTest("the card is in use already, or takes one process at a time")
        self.assertTrue(marked)
        self.assertEqual(started["contended"], "1")
