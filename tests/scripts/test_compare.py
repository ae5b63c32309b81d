"""scripts/compare: the verdicts, the join, the gate, the formats and the charts."""

import csv
import io
import random
import re
import shutil
import unittest
from collections import Counter
from xml.etree import ElementTree

from result_fixtures import ToolTest, again, row, sweep, write

WRONG = {"status": "wrong", "reason": "3 pixels differ"}


class CompareTest(ToolTest):
    def compare(self, before, after, *flags, **expected):
        write(self.folder / "a/blur.csv", list(before))
        write(self.folder / "b/blur.csv", list(after))
        return self.tool("compare", "a", "b", *flags, **expected)

    def lines(self, before, after, *flags, **expected):
        done = self.compare(before, after, "--format", "csv", *flags, **expected)
        return list(csv.DictReader(io.StringIO(done.stdout)))


class Verdicts(CompareTest):
    def test_the_rule(self):
        wide = {"p25_us": 90.0, "p75_us": 112.0}
        pageable = {"variant": "pageable", "op": "upload", "role": "probe"}
        bare = {"p25_us": "", "p75_us": "", "ci_pct": ""}
        cases = [
            (100.0, 100.0, {}, "same"),
            (100.0, 101.5, {}, "same"),
            (100.0, 103.0, {}, "slower"),
            (103.0, 100.0, {}, "faster"),
            (20.0, 21.0, {}, "slower"),
            (21.0, 22.05, {"p25_us": 20.6, "p75_us": 21.45, "ci_pct": 0.3}, "slower"),
            (3.008, 3.328, {"p25_us": 3.008, "p75_us": 3.008, "ci_pct": 0}, "same"),
            (22.2, 23.3, {"kernels": 1}, "slower"),
            (22.2, 23.3, {"kernels": 5}, "unclear"),
            (100.0, 105.0, wide, "unclear"),
            (100.0, 150.0, wide, "slower"),
            (100.0, 100.5, wide, "same"),
            (100.0, 105.0, {"ci_pct": 6.0}, "unclear"),
            (100.0, 100.5, {"ci_pct": 6.0}, "unclear"),
            (100.0, 105.0, bare, "slower"),
            (1000.0, 1001.0, {"variant": "cpu"}, "same"),
            (1000.0, 1300.0, {"variant": "cpu"}, "unclear"),
            (1000.0, 2000.0, {"variant": "cpu"}, "slower"),
            (1000.0, 1300.0, pageable, "unclear"),
            (1000.0, 1300.0, {**pageable, "variant": "pinned"}, "unclear"),
        ]
        before, after = (
            [row(us=case[side], radius=index, **case[2]) for index, case in enumerate(cases)]
            for side in (0, 1)
        )
        expected = {index: case[3] for index, case in enumerate(cases)}
        swap = {"faster": "slower", "slower": "faster"}
        for runs, names in (((before, after), {}), ((after, before), swap)):
            found = {int(line["radius"]): line["verdict"] for line in self.lines(*runs)}
            self.assertEqual(found, {i: names.get(v, v) for i, v in expected.items()})

    def test_two_runs_on_one_card_are_the_same(self):
        lines = self.lines(again(sweep(), 1), again(sweep(), 2))
        verdicts = Counter(line["verdict"] for line in lines)
        self.assertLess(verdicts["faster"] + verdicts["slower"], 0.01 * len(lines))
        self.assertGreater(verdicts["same"], 0.9 * len(lines))

    def test_a_slowdown_of_five_percent_is_caught(self):
        rows = [each for each in sweep(ops=("blur", "conv")) if each["role"] in ("ladder", "tuned")]
        rows = [each for each in rows if each["median_us"] > 20]
        lines = self.lines(again(rows, 1), again(rows, 2, 1.05), "--fail-slower", "3", status=1)
        self.assertGreater(sum(line["verdict"] == "slower" for line in lines), 0.98 * len(rows))


