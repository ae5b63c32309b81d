"""The scoreboard, the ceiling that a speed-up follows, and a card among the published ones."""

import csv
import io
import random
import re
import shutil
import subprocess
import sys

from result_fixtures import ROOT, Parsed, ToolTest, probes, row, streams, sweep, write

# isort: split
from pixbench import results
from pixbench.comparing import charts, guide, pairs
from pixbench.comparing.scoreboard import Board
from pixbench.report import summary

FACTS = {"arch": "sm_90", "sms": 132, "card_sms": 132, "max_clock_mhz": 1980, "pcie": "5.0 x16"}


class BoardTest(ToolTest):
    def run_of(self, label, rows, **columns):
        rows = [{**each, "device": f"Card {label}", **columns} for each in rows]
        return write(self.folder / label / "all.csv", rows).parent

    def out(self, *args):
        return self.tool("compare", *args).stdout

    def prose(self, *args):
        return " ".join(self.out(*args).split())


def headline(*times, variant="tuned", **columns):
    return [row(variant, us, radius=r, **columns) for r, us in zip((1, 4, 32), times)]


class Ranking(BoardTest):
    def test_each_kind_has_a_geometric_mean_beside_the_card(self):
        self.run_of("a", headline(100.0, 800.0) + headline(90.0, variant="naive"))
        rows = [*headline(50.0, 100.0), *headline(180.0, variant="naive"), row(us=1.0, radius=2)]
        self.run_of("b", [*rows, *probes()], **FACTS, power_limit_w=700)
        out = self.prose("a", "b")
        self.assertIn("b is 4.00× as fast as a in the tuned kernels and 0.50× in the textbook", out)
        facts = "sm_90 132 1,980 MHz 50 MiB 3,000 GB/s 5.0 x16 700 W"
        self.assertIn(f"1. b 4.00× 0.50× Card b {facts} 2. a 1.00× 1.00×", out)

    def test_a_run_that_lacks_cases_is_marked_and_costs_the_others_none(self):
        self.run_of("a", headline(100.0, 100.0, 100.0))
        self.run_of("b", headline(50.0, 100.0, 25.0))
        bad = [row(radius=4, status="wrong"), row(us=1.0, radius=32, ci_pct=451)]
        self.run_of("c", [row(us=200.0), *bad])
        self.run_of("d", [row("cpu"), row(op="gray", radius=0)])
        self.run_of("e", [row(us=10.0)])
        out = self.prose("a", "b", "c")
        for text in ("1. b 2.00× ", "3. c 0.50×*", "r=4 100 1.00× wrong", "r=32 100 4.00× noisy"):
            self.assertIn(text, out)
        self.assertIn("c is 0.50×* as fast", self.prose("a", "c"))
        for first in "ce":
            self.assertIn("Speed over a:", self.prose(first, "a", "b"))
        self.assertIn("d shares no case", self.tool("compare", "a", "b", "d", status=2).stdout)

    def test_the_size_is_one_that_the_runs_share(self):
        self.run_of("a", [row(), row(us=40.0, size="4k"), row(us=9.0, size="720p")])
        self.run_of("b", [row(us=20.0, size="4k"), row(us=9.0, size="720p")])
        self.assertIn("blur r=1, 4k 40.0 2.00×", self.prose("a", "b"))

    def test_peers_compare_cards_and_not_software(self):
        def peers(torch, way):
            return [row("npp", 200.0), row("torch", torch, role="peer", way=way)]

        self.run_of("a", peers(100.0, "bmm"))
        for rows, commit, line in (
            (peers(50.0, "fft"), "abc1234", "(torch) 100 2.00×"),
            (peers(50.0, "bmm"), "7654321", "(torch) 100 2.00×"),
            (peers(50.0, "fft"), "7654321", "(npp) 200 1.00×"),
            (peers(50.0, "bmm")[:1], "abc1234", "(npp) 200 1.00×"),
        ):
            self.run_of("b", rows, commit=commit)
            self.assertIn(line, self.prose("a", "b"))

    def test_two_to_ten_runs_fit_in_sixty_lines(self):
        rng = random.Random(1)
        rows = [r for r in sweep() if r["width"] >= 3840 and r["role"] != "probe"]
        rows = [r for r in rows if r["radius"] in (0, 1, 2, 4, 7, 8, 32) and r["block"] != "32x32"]
        rows += [
            row("npp", op=op, radius=r, channels=c)
            for op, r, c in (("radial", 8, 1), ("histeq", 0, 3))
        ]
        labels = [f"geforce-rtx-{n}-20270101-120000" for n in range(10)]
        for n, label in enumerate(labels):
            own = [{**r, "median_us": r["median_us"] / (n + 1), "limit": "sm"} for r in rows]
            own = [*rng.sample(own, len(own) - 20 * n), row(radius=3, size="720p", status="wrong")]
            self.run_of(label, [*own, *probes(n + 1), *streams()], **FACTS, commit=n)
        for count in (2, 4, 10):
            lines = self.out(*labels[:count]).splitlines()
            self.assertLessEqual(len(lines), 60)
            places = [line.split()[1] for line in lines if re.match(r"\d+\. ", line)]
            self.assertEqual(places, labels[:count][::-1])

    def test_any_parts_of_runs_have_a_board(self):
        rng = random.Random(2)
        pool = [
            r for r in sweep(ops=("blur", "gray")) if r["radius"] in (0, 4) and r["width"] > 3000
        ]
        changes = [{"status": "wrong"}, {"status": "skipped"}, {"median_us": ""}, {"floor_us": ""}]
        changes += [{"ci_pct": 99}, {"role": "user"}, {"bytes": "", "flops": ""}, {"psnr_db": 30}]
        changes += [
            {"limit": limit, "half_sms_us": 1} for limit in ("sm", "memory", "l2", "?", "")
        ] * 3
        for _ in range(60):
            runs = []
            for label in "abcde"[: rng.choice((2, 3, 5))]:
                rows = [*pool, *probes(rng.uniform(0.1, 3), rng.uniform(0.1, 3))]
                rows = rng.sample(rows, rng.choice((1, 10, len(rows))))
                path = self.run_of(label, [{**each, **rng.choice(changes)} for each in rows])
                runs.append(results.read_run(path))
            board, joined = Board(runs), [pairs.join(runs[0], run) for run in runs[1:]]
            for scores in board.scores.values():
                self.assertEqual(scores[board.base.label].mean, 1)
            self.assertLessEqual(guide.terminal(board, joined).count("\n"), 60)
            self.assertIn("compared", guide.page(board, joined, [], self.folder))
            self.assertEqual(
                bool(board.scores), "comparison" in {e.chart.name for e in charts.exhibits(board)}
            )
            self.assertNotIn("None", summary.screen(runs[0], runs[1:]))

    def test_part_of_a_card_is_labelled_everywhere(self):
        self.run_of("a", [row(), *probes(), *streams()], **FACTS)
        self.run_of("few", [row(), *probes(0.5), *streams()], **{**FACTS, "sms": 64}, device="X")
        texts = [self.out("a", "few", f) for f in ("--plots=out", "--all", "--format=csv")]
        texts += [path.read_text("utf-8") for path in self.folder.glob("out/*.svg")]
        for text in (*texts, Parsed(self.folder / "out/index.html").text):
            self.assertIn("few (64 SMs)", text)
            self.assertNotRegex(text, r"few(?! \(64\sSMs\))")

    def test_a_users_operation(self):
        own = {"op": "sobel", "radius": 0, "params": "gain", "format": 3}
        for label, us in (("a", 100.0), ("b", 25.0)):
            self.run_of(label, [row("mine", us * gain, gain=gain, **own) for gain in (1, 2)])
        self.assertIn("b is 4.00× as fast as a in your kernels", self.prose("a", "b"))
        self.assertRegex(self.out("a", "b", "--all"), r"sobel mine 8k .* gain=1 cold +100.0 +25.00")

    def test_the_heat_map_tells_faster_from_slower(self):
        self.run_of("a", headline(100.0, 100.0))
        self.run_of("b", headline(50.0, 200.0))
        self.out("a", "b", "--plots=out")
        page = (self.folder / "out/index.html").read_text("utf-8")
        self.assertIn('rgba(0,114,178,0.60)">2.00×', page)
        self.assertIn('rgba(213,94,0,0.60)">0.50×', page)


