"""The report: its findings, and the page."""

import base64
import shutil
import unittest
from urllib.parse import unquote_to_bytes

from result_fixtures import ROOT, Parsed, ToolTest, row, streams, write

# isort: split
from pixbench import results
from pixbench.drawing import gnuplot
from pixbench.plotting.operation import operations
from pixbench.report import findings


class Findings(ToolTest):
    def finding(self, question, rows):
        (found,) = question(operations(results.read_run(write(self.folder / "run.csv", rows))))
        return found

    def test_shared_memory_against_the_claim(self):
        rows = [row("naive", 100.0, radius=radius) for radius in (1, 2, 4)]
        rows += [row("shared", us, radius=r) for r, us in ((1, 125.0), (2, 80.0), (4, 70.0))]
        found = self.finding(
            findings.shared_memory, [*rows, row("shared", 50.0, radius=4, block="32x32")]
        )
        self.assertEqual(found.table.rows, [["blur, 8k", "-25%", "+20%", "+50%"]])
        self.assertIn("faster in 2 of 3 cases and slower in 1.", found.text)
        self.assertRegex(
            found.text, r"best it saves 50% \(blur, r=4.*worst it adds 25% \(blur, r=1"
        )
        self.assertIn("more than that in 1 of these", found.text)

    def test_no_saving_is_rounded_up_to_all_of_the_time(self):
        found = self.finding(findings.shared_memory, [row("naive", 9000.0), row("shared", 30.0)])
        self.assertEqual(found.table.rows[0][1], "+99.6%")

    def test_constant_memory_is_measured_from_shared(self):
        rows = [row("naive", 400.0), row("shared"), row("constant", 75.0), row("restrict", 90.0)]
        found = self.finding(findings.constant_memory, rows)
        self.assertEqual([line[1] for line in found.table.rows], ["+25%", "+10%"])

    def test_a_lead_names_the_peers_that_ran_in_its_cases(self):
        rows = [row("tuned", radius=radius) for radius in (1, 2, 4, 8)]
        rows += [row("npp", us, radius=r) for r, us in ((1, 50.0), (2, 900.0), (4, 3100.0))]
        rows += [row("torch", 670.0, radius=4, role="peer"), row("cub", 1.0, psnr_db=30.0)]
        rows += [row("cudnn", status="skipped"), row("npp", 9000.0, radius=8, ci_pct=451)]
        found = self.finding(findings.peers, rows)
        self.assertEqual(
            [line[:6] for line in found.table.rows],
            [
                ["blur", "npp", "3", "0.50×", "2.1×", "9.0×"],
                ["blur", "npp, torch", "1", "6.7×", "6.7×", "6.7×"],
            ],
        )
        self.assertNotRegex(found.text, r"\d")

    def test_only_close_and_steady_times_are_level(self):
        for us, columns, verdict in (
            (8.4, {}, "faster"),
            (7.5, {}, "level"),
            (8.4, {"tick_us": 1.024}, "too noisy to rank"),
            (8.4, {"contended": 1}, "too noisy to rank"),
            (7.5, {"ci_pct": 451}, "too noisy to rank"),
            (697.0, {"p25_us": 7.0}, "too noisy to rank"),
        ):
            rows = [row("shared", 7.4), row("naive", us, **columns)]
            text = self.finding(findings.shared_memory, rows).text
            self.assertIn(f"shared is {verdict} in 1 of 1", text)
            self.assertEqual("It saves" in text, verdict == "faster", text)

    def test_a_noisy_time_gets_no_place_and_no_ratio(self):
        noisy = {"us": 697.0, "ci_pct": 451}
        found = self.finding(findings.users, [row("mine", **noisy), row("tuned", 7.4)])
        self.assertEqual(found.table.rows[0][3:5], ["too noisy to rank"] * 2)
        found = self.finding(findings.shared_memory, [row("naive", **noisy), row("shared", 7.4)])
        self.assertEqual(found.table.rows[0][1], "too noisy to rank")
        self.assertNotIn("%", found.text)
        found = self.finding(findings.peers, [row("npp", **noisy), row("tuned", 7.4)])
        self.assertEqual(found.table.rows[0][3:], ["-", "-", "-", "too noisy to rank"])

    def test_a_declared_difference_stands_under_the_table(self):
        found = self.finding(findings.users, [row(), row("mine", differs="another border")])
        self.assertIn("blur mine differs: another border.", found.table.notes)

    def test_the_classic_blocks(self):
        rows = [row("shared", 125.0, block="32x32"), row("shared"), row("shared", block="64x4")]
        found = self.finding(findings.blocks, rows)
        self.assertEqual(found.title, "16x16 against 32x32")
        self.assertEqual(found.table.rows, [["blur shared", "+20%"]])

    def test_a_users_kernel_is_ranked_among_the_exact(self):
        rows = [row("naive", 400.0), row("mine"), row("tuned", 25.0), row("rough", 9.0, psnr_db=30)]
        found = self.finding(findings.users, [*rows, row("mine", radius=2, status="wrong")])
        self.assertEqual(found.table.rows[0][2:], ["100 µs", "2 of 3", "4.0×", "0.25×", "20%"])
        self.assertIn("right in 1 case, and wrong or failed in 1", found.text)