class Timers(CompareTest):
    def verdict(self, before, after, **columns):
        return self.lines([row(us=before, **columns)], [row(us=after, **columns)])[0]["verdict"]

    def test_no_verdict_is_finer_than_the_tick(self):
        self.assertEqual(self.verdict(10.3, 11.3, tick_us=0.032), "slower")
        self.assertEqual(self.verdict(10.3, 11.3, tick_us=1.024), "unclear")
        self.assertEqual(self.verdict(10.3, 10.3, tick_us=1.024), "unclear")
        self.assertEqual(self.verdict(10.3, 12.3, tick_us=1.024), "slower")

    def test_a_coarse_timer_shows_in_rows_that_do_not_store_it(self):
        self.assertEqual(self.verdict(10.24, 11.264), "unclear")
        self.assertEqual(self.verdict(10.208, 11.232), "slower")

    def test_the_same_code_never_fails_the_gate_on_a_coarse_timer(self):
        """At worst the samples all start at one phase, and read the tick below or the one above."""
        below, above = (
            [row(us=1.024 * (n + step), radius=n, tick_us=1.024, ci_pct=0) for n in range(2, 300)]
            for step in (0, 1)
        )
        self.compare(below, above, "--strict", "--fail-slower=0")

    def test_a_contended_row_is_unclear_and_the_gate_says_so(self):
        quiet, busy = [row(contended=0)], [row(us=200.0, contended=1)]
        self.assertEqual(self.lines(busy, quiet)[0]["verdict"], "unclear")
        done = self.compare(quiet, busy, "--all", "--strict", "--fail-slower=5")
        self.assertRegex(done.stdout, "unclear +contended in b")
        self.assertIn("1 case could not be judged", done.stderr)


class Versus(CompareTest):
    def test_two_variants_of_one_run_meet_at_their_best_blocks(self):
        rows = [row("naive", 400.0), row("naive", 300.0, block="32x32"), row(), row(op="gray")]
        write(self.folder / "a/blur.csv", [*rows, row(radius=2)])
        out = self.tool("compare", "a", "--versus", "naive,tuned", "--format=csv").stdout
        found = [(r["op"], r["speed_up"], r["verdict"]) for r in csv.DictReader(io.StringIO(out))]
        self.assertEqual(found, [("blur", "3", "faster"), ("blur", "", "unmatched")])
        self.tool("compare", "a", "--versus=naive,tuned", "--fail-slower=5", "--plots=plots")
        self.tool("compare", "a", "--versus=tuned,naive", "--fail-slower=5", status=1)

    def test_across_runs_a_wrong_block_is_not_hidden_by_a_right_one(self):
        after = [row("mine", 50.0, block="16x16"), row("mine", block="32x32", **WRONG)]
        done = self.compare([row()], after, "--versus=tuned,mine", "--strict", status=1)
        self.assertIn("mine in b fails against tuned in a", done.stderr)

    def test_bad_usage(self):
        rows = [row(), row("cub", op="cdf")]
        for names, cause in (("tuned", "two variants"), ("tuned,x", "'x'"), ("cub,tuned", "both")):
            self.assertIn(cause, self.compare(rows, rows, "--versus", names, status=2).stderr)


class Joining(CompareTest):
    def test_every_column_of_the_case_keeps_rows_apart(self):
        changes = {"op": "gauss", "variant": "npp", "block": "8x8", "radius": 2, "width": 9}
        changes.update(height=9, channels=3, input="flat", mask="edge.txt", cache="warm")
        others = [{**row(), name: value} for name, value in changes.items()]
        lines = self.lines([row()], [row(device="Other Card"), *self.on_other_card(others)])
        verdicts = Counter(line["verdict"] for line in lines)
        self.assertEqual(verdicts, {"same": 1, "unmatched": len(changes)})

    def on_other_card(self, rows):
        return [{**each, "device": "Other Card"} for each in rows]

    def test_cases_without_two_times_are_listed_with_the_cause(self):
        skipped = {"status": "skipped", "reason": "needs clusters"}
        before = [row(), row(radius=2), row(radius=4, **WRONG), row(radius=8), row(radius=16)]
        after = [row(), row(radius=3), row(radius=4), row(radius=8, **skipped)]
        out = self.compare(before, [*after, row(radius=16, **WRONG)], "--all").stdout
        for line in (
            r"r=2 .* unmatched +100.0 us +absent",
            r"r=3 .* unmatched +absent +100.0 us",
            r"r=4 .* mended +wrong +100.0 us +3 pixels differ",
            r"r=8 .* untimed +100.0 us +skipped +needs clusters",
            r"r=16 .* broken +100.0 us +wrong +3 pixels differ",
            r"1 case compared.* 1 broken, 1 mended, 1 untimed, 1 only in a, 1 only in b\.",
        ):
            self.assertRegex(out, line)

    def test_means_are_geometric_and_stand_beside_the_floors(self):
        before = [row(us=100.0), row(us=800.0, radius=2), row("naive"), row("cpu")]
        after = [row(us=50.0, floor_us=10.0), row(us=100.0, radius=2, floor_us=2.5), *before[2:]]
        found = [
            [line[name] for name in ("variant", "speed_up", "floor_ratio", "faster", "same")]
            for line in self.lines(before, after, "--summary")
        ]
        expected = ["cpu,1,,0,1", "naive,1,1,0,1", "tuned,4,4,2,0"]
        self.assertEqual([",".join(line) for line in found], expected)

    def test_each_later_run_meets_the_first(self):
        write(self.folder / "c.csv", [row(us=200.0)])
        lines = self.lines([row()], [row(us=50.0)], "c.csv", "--fail-slower=5", status=1)
        found = [(line["run_a"], line["run_b"], line["speed_up"]) for line in lines]
        self.assertEqual(found, [("a", "b", "2"), ("a", "c", "0.5")])

    def test_an_absolute_path_is_no_label(self):
        runs = [write(self.folder / name / "h100/blur.csv", [row()]).parent for name in "ab"]
        self.assertIn(
            "h100 (2) against h100 (1)", self.tool("compare", *map(str, runs), "--all").stdout
        )

    def test_runs_of_one_name_stay_apart(self):
        for parent in ("old", "new"):
            write(self.folder / parent / "h100/blur.csv", [row()])
        self.assertIn(
            "new/h100 against old/h100",
            self.tool("compare", "old/h100", "new/h100", "--all").stdout,
        )
        self.assertIn(
            "h100 (2) against h100 (1)",
            self.tool("compare", "old/h100", "old/h100", "--all").stdout,
        )

    def test_filters(self):
        rows = [row(), row("naive"), row(size="4k"), row(op="gauss")]
        for flags, count in (
            (["--op", "blur"], 3),
            (["--variant=Tuned", "--size", "4K"], 1),
            (["--size", "7680X4320, 4k"], 4),
        ):
            self.assertEqual(len(self.lines(rows, rows, *flags)), count, flags)
        self.assertIn("naive, tuned", self.compare(rows, rows, "--variant=tund", status=2).stderr)