class Limits(BoardTest):
    """b has SMs that are twice as fast as a's, and memory that is 1.25 times as fast."""

    def cards(self, cases):
        before = [row(us=us, radius=n, **columns) for n, (us, _, columns) in enumerate(cases)]
        after = [row(us=us, radius=n, floor_us=16.0) for n, (_, us, _) in enumerate(cases)]
        self.run_of("a", [*before, *probes()], sms=132)
        self.run_of("b", [*after, *probes(2, 1.25)])

    def follows(self, *flags):
        lines = csv.DictReader(io.StringIO(self.out("a", "b", "--format=csv", *flags)))
        return [line["follows"] for line in lines if line["op"] == "blur"]

    def test_the_ceiling_that_a_speed_up_follows(self):
        cases = {
            "sm": (1003.0, 503.0, {"limit": "sm"}),
            "memory": (1000.0, 800.0, {}),
            "l2": (1000.0, 1000.0, {"limit": "l2"}),
            "mixed": (1000.0, 650.0, {"limit": "memory"}),
            "launch": (3.2, 3.2, {"limit": "launch"}),
            "": (1000.0, 500.0, {"ci_pct": 451}),
        }
        self.cards(list(cases.values()))
        self.assertEqual(self.follows(), list(cases))
        self.assertEqual(self.follows("--variant=tuned"), list(cases))

    def test_a_speed_up_need_not_follow_the_limit(self):
        self.cards([(1000.0, 800.0, {"limit": "sm"})])
        self.assertEqual(self.follows(), ["memory"])

    def test_a_unit_is_named_only_where_it_stands_out(self):
        def card(us, tensor):
            rates = {"tensor": tensor, "shared": 1000.0, "texture": 1000.0}
            units = (
                row("loads", time, (1, 1), op=op, role="probe", flops=10**9, bytes=10**9)
                for op, time in rates.items()
            )
            return [row(us=us, limit="sm"), *units]

        # Issue alone is a tenth slower on b, so it does not fit a time that stays the same.
        slower = [{**p, "median_us": 1100.0} if p["op"] == "issue" else p for p in probes()]
        self.run_of("a", [*card(1003.0, 1000.0), *probes()], sms=132)
        for us, tensor, name in ((1003.0, 1000.0, "sm"), (503.0, 500.0, "tensor")):
            self.run_of("b", [*card(us, tensor), *slower])
            self.assertEqual(self.follows(), [name])

    def test_two_commits_on_one_card_follow_nothing(self):
        for label in "ab":
            self.run_of(label, [row(limit="sm"), *probes()], device="One Card")
        self.assertEqual(self.follows(), [""])
        self.assertNotIn("predicted", self.out("a", "b"))

    def test_the_prediction_is_scored_and_never_shown(self):
        self.cards(
            [
                (1003.0, 510.0, {"limit": "sm"}),
                (1000.0, 810.0, {"limit": "memory"}),
                (1000.0, 990.0, {"limit": "l2"}),
                (1003.0, 730.0, {"limit": "sm", "floor_us": 900.0}),  # memory takes over
                (1003.0, 900.0, {"limit": "sm"}),  # a miss
                (1000.0, 500.0, {"limit": "pcie"}),  # no such ceiling was measured
                (19.0, 11.0, {"limit": "sm"}),
                (1000.0, 1000.0, {}),
            ]
        )
        out = self.prose("a", "b")
        self.assertIn("4 of the 6 cases above 20 µs that have a limit (67%) are predicted", out)
        self.assertIn("Assuming no change gets 1.", out)
        self.assertNotIn("503", out)

    def test_on_fewer_sms_they_take_over_from_memory(self):
        self.run_of("a", [row(us=1000.0, limit="memory", half_sms_us=1403.0), *probes()], sms=132)
        self.run_of("b", [row(us=2800.0), *probes(0.25)])
        self.assertIn("1 of the 1 case above", self.prose("a", "b"))