class Page(ToolTest):
    def page(self, rows, label="run"):
        write(self.folder / label / "rows.csv", rows)
        self.done = self.tool("plot", label, "out")
        return Parsed(self.folder / "out" / "index.html")

    def test_it_answers_first_and_folds_each_operation_away(self):
        rows = [row("naive", 400.0, limit="sm"), row("npp", 50.0), row(us=25.0, limit="memory")]
        rows += [row("naive", 800.0, radius=4, limit="l2"), row(us=40.0, radius=4, limit="sm")]
        page = self.page([*rows, row(us=900.0, radius=32, ci_pct=451), row(op="gray")])
        first = page.text.partition("Overview")[0]
        for text in (
            "2 headline cases, the tuned kernels reach a median of 65% of the floor (50% to 80%)",
            "16× to 20× as fast as the textbook kernel (2 cases) and 2.0× as fast as the best peer",
            "the tuned kernels, by a run on half of the SMs: memory in 1 and the SMs in 1.",
            "the textbook kernels, by a run on half of the SMs: the SMs in 1 and L2 in 1.",
        ):
            self.assertIn(text, first)
        at = page.tags.index(("div", {"id": "op-blur"}))
        self.assertEqual(page.tags[at - 3], ("details", {"class": "part"}))
        self.assertIn(["naive 16x16", "800", "2.5%", "l2"], page.lines)

    def test_no_limit_is_guessed_from_the_floor(self):
        self.assertNotIn("limit", self.page([row(us=20.1), row("naive", 900.0)]).text)

    def test_part_of_a_card_says_so(self):
        text = self.page([row(sms=64, card_sms=132)]).text
        self.assertIn("pixbench on Test Card (64 of 132 SMs)", text)
        self.assertNotRegex(text, r"Test Card(?! \(64)")

    def test_a_users_operation_has_a_place(self):
        own = {"op": "sobel", "radius": 0, "params": "gain", "format": 3}
        page = self.page([row("mine", 40.0 * gain, gain=gain, **own) for gain in (1, 2)])
        self.assertIn("op-sobel", page.values("id"))
        self.assertIn(
            ["sobel mine", "8k, 1 channel, gain=1", "40.0 µs", "1 of 1", "50%"], page.lines
        )

    def test_a_diagnosis_is_shown_as_text_with_its_image(self):
        (self.folder / "run").mkdir()
        text = "Diagnosis of blur mine:\n  cause: <script>\n  image: elsewhere.png\n"
        (self.folder / "run/diagnosis-blur-mine.txt").write_text(text)
        (self.folder / "run/difference-blur-mine.png").write_bytes(b"\x89PNG\r\n\x1a\n")
        page = self.page([row("mine", None, status="wrong")])
        self.assertIn("cause: <script>", page.text)
        self.assertIn("Its output, the expected one", page.text)
        self.assertNotIn("elsewhere.png", page.text)

    @unittest.skipUnless(gnuplot.installed(), "needs gnuplot")
    def test_it_holds_its_charts_and_images(self):
        images = self.folder / "run" / "pictures"
        images.mkdir(parents=True)
        for name in ("a", "before"):
            (images / f"{name}.png").write_bytes(b"\x89PNG\r\n\x1a\n" + name.encode())
        (images / "empty.png").touch()
        page = self.page([row(input='"#&amp;%41')])
        chart, before, after = (source.partition(",")[2] for source in page.values("src"))
        self.assertEqual(
            unquote_to_bytes(chart), (self.folder / "out/blur-ladder.svg").read_bytes()
        )
        self.assertEqual(
            [base64.b64decode(each)[8:] for each in (before, after)], [b"before", b"a"]
        )
        self.assertEqual(page.values("href"), ["#" + anchor for anchor in page.values("id")])
        self.assertIn("empty.png: not a PNG file", self.done.stderr)

    def test_a_long_reason_may_wrap_although_it_starts_with_a_number(self):
        page = self.page([row(status="wrong", reason="528 of 17689 values are wrong")])
        self.assertIn(("td", {"class": "prose"}), page.tags)

    def test_frames_and_energy(self):
        page = self.page([row(joules=0.05, watts=500.0), row("naive", joules=0.2), *streams()])
        self.assertIn("this card holds 33 streams of 4k at 60 frames a second", page.text)
        self.assertIn(["4k, graph", "2,000", "96%", "upload", "1,000", "1,250"], page.lines)
        self.assertIn(["4k, resident", "24.0", "600"], page.lines)
        self.assertIn(["blur r=1, 1 channel, 8k", "200", "50.0", "500"], page.lines)
        self.assertNotIn("Whole frames: it has no rows", page.text)
        self.assertIn("Whole frames: it has no rows", self.page([row()]).text)

    def test_a_reading_of_under_two_seconds_is_not_shown(self):
        page = self.page([row(joules=0.2, watts=868.0, command="pixbench-blur --lenient")])
        self.assertNotIn("868", page.text)
        self.assertIn("--energy reads it", page.text)

    def test_a_noisy_row_is_listed_and_gives_the_charts_no_lead(self):
        page = self.page([row(us=7.4), row("npp", 697.0, ci_pct=451), row("naive", 74.0)])
        self.assertRegex(page.text, r"(?s)Noisy.*blur npp")
        if gnuplot.installed():
            chart = (self.folder / "out/overview.svg").read_text("utf-8")
            self.assertEqual(("× naive" in chart, "× npp" in chart), (True, False))

    def test_an_interrupted_run_is_marked_partial(self):
        for partial in (False, True):
            self.page([row()])
            self.assertEqual("is partial" in (self.folder / "out/index.html").read_text(), partial)
            self.assertEqual("is a partial run" in self.done.stderr, partial)
            (self.folder / "run/unfinished.txt").touch()

    def test_a_folder_that_takes_no_files_is_named(self):
        write(self.folder / "run.csv", [row()])
        self.assertIn(
            "cannot write to /proc:", self.tool("plot", "run.csv", "/proc", status=1).stderr
        )

    def test_users_text_stays_text(self):
        text = '"><script>`x` & <i a="'
        columns = dict.fromkeys(("op", "input", "device", "commit", "differs", "throttle"), text)
        rows = [row(name, **columns) for name in ("naive", "shared", "npp", "tuned")]
        rows += [
            row(text, role="user", **columns),
            row(radius=2, status="wrong", reason=text, **columns),
        ]
        page = self.page(rows, label=text)
        self.assertFalse({"script", "i"} & {tag for tag, _ in page.tags})
        self.assertIn(f"pixbench on {text}", page.text)

    def test_contended_rows_are_announced_and_listed(self):
        page = self.page([row(contended=0), row("naive", contended=1)])
        self.assertIn("Another process was on the card during 1 case", page.text)
        self.assertRegex(page.text, r"(?s)Contended.*blur naive")

    def test_an_input_that_cannot_tell_is_listed(self):
        self.assertNotIn("could pass too", self.page([row("mine")]).text)
        page = self.page([row("mine", reason="the right result is flat")])
        self.assertRegex(page.text, "(?s)could pass too.*the right result is flat")

    def test_a_run_without_a_time_says_what_went_wrong(self):
        rows = [row("mine", radius=r, status="wrong", reason=f"pixel {r} is off") for r in (1, 2)]
        page = self.page([*rows, row("cluster", status="skipped", reason="needs sm_90")])
        for text in ("nothing to chart", "2 cases gave a wrong", "pixel 1 is off", "needs sm_90"):
            self.assertIn(text, page.text)