class Gate(CompareTest):
    def test_the_limit(self):
        for us, limit, status in (
            (105.0, "5", 1),
            (104.9999, "5%", 1),
            (104.0, "5", 0),
            (103.0, "0", 1),
            (101.0, "0", 0),
            (50.0, "0", 0),
        ):
            self.compare([row()], [row(us=us)], "--fail-slower", limit, status=status)
        self.compare([row()], [row(us=500.0)], status=0)

    def test_one_case_among_many_fails_and_is_named(self):
        before = [row(radius=radius) for radius in range(1, 50)]
        after = [{**before[0], "median_us": 105.0}, *(dict(r, median_us=50.0) for r in before[1:])]
        done = self.compare(before, after, "--fail-slower=3", "--summary", status=1)
        self.assertIn("blur tuned r=1 8k 1ch noise cold: 5.0% slower", done.stderr)

    def test_a_slower_case_says_if_its_algorithm_changed(self):
        for was, now, said in (
            ("tiles", "tiles", False),
            ("tiles", "strips", True),
            ("", "strips", False),
        ):
            after = [row(us=110.0, way=now)]
            done = self.compare([row(way=was)], after, "--fail-slower=5", status=1)
            self.assertEqual("by another algorithm" in done.stderr, said)

    def test_only_a_case_that_was_right_can_break(self):
        for was, now, status in (
            ("ok", "wrong", 1),
            ("ok", "error", 1),
            ("ok", "skipped", 0),
            ("wrong", "wrong", 0),
            ("wrong", "ok", 0),
        ):
            before, after = ([row(radius=2), row(status=each)] for each in (was, now))
            self.compare(before, after, "--fail-slower=50", status=status)
        self.compare([row()], [row(**WRONG)], "--fail-slower=50", status=1)

    def test_strict_wants_every_time_again_and_no_wrong_row(self):
        kept = row("naive")
        for after, cause in (
            ([kept], "was 100.0 us, now absent"),
            ([kept, row(status="skipped", reason="too large")], "now skipped: too large"),
            ([kept, row(us=None)], "now no time"),
            ([kept, row(), row("mine", **WRONG)], "was absent, now wrong: 3 pixels"),
        ):
            self.compare([kept, row()], after, "--fail-slower=5")
            self.assertIn(cause, self.compare([kept, row()], after, "--strict", status=1).stderr)
        self.compare([row()], [row(status="skipped")], "--strict", status=1)
        before = [kept, row(**WRONG), row(radius=2, status="skipped")]
        self.compare(before, [row("naive", 500.0), row(), row(radius=3)], "--strict")

    def test_a_comparison_of_nothing_does_not_pass(self):
        done = self.compare([row()], [row(input="cat.png")], "--fail-slower=5", status=2)
        self.assertRegex(done.stderr, "no case is timed in both.*noise.*cat.png")

    def test_bad_usage(self):
        for limit in ("-1", "nan", "inf", "five", ""):
            done = self.compare([row()], [row()], f"--fail-slower={limit}", status=2)
            self.assertIn("not a percentage", done.stderr)
        self.tool("compare", "a", status=2)
        self.assertIn("absent", self.tool("compare", "a", "absent", status=2).stderr)
        self.assertEqual(self.tool("compare", "a", "b", "--plots=a/blur.csv", status=2).stdout, "")