class Published(BoardTest):
    def setUp(self):
        """An installed copy, with one published run."""
        super().setUp()
        self.tools = self.folder / "usr/share/pixbench"
        shutil.copytree(ROOT / "scripts", self.tools)
        self.run_of("usr/share/pixbench/results/h100", headline(100.0, 100.0), device="H100")
        (self.tools / "results/published.txt").write_text("h100\n")
        self.run_of("mine", [*headline(200.0, 200.0), *probes()])

    def installed(self, tool, *args, warnings=True):
        command = [sys.executable, self.tools / tool, *args]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, check=True)
        return " ".join((done.stdout + done.stderr * warnings).decode().split())

    def test_compare_knows_them_by_name(self):
        for name in ("h100", "published"):
            self.assertIn("h100 is 2.00× as fast as mine", self.installed("compare", "mine", name))
        self.run_of("h100", headline(50.0, 50.0))
        self.assertIn("h100 is 4.00×", self.installed("compare", "mine", "h100"))

    def test_the_last_screen_of_a_run(self):
        out = self.installed("plot", "mine", "out", "--summary", warnings=False)
        for text in ("DRAM copy, GB/s 3,000", "blur r=4, 1 channel - - 200 - 10%", "1. h100 2.00×"):
            self.assertIn(text, out)
        self.assertTrue(out.endswith("The report is in out/index.html"))

    def test_a_run_may_have_a_published_label(self):
        self.run_of("h100", headline(50.0, 50.0))
        self.assertIn("2. h100 (published) 0.50×", self.installed("plot", "h100", "o", "--summary"))

    def test_damage_to_them_does_not_cost_the_report(self):
        (self.tools / "results/h100/all.csv").write_text("")
        out = self.installed("plot", "mine", "out", "--summary")
        self.assertRegex(out, "The report is in .* left out the published runs")