class Counters(ToolTest):
    def page(self, **profiled):
        write(self.folder / "run/blur.csv", [row("shared", 150.0, radius=4)])
        cases = [row(name, None, radius=4, **profiled) for name in ("shared", "separable")]
        write(self.folder / "run/blur/cases.csv", cases)
        shutil.copy(ROOT / "tests/recorded/ncu-export.csv", self.folder / "run/blur/raw.csv")
        self.done = self.tool("plot", "run", "out", PATH="")
        return Parsed(self.folder / "out/index.html")

    def test_those_of_another_commit_say_so(self):
        self.assertNotIn("Some counters", self.page().text)
        self.assertIn("Some counters are of commit 7654321", self.page(commit="7654321").text)

    def test_those_of_another_card_are_left_out(self):
        self.assertNotIn("counters", self.page(device="Other Card").values("id"))
        self.assertIn("it is of Other Card", self.done.stderr)

    def test_a_damaged_profile_does_not_cost_the_report(self):
        self.page()
        shutil.copytree(self.folder / "run/blur", self.folder / "run/blur-2")
        (self.folder / "run/blur-2/raw.csv").write_text("")
        self.assertIn("left out the profile", self.tool("plot", "run", "out", PATH="").stderr)
        self.assertIn("counters", Parsed(self.folder / "out/index.html").values("id"))