class Formats(CompareTest):
    def test_approximate_variants_are_marked_everywhere(self):
        rows = [row("downsample", psnr_db=35.0), row()]
        for name in ("table", "markdown"):
            lines = self.compare(rows, rows, "--all", "--format", name).stdout.splitlines()
            marked = [line for line in lines if "approximate" in line]
            self.assertEqual(marked, [line for line in lines if "downsample" in line])
            self.assertEqual(len(marked), 2)
        for flags in ((), ("--summary",)):
            found = {
                line["variant"]: line["approximate"] for line in self.lines(rows, rows, *flags)
            }
            self.assertEqual(found, {"downsample": "1", "tuned": "0"})

    def test_a_declared_difference_stands_under_every_table(self):
        rows = [row("mine", differs="another border")]
        self.assertEqual(
            self.compare(rows, rows, "--all").stdout.count("mine differs: another border"), 2
        )

    def test_a_throttled_row_says_so(self):
        out = self.compare([row(throttle="none")], [row(throttle="sw_power_cap")], "--all").stdout
        self.assertEqual(re.findall(r"throttled in \w+", out), ["throttled in b"])

    def test_another_card_at_another_commit_says_so(self):
        card, commit = {"device": "NVIDIA T4"}, {"commit": "1234567"}
        for columns, both in ((card, False), (commit, False), ({**card, **commit}, True)):
            done = self.compare([row()], [row(**columns)], "--summary")
            self.assertEqual("may come from either" in done.stdout, both)

    def test_names_stay_text(self):
        rows = [row(input="'=1+1|<b>,\x1b[2J.png")]
        self.assertEqual(self.lines(rows, rows)[0]["input"], rows[0]["input"])
        self.assertIn(r"=1+1\|\<b\>", self.compare(rows, rows, "--format=markdown").stdout)
        self.assertNotIn("\x1b", self.compare(rows, rows, "--all").stdout)

    def test_a_run_saved_by_a_spreadsheet_compares_as_the_original(self):
        before, after = (list(again(sweep(ops=("gauss",)), seed)) for seed in (1, 2))
        clean = self.compare(before, after, "--all").stdout
        path = self.folder / "b/blur.csv"
        header, *lines = csv.reader(io.StringIO(path.read_text()))
        rng = random.Random(3)
        order = rng.sample(range(len(header)), len(header))
        rng.shuffle(lines)
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file, delimiter=";").writerows(
                [re.sub(r"^(\d+)\.(\d+)", r"\1,\2", line[i]) for i in order]
                for line in (header, *lines)
            )
        self.assertEqual(self.tool("compare", "a", "b", "--all").stdout, clean)


class Charts(CompareTest):
    def texts(self, name):
        svg = ElementTree.parse(self.folder / f"plots/{name}.svg")
        return [text.strip() for text in svg.getroot().itertext() if text.strip()]

    def test_without_gnuplot_one_line_says_so(self):
        done = self.compare([row()], [row()], "--plots=plots", PATH="")
        self.assertRegex(done.stderr, r"\A.*gnuplot is not installed.*\n.*index.html\n\Z")
        self.assertIn("1 case compared", (self.folder / "plots/comparison.md").read_text())

    @unittest.skipUnless(shutil.which("gnuplot"), "needs gnuplot")
    def test_two_cards(self):
        newer = [{**each, "device": "Newer Card"} for each in sweep(memory=1.4)]
        self.compare(sweep(), newer, "--plots=plots")
        for name in ("comparison", "bandwidth"):
            self.assertEqual((self.folder / f"plots/{name}.png").read_bytes()[1:4], b"PNG")
        texts = self.texts("comparison")
        for text in ("b is Newer Card; a is Test Card.", "tuned", "best peer", "textbook"):
            self.assertIn(text, texts)

    @unittest.skipUnless(shutil.which("gnuplot"), "needs gnuplot")
    def test_runs_with_no_scoreboard_get_the_summary_and_a_page(self):
        done = self.compare([row("cpu", 100.0)], [row("cpu", 50.0)], "--plots=plots")
        self.assertRegex(done.stdout, r"blur +cpu +2.00x")
        self.assertIn("1 case compared", (self.folder / "plots/index.html").read_text("utf-8"))
