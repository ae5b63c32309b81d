"""The page for choosing a card: streams, energy, costs, and the kernels."""

import csv
import io
import shutil
import subprocess
import unittest

from result_fixtures import ROOT, Parsed, ToolTest, frame, row, streams, tensor_ceiling, write

LAUNCH = row("empty", 3.0, (0, 1), op="launch", role="probe", radius=0)


def card(link=1.0, memory=1.0):
    kernels = [
        row(us=5.0, size="1080p", floor_us=4.0),
        row(us=40.0 / memory, floor_us=36.0 / memory, joules=0.02, watts=500.0),
        row(us=100.0, radius=32, floor_us=36.0 / memory),
        row(us=800.0, op="conv", radius=7, channels=3, floor_us=600.0, floor_kind="tensor"),
    ]
    return [*kernels, *streams(link, memory), LAUNCH, tensor_ceiling()]


class GuideTest(ToolTest):
    def setUp(self):
        super().setUp()
        write(self.folder / "a/all.csv", card())
        write(self.folder / "b/all.csv", card(memory=2.0))
        write(self.folder / "c/all.csv", card(link=0.5))

    def page(self, *args):
        self.tool("compare", *args, "--plots=out")
        return Parsed(self.folder / "out/index.html")


class Page(GuideTest):
    def test_three_cards(self):
        page = self.page("a", "b", "c", "--price=a=3.60,b=7.20", "--price", "c=0.9")
        for text in (
            "a, b or c?",
            "From the host, a holds 33 streams of 4k at 60 frames a second, b holds 33 and c "
            "holds 16.",
            "Resident, a holds 416 streams of 4k at 60 frames a second, b holds 757 and c holds "
            "416.",
            "a million frames of 4k cost 0.500 on a, 1.00 on b and 0.250 on c. c is 50% cheaper",
            "b is 1.26× as fast as a in the tuned kernels.",
        ):
            self.assertIn(text, page.text)
        self.assertIn(["FP16 on the tensor cores, TFLOP/s", "600", "600", "600"], page.lines)
        self.assertIn(["4k, resident", "0.0400", "0.0440", "0.0100"], page.lines)
        self.assertEqual(page.values("href"), ["#" + anchor for anchor in page.values("id")])

    def test_a_wrong_stream_counts_for_nothing(self):
        rows = [frame("pinned", 1000.0), frame("graph", 10.0, status="wrong", median_us=10.0)]
        write(self.folder / "bad/all.csv", rows)
        text = self.page("a", "bad").text
        self.assertIn("bad holds 16.", text)
        self.assertIn("Cases that were wrong or failed: 1 in bad.", text)

    def test_results_from_before_frames_and_energy(self):
        for name in ("format-1.csv", "format-2.csv"):
            page = self.page(*[ROOT / "tests/recorded" / name] * 2)
            self.assertIn("cases compared", page.text)
            self.assertNotIn("streams", page.values("id"))

    def test_a_label_stays_text(self):
        label = '"><script>`touch x` $(touch x) & a=b,<i a="'
        (self.folder / "b").rename(self.folder / label)
        page = self.page("a", label, "--price", f"{label}=2")
        self.assertFalse({"script", "i"} & {tag for tag, _ in page.tags})
        self.assertIn(f"An hour costs 2.00 on {label}.", page.text)
        self.assertEqual(list(self.folder.rglob("x")), [])

    def test_it_replaces_itself_but_not_a_report(self):
        self.page("a", "b")
        self.assertIn("a or c?", self.page("a", "c").text)
        (self.folder / "out/index.html").write_text("a report")
        self.assertEqual(self.page("a", "b").text, "a report")


class Terminal(GuideTest):
    def test_frames_energy_and_costs(self):
        out = self.tool("compare", "a", "c", "--price=c=0.9", "--all").stdout
        for line in (
            r"frames gauss,gray graph r=4 4k .* 500.0 +1,000 +0.50x +0.50x +0.50x +slower",
            r"4k, graph +2,000 +96% +upload +1,000 +1,250 +1,000 +96% +upload +2,000 +2,500",
            r"4k, graph +75.0 +150 +150 +150",
            r"blur r=1, 1 channel, 8k +- +20.0 +500 +- +20.0 +500",
            r"4k, from the host +- +0.250",
        ):
            self.assertRegex(out, line)

    def test_streams_and_costs_come_after_the_scoreboard(self):
        out = self.tool("compare", "a", "c", "--price=c=0.9").stdout
        self.assertRegex(
            out, r"(?s)\Ac is 1.00× as fast.*blur r=32.*0.250 on c.*a holds 33 streams"
        )

    def test_new_columns_come_after_the_released_ones(self):
        out = self.tool("compare", "a", "c", "--format=csv", "--variant=graph", "--size=4k").stdout
        (line,) = csv.DictReader(io.StringIO(out))
        later = "choices sweep chain joules_a joules_b limit_a limit_b follows"
        self.assertEqual(list(line)[-8:], later.split())
        self.assertEqual(list(line.values())[-6:-3], ["gauss,gray", "0.075", "0.15"])

    def test_short_readings_of_energy_are_exported_but_not_shown(self):
        short = [{**each, "command": "pixbench-blur --lenient"} for each in card()]
        write(self.folder / "short/all.csv", short)
        self.assertNotRegex(self.page("short", "short").text, r"mJ|\bW\b")
        self.assertNotIn("energy", self.tool("compare", "short", "short", "--all").stdout.lower())
        out = self.tool("compare", "a", "short", "--format=csv").stdout
        lines = list(csv.DictReader(io.StringIO(out)))
        self.assertEqual([x["joules_b"] for x in lines], [x["joules_a"] for x in lines])
        self.assertIn("0.02", [x["joules_b"] for x in lines])

    def test_a_noisy_case_is_marked_and_stays_out_of_the_mean(self):
        write(self.folder / "b/all.csv", [row(us=697.0, ci_pct=451), row(us=50.0, radius=32)])
        out = self.tool("compare", "a", "b", "--all").stdout
        self.assertRegex(out, r"blur tuned r=1 8k .* unclear +too noisy to rank")
        self.assertRegex(out, r"blur +tuned +2.00x")

    def test_another_chain_is_another_case(self):
        write(self.folder / "other.csv", [frame("graph", 500.0, chain="blur")])
        self.tool("compare", "a", "other.csv", status=2)

    def test_bad_prices(self):
        for price in ("a", "a=", "a=0", "a=-1", "a=2,50", "a=$2", "a=nan", "d=1", "a=1,a=2"):
            self.assertIn(
                "--price", self.tool("compare", "a", "b", "--price", price, status=2).stderr
            )


@unittest.skipUnless(shutil.which("make"), "needs make")
class Make(GuideTest):
    def test_b_is_a_run_or_a_list_of_them(self):
        for name in ("Makefile", "mk", "scripts"):
            (self.folder / name).symlink_to(ROOT / name)
        odd = "c, `touch x` 'd'"
        shutil.copytree(self.folder / "c", self.folder / "results" / odd)
        for later, folder in (("b,c", "a-vs-b-vs-c"), (odd, f"a-vs-{odd}")):
            command = ["make", "compare", "A=a", f"B={later}", "ARGS=--price a=2", "CUDA_HOME=none"]
            done = subprocess.run(command, cwd=self.folder, capture_output=True, check=False)
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertIn("2.00 on a", Parsed(self.folder / "plots" / folder / "index.html").text)
        self.assertEqual(list(self.folder.glob("x")), [])
