"""scripts/tables, and that the manual's tables, links and charts are in order."""

import os
import re
import shutil
import subprocess
import unittest

from result_fixtures import ROOT, ToolTest, probes, row, span, streams, sweep, write

MARKED = "# Title\n\n<!-- table: headline -->\nstale\n<!-- end table -->\nThe rest.\n"


def pages():
    return [ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/**/*.md")]


def prose(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text("utf-8"))


def anchors(page):
    titles = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


class TablesTest(ToolTest):
    def publish(self, h100, h200=None):
        write(self.folder / "results/h100/all.csv", h100)
        write(self.folder / "results/h200/all.csv", h200 or h100)

    def tables(self, *args, **expected):
        return self.tool("tables", "--results=results", *args, **expected)

    def grid(self, request):
        lines = self.tables("--print", request).stdout.splitlines()
        return [line[2:-2] for line in lines if line.startswith("| ") and "---" not in line]


class Contents(TablesTest):
    def test_range(self):
        self.publish([*span(step=2)], [row()])
        line = "blur, 1 channel | 8k | 454 at r=127 | 2.0× to r=33 | 2.5× at r=1 (npp)"
        self.assertEqual(self.grid("range")[1:], [line])

    def test_frames_and_energy(self):
        self.publish([*streams(), row(joules=0.05, watts=500.0)], [*streams(link=0.5)])
        cards = "2,000 | 96% | upload | 1,000 | 1,250", "1,000 | 96% | upload | 2,000 | 2,500"
        lines = self.grid("frames")
        self.assertIn(" | ".join(["4k, graph", *cards]), lines)
        self.assertEqual({line.partition(",")[0] for line in lines[1:]}, {"4k"})
        lines = self.grid("energy")
        self.assertIn("4k, graph | 75.0 | 150 | 150 | 150", lines)
        self.assertIn("blur r=1, 1 channel, 8k | - | 50.0 | 500 | - | - | -", lines)

    def test_runs_without_the_rows_say_so(self):
        self.publish([row()])
        for kind in ("frames", "energy", "range"):
            self.assertIn("no such rows", self.tables("--print", kind).stdout)

    def test_headline(self):
        self.publish(
            [
                row("naive", 300.0),
                row("naive", 260.0, block="32x32"),
                row("npp", 60.0),
                row("cudnn", 50.0),
                row("cub", 1.0, psnr_db=30.0),
                row("tuned", 25.0),
                row("tuned", 1.0, cache="warm"),
                row("tuned", 1.0, "4k"),
                row("tuned", radius=4, status="wrong"),
                *(row(size=size, op="radial", radius=8) for size in ("720p", "4k")),
                row("staged", 900.0, op="histeq", radius=0, channels=3),
            ]
        )
        self.assertEqual(
            self.grid("headline")[1:],
            [
                "blur r=1, 1 channel | 260 | 50.0 (cudnn) | 25.0 | 2.00× | 80% | npp",
                "blur r=4, 1 channel | - | - | - | - | - | -",
                "radial r=8, 1 channel, 4k | - | - | 100 | - | 20% | -",
                "histeq, 3 channels | 900 (staged) | - | - | - | - | -",
            ],
        )

    def test_a_noisy_peer_gives_no_lead(self):
        self.publish([row(us=7.4), row("npp", 697.0, ci_pct=451)])
        self.assertIn("| too noisy to rank |", self.grid("headline")[1])

    def test_library_sets_each_choice_against_as_many_plain_pixels(self):
        def timed(us, size=(7679, 4319), **choices):
            return row("tuned", us, size, format=2, sweep="library", **choices)

        self.publish([row("tuned", 1.0, (7679, 4319))])
        rows = [timed(40.0), timed(44.0, layout="packed"), timed(50.0, layout="crop")]
        rows += [timed(42.0, border="zero"), timed(48.0, border="reflect")]
        rows += [timed(20.0, (5120, 3840)), timed(23.0, (640, 480), batch=64)]
        write(self.folder / "results/h100/library/tuned.csv", rows)
        self.assertEqual(
            self.grid("library")[1:],
            ["blur r=1, 1 channel | 40.0 | 1.10 | 1.25 | 1.20 | 1.15"],
        )

    def test_ladder_by_radius(self):
        rows = [row("tuned", 20.0 + radius, radius=radius) for radius in (1, 2, 3)]
        rows += [row("naive", 300.0), row("naive", 400.0, block="32x32")]
        rows += [row("naive", 700.0, radius=2), row("naive", 600.0, radius=2, block="32x32")]
        rows += [row("cluster", status="skipped"), row("downsample", 9.0, psnr_db=31.2)]
        self.publish([*rows, row("naive", 5.0, "4k"), row("naive", 7.0, channels=3)])
        self.assertEqual(
            self.grid("ladder blur"),
            [
                "blur | r=1 | r=2",
                "naive | 300 | 600 (32x32)",
                "cluster | skipped | -",
                "downsample (approx.) | 9.00 (31 dB) | -",
                "tuned | 21.0 | 22.0",
                "floor | 20.0 | 20.0",
            ],
        )

    def test_ladder_in_other_channels(self):
        self.publish([row("naive"), row("naive", 7.0, channels=3)])
        self.assertEqual(self.grid("ladder blur channels=3")[1], "naive | 7.00")

    def test_ladder_takes_the_size_at_which_the_rungs_ran(self):
        self.publish([row("naive", 50.0, "1080p"), row(us=9.0, size="1080p"), row()])
        self.assertEqual(self.grid("ladder blur")[1:3], ["naive | 50.0", "tuned | 9.00"])

    def test_ladder_by_input(self):
        times = {"noise": 70.0, "flat": 90.0}
        self.publish([row("shared", times[n], op="histogram", radius=0, input=n) for n in times])
        expected = ["histogram | flat | noise", "shared | 90.0 | 70.0"]
        self.assertEqual(self.grid("ladder histogram")[:2], expected)

    def test_floor_share(self):
        gray = {"op": "gray", "radius": 0, "channels": 3}
        rows = [row(us=25.0), row(us=50.0, radius=32), row(radius=127, status="wrong")]
        rows += [row(us=40.0, size=(7679, 4319)), row(us=20.0, **gray)]
        self.publish([*rows, row(us=80.0, input="flat", **gray)], [row(us=22.3)])
        self.assertEqual(
            self.grid("floor-share"),
            [
                "case | r=1 | r=32 | r=127",
                "blur, 1 channel | 80% | 40% | wrong",
                "case | share",
                "gray, 3 channels | 100%",
            ],
        )
        self.assertIn("Measured on Test Card.", self.tables("--print=floor-share").stdout)

    def test_floor_share_of_an_operation_that_stops_at_4k(self):
        self.publish([row(size=size, op="radial") for size in ("720p", "4k")])
        self.assertEqual(self.grid("floor-share")[1], "radial, 1 channel, 4k | 20%")

    def test_floor_share_of_other_types_stands_beside_the_best_peer(self):
        floats = {"type": "f32", "format": 3}
        rows = [row(us=40.0, **floats), row("npp", 90.0, **floats), row(us=50.0, type="u16")]
        self.publish([row(us=25.0), *rows])
        self.assertEqual(
            self.grid("floor-share")[1:],
            [
                "blur, 1 channel | 80%",
                "case | tuned, µs | share | best peer, µs",
                "blur, r=1, 8k, 1 channel, type=f32 | 40.0 | 50% | 90.0 (npp)",
                "blur, r=1, 8k, 1 channel, type=u16 | 50.0 | 40% | -",
            ],
        )

    def test_ceilings(self):
        def copy(variant, us, count):
            return row(variant, us, (count, 1), op="copy", role="probe", bytes=count)

        in_cache = copy("wide", 0.1, 10**6)
        self.publish(
            [copy("wide", 100.0, 300_000_000), copy("narrow", 150.0, 300_000_000), in_cache],
            [copy("wide", 75.0, 300_000_000), row("chains", op="fma", role="probe", flops=6e9)],
        )
        self.assertEqual(
            self.grid("ceilings")[1:],
            ["DRAM copy, GB/s | 3,000 | 4,000", "FP32 multiply-add, TFLOP/s | - | 60.0"],
        )

    def test_each_level_has_its_ceiling(self):
        self.publish(list(probes()))
        lines = {line.rpartition(" | ")[0] for line in self.grid("ceilings")}
        levels = {"L1 latency, ns | 20.0", "L2 latency, ns | 140", "DRAM latency, ns | 330"}
        self.assertLessEqual({*levels, "L2 read, GB/s | 6,000"}, lines)
        self.assertIn("global atomics, billion/s | 4.00", lines)

    def test_a_whole_sweep_fills_the_headline(self):
        self.publish(sweep())
        self.assertEqual(len(self.grid("headline")), 11)

    def test_bad_requests(self):
        self.publish([row()])
        for request, cause in {"headlines": "no table", "ladder blurr": "'blurr'"}.items():
            self.assertIn(cause, self.tables("--print", request, status=2).stderr)


class Latest(TablesTest):
    def setUp(self):
        super().setUp()
        old = [row(us=30.0), row("npp", 930.0), *span()]
        new = {"started": "2027-01-02T00:00:00Z", "commit": "new"}
        self.publish(
            [{**each, "started": "2027-01-01T00:00:00Z"} for each in old],
            [row(us=30.0, **new), row("npp", 201.0, **new), *span(**new)],
        )
        self.page = self.folder / "page.md"
        self.page.write_text(f"{MARKED}![](../plots/h100/overview.png) [](plots/h100/index.html)")

    def test_it_gives_the_headline_and_the_charts(self):
        self.tables("page.md")
        text = self.page.read_text("utf-8")
        self.assertIn("201 (npp) | 30.0 | 6.70×", text)
        self.assertIn("(../plots/h200/overview.png) [](plots/h100/index.html)", text)

    def test_it_gives_the_leads(self):
        leads = [line.rpartition(" | ")[2] for line in self.grid("range")[1:]]
        self.assertEqual(leads, ["2.5× at r=1 (npp)"])

    @unittest.skipUnless(shutil.which("gnuplot"), "needs gnuplot")
    def test_a_run_of_an_earlier_commit_shows_no_peer_in_its_report_or_the_comparison(self):
        self.tables("page.md", "--draw")
        for folder in ("plots/h100", "plots/h200", "docs/cards"):
            text = (self.folder / folder / "index.html").read_text("utf-8")
            self.assertEqual("npp" in text, folder == "plots/h200", folder)


@unittest.skipUnless(shutil.which("git"), "needs git")
class Contributing(TablesTest):
    def setUp(self):
        super().setUp()
        self.rows = [row("naive", 400.0), row(us=25.0), *probes()]
        self.publish(self.rows)
        (self.folder / "results/published.txt").write_text("h100\nh200\n")
        (self.folder / ".gitignore").write_text("/results/*\n")
        (self.folder / "page.md").write_text(MARKED.replace("headline", "scoreboard"))
        self.git("init", "--quiet")

    def git(self, *words):
        plain = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        return subprocess.check_output(["git", *words], cwd=self.folder, env=plain, text=True)

    def contribute(self, rows, label="a100", **expected):
        write(self.folder / "results" / label / "all.csv", rows)
        return self.tables("page.md", "--contribute", label, **expected)

    def test_it_stages_the_rows_the_list_and_the_tables(self):
        write(self.folder / "results/a100/pictures/mine.png", [row()])
        for _ in range(2):
            self.contribute(
                [{**each, "started": "2030", "commit": "1234567"} for each in self.rows]
            )
        staged = ["page.md", "results/a100/all.csv", "results/published.txt"]
        self.assertEqual(self.git("ls-files").split(), staged)
        self.assertEqual(self.git("show", ":results/published.txt"), "h100\nh200\na100\n")
        self.assertIn("3. a100", self.git("show", ":page.md"))
        self.assertNotIn("a100", self.tables("--print=floor-share").stdout)

    def test_a_run_that_is_not_fit_is_refused_with_the_cause(self):
        for rows, cause in (
            ([*self.rows, row(radius=2, status="wrong")], "1 case gave a wrong result"),
            ([*self.rows, row(radius=2, contended=1)], "another process"),
            ([*self.rows, row("mine")], "a kernel of your own"),
            ([{**each, "commit": "abc1234-dirty"} for each in self.rows], "abc1234-dirty"),
            (self.rows[:2], "lacks the ceiling of copy, fma and launch"),
            ([row("naive", size="4k"), *self.rows[1:]], "tuned for blur r=1"),
        ):
            self.assertIn(cause, self.contribute(rows, status=1).stderr)
        (self.folder / "results/a100/unfinished.txt").touch()
        self.assertIn("it is partial", self.contribute(self.rows, status=1).stderr)
        self.assertIn("no label", self.contribute(self.rows, "My card", status=2).stderr)
        self.assertEqual(self.git("ls-files"), "")

    @unittest.skipUnless(shutil.which("gnuplot"), "needs gnuplot")
    def test_part_of_a_card_is_drawn_beside_the_others_and_leads_no_page(self):
        part = {"sms": 64, "card_sms": 132, "started": "2030"}
        self.contribute([{**each, **part} for each in self.rows], "h100-64sms")
        self.tables("page.md", "--draw")
        self.assertIn("64 of 132", (self.folder / "docs/cards/index.html").read_text("utf-8"))
        self.assertNotIn("64 of 132", self.tables("--print=headline").stdout)


class Pages(TablesTest):
    def setUp(self):
        super().setUp()
        self.publish([row(us=25.0)])
        self.page = self.folder / "page.md"

    def test_check_finds_a_stale_table_and_an_update_fixes_it(self):
        self.page.write_text(MARKED)
        self.assertIn("page.md", self.tables("page.md", "--check", status=1).stderr)
        self.assertEqual(self.page.read_text(), MARKED)
        self.tables("page.md")
        table = self.tables("--print", "headline").stdout
        self.assertEqual(self.page.read_text("utf-8"), MARKED.replace("stale\n", f"\n{table}\n"))
        self.tables("page.md", "--check")
        self.publish([row(us=26.0)])
        self.tables("page.md", "--check", status=1)

    def test_a_fault_in_any_page_changes_none(self):
        self.page.write_text(MARKED)
        for text, cause in (
            ("<!-- table: headline -->\nprose\n", "has no <!-- end"),
            (f"<!-- table: headline -->\nprose\n{MARKED}", "has no <!-- end"),
            (MARKED.replace("headline", "nothing"), "no table 'nothing'"),
        ):
            (self.folder / "bad.md").write_text(text)
            self.assertIn(cause, self.tables("page.md", "bad.md", status=2).stderr)
            self.assertEqual(self.page.read_text(), MARKED)


@unittest.skipUnless(
    all((ROOT / "results" / label).is_dir() for label in ("h100", "h200")), "no published results"
)
class Manual(ToolTest):
    def test_its_tables_are_current(self):
        self.tool("tables", "--check")

    def test_its_links_lead_somewhere(self):
        for page in pages():
            text = re.sub(r"`[^`]*`", "", prose(page))
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page}: {path}")
                if anchor:
                    self.assertIn(anchor, anchors(target), f"{page}: {path}")

    @unittest.skipUnless(shutil.which("git") and (ROOT / ".git").exists(), "needs a checkout")
    def test_git_keeps_the_charts_that_it_shows_and_no_others(self):
        shown = {
            (page.parent / path).resolve()
            for page in pages()
            for path in re.findall(r"!\[.*\]\((.*)\)", prose(page))
        }
        listing = ["git", "ls-files", "plots/*.png", "plots/*.svg", "docs/*.png", "docs/*.svg"]
        kept = subprocess.check_output(listing, cwd=ROOT, text=True).split()
        self.assertEqual({(ROOT / path).resolve() for path in kept}, shown, "see .gitignore")
