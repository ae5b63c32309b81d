"""scripts/plot: which charts a run gets, and what they show."""

import random
import re
import unittest
from xml.etree import ElementTree as ET

from result_fixtures import (
    ROOT,
    ToolTest,
    probes,
    row,
    shapes,
    span,
    streams,
    sweep,
    tensor_ceiling,
    write,
)

# isort: split
from pixbench import catalogue, results
from pixbench.drawing import gnuplot, look
from pixbench.plotting import gallery
from pixbench.plotting.plotter import Plotter
from pixbench.report import document

FULL = sweep()
STAGES = {name: op.stage for name, op in catalogue.operations().items() if op.stage}
needs_gnuplot = unittest.skipUnless(gnuplot.installed(), "needs gnuplot")


def labels(chart):
    return re.findall(r'^set label "(.*)" at', "\n".join(chart.commands), re.MULTILINE)


def line(chart, style):
    """The points of the last line that is drawn in a style."""
    start = next(i for i, command in enumerate(chart.commands) if command.startswith("plot "))
    blocks = "\n".join([*chart.commands[start + 1 :], ""]).split("\ne\n")
    pen = f"with lines linecolor rgb '{style.colour}'"
    found = [b for c, b in zip(chart.commands[start].split("'-'")[1:], blocks) if pen in c]
    return [tuple(map(float, point.split())) for point in found[-1].splitlines()]


def two_radii(variant, first, second, **columns):
    return [row(variant, first, radius=1, **columns), row(variant, second, radius=2, **columns)]


class Contents(ToolTest):
    def charts(self, rows):
        self.plotter = Plotter(results.read_run(write(self.folder / "run.csv", rows)))
        self.exhibits = gallery.exhibits(self.plotter)
        return {each.chart.name: each.chart for part in self.exhibits.values() for each in part}

    def test_a_full_run_gets_every_chart_with_the_card_in_its_title(self):
        charts = self.charts(FULL)
        expected = {f"{op}-time" for op in ("blur", "conv", "gauss", "radial")}
        ops = ("blur", "conv", "gauss", "radial", "gray", "histeq", "histogram")
        expected |= {f"{op}-{kind}" for op in ops for kind in ("ladder", "size")}
        self.assertEqual(set(charts), expected | {"overview", "bandwidth", "roofline"})
        for name in ("overview", *(f"{op}-ladder" for op in ops)):
            self.assertIn("Longer is faster", " ".join(labels(charts[name])))
        self.assertLessEqual({*STAGES} - {"histogram"}, set(labels(charts["histeq-ladder"])))
        self.assertIn("bytes", labels(charts["histogram-ladder"]))
        self.assertIn("flat", labels(charts["histogram-ladder"]))
        for chart in charts.values():
            self.assertTrue(chart.title.endswith(" Test Card"), chart.title)
        self.assertIn("noise, cold cache.", labels(charts["overview"])[1])

    def test_lines_hold_the_rows_figures(self):
        charts = self.charts(
            two_radii("naive", 200.0, 400.0)
            + two_radii("naive", 300.0, 320.0, block="32x32")
            + two_radii("tuned", 25.0, 40.0)
            + [row("tuned", 10.0, "4k", radius=2)]
        )
        naive, tuned = look.VARIANTS["naive"], look.VARIANTS["tuned"]
        self.assertEqual(line(charts["blur-time"], naive), [(1, 200), (2, 320)])
        self.assertEqual(line(charts["blur-time"], look.FLOOR), [(1, 20), (2, 20)])
        self.assertEqual(line(charts["blur-size"], tuned), [(8294400, 829.44), (33177600, 829.44)])

    def test_an_odd_size_makes_no_kink(self):
        rows = [row(us=10.0, size="4k"), row(us=40.0), row(us=60.0, size=(7679, 4319))]
        chart = self.charts(rows)["blur-size"]
        self.assertEqual([y for _, y in line(chart, look.VARIANTS["tuned"])], [829.44, 829.44])

    def test_choices_get_bars_and_stay_out_of_the_lines(self):
        charts = self.charts(
            two_radii("tuned", 25.0, 40.0) + two_radii("tuned", 77.0, 88.0, border="zero")
        )
        self.assertEqual(line(charts["blur-time"], look.VARIANTS["tuned"]), [(1, 25), (2, 40)])
        self.assertLessEqual({"border=zero", "88.0 µs, 23%"}, set(labels(charts["blur-ladder"])))

    def test_the_librarys_rows_stay_out_of_the_charts(self):
        charts = self.charts([*two_radii("tuned", 25.0, 30.0), row(us=40.0, sweep="library")])
        self.assertEqual(line(charts["blur-time"], look.VARIANTS["tuned"]), [(1, 25), (2, 30)])

    def test_the_roofline_has_four_roofs(self):
        conv = row(us=100.0, op="conv", bytes=10**8, flops=10**9)
        chart = self.charts([conv, *probes(), tensor_ceiling()])["roofline"]
        self.assertEqual(line(chart, look.VARIANTS["tuned"]), [(10, 10)])
        roofs = {
            "DRAM, 3.00 TB/s",
            "L2, 6.00 TB/s",
            "FP32, 60.0 TFLOP/s",
            "FP16 tensor, 600 TFLOP/s",
        }
        self.assertLessEqual(roofs, set(labels(chart)))
        self.assertEqual(line(chart, look.FLOOR)[1], (100, 600))

    def test_bandwidth_and_latency_go_by_the_working_set(self):
        charts, style = self.charts(list(probes())), next(look.cards())
        self.assertEqual([y for _, y in line(charts["bandwidth"], style)], [9000, 6000, 3000])
        self.assertEqual(line(charts["latency"], style)[0], (16384, 20))
        self.assertIn('"16 MiB" 1.677721600e+07', " ".join(charts["latency"].commands))

    def test_a_users_operation_is_charted_by_each_parameter_and_by_size(self):
        own = {"op": "sobel", "radius": 0, "params": "gain bias norm", "format": 3}
        rows = [
            row(
                "mine",
                10.0 * gain + bias + scale,
                size,
                gain=gain,
                bias=f"'{bias}" if bias else 0,
                norm=norm,
                **own,
            )
            for gain in (0.5, 2)
            for bias in (-1, 0)
            for norm in ("l1", "l2")
            for size, scale in (("4k", 0), ("8k", 100))
        ]
        charts, style = self.charts(rows), look.styles(["mine"])["mine"]
        kinds = ("ladder", "by-bias", "by-gain", "size")
        self.assertEqual(set(charts), {f"sobel-{kind}" for kind in kinds})
        self.assertEqual(line(charts["sobel-by-gain"], style), [(0.5, 105), (2, 120)])
        self.assertEqual([y for _, y in line(charts["sobel-by-bias"], style)], [119, 120])
        self.assertIn("8k, 1 channel, noise, bias=0 norm=l2,", labels(charts["sobel-by-gain"])[1])
        self.assertIn("norm=l1", " ".join(labels(charts["sobel-ladder"])))

    def test_the_whole_range_of_radii_has_a_chart_of_its_own(self):
        wrong = row(radius=100, sweep="range", status="wrong")
        charts = self.charts([*two_radii("tuned", 25.0, 30.0), *span(step=2), wrong])
        tuned = look.VARIANTS["tuned"]
        self.assertEqual(line(charts["blur-time"], tuned), [(1, 25), (2, 30)])
        self.assertEqual(line(charts["blur-range"], tuned)[6:8], [(32, 132), (33, 266)])
        self.assertEqual(line(charts["blur-range"], look.VARIANTS["npp"])[0], (1, 250))
        self.assertIn("Not timed: tuned was wrong in 1 case.", labels(charts["blur-range"]))

    def test_frames_join_no_ladder(self):
        charts = self.charts([row(), *streams()])
        self.assertEqual(set(charts), {"blur-ladder"})

    def test_a_map_of_shapes_does_not_flatter_its_case_in_other_charts(self):
        rows = [row("shared", 200.0, "4k", radius=r) for r in (1, 2)]
        charts = self.charts([*rows, *shapes("shared", 100.0)])
        self.assertLessEqual({"best: 32x8, 100 µs", "112", "292"}, set(labels(charts["blur-map"])))
        self.assertEqual(line(charts["blur-time"], look.VARIANTS["shared"])[-1], (4, 112))

    def test_a_users_kernel_stands_at_its_best_shape(self):
        others = [row("mine", 300.0, "4k", radius=r, block="16x16") for r in (1, 2)]
        self.charts([*others, *shapes("mine", 100.0)])
        self.assertEqual(min(each.us for each in self.plotter.operations[0].rows), 100)

    def test_a_users_kernel_in_every_shape(self):
        rows = [each for r in range(1, 9) for each in shapes("mine", 50.0 * r, radius=r)]
        next(each for each in rows if each["radius"] == 4)["status"] = "wrong"
        charts = self.charts(rows)
        self.assertEqual(sum("-map" in name for name in charts), 6)
        self.assertLessEqual(
            {"mine", "best: 32x8, 200 µs", "wrong"}, set(labels(charts["blur-map"]))
        )
        bars = [text for text in labels(charts["blur-ladder"]) if text.startswith("mine")]
        self.assertEqual(sorted(bars), ["mine 16x16", "mine 32x32", "mine 32x8"])

    def test_the_overview_takes_the_best_peer_and_shows_a_loss(self):
        rows = [row("naive", 400.0), row("npp", 90.0), row("cudnn", 40.0), row("tuned", 50.0)]
        shown = labels(self.charts(rows)["overview"])
        self.assertLessEqual({"8.0× naive", "0.80× cudnn", "50.0 µs, 40%"}, set(shown))
        self.assertNotIn("npp", shown)

    def test_an_approximation_is_marked_and_never_wins(self):
        rows = two_radii("downsample", 21.0, 22.0, psnr_db=35.0) + two_radii("shared", 90.0, 99.0)
        charts = self.charts([*rows, row(op="gauss")])
        self.assertIn("shared", labels(charts["overview"]))
        self.assertNotIn("downsample", " ".join(labels(charts["overview"])))
        for name in ("blur-ladder", "blur-time"):
            (shown,) = (text for text in labels(charts[name]) if "downsample" in text)
            self.assertIn("(approx.)", shown)

    def test_a_wrong_row_is_named_and_its_time_never_drawn(self):
        rows = [
            *two_radii("naive", 200.0, 400.0),
            row("tuned", 25.0),
            row("tuned", radius=2, status="wrong", median_us=1.0),
            row("cluster", status="skipped"),
        ]
        chart = self.charts(rows)["blur-time"]
        self.assertEqual(line(chart, look.VARIANTS["tuned"]), [(1, 25)])
        note = "Not timed: cluster was skipped in 1 case; tuned was wrong in 1 case."
        self.assertIn(note, labels(chart))

    def test_a_users_kernel_draws_the_charts_to_its_case(self):
        mine = row("mine", 77.0, "1080p", channels=3, radius=8)
        charts = self.charts([*sweep(ops=["blur"]), mine])
        for name in ("overview", "blur-ladder", "blur-time", "blur-size"):
            self.assertIn("mine", labels(charts[name]))

    def test_an_interrupted_size_gives_way_to_a_finished_one(self):
        rows = two_radii("naive", 50.0, 99.0, size="4k") + two_radii("tuned", 7.0, 8.0, size="4k")
        self.charts([*rows, row("naive"), row("tuned")])
        self.assertEqual(self.plotter.operations[0].focus.size, "4k")

    def test_the_overviews_case_does_not_depend_on_the_peers(self):
        rows = sweep(ops=("blur", "conv", "gauss"))
        extra = [row("torch", role="peer", radius=1), row("torch", size="4k", role="peer")]
        for peers in ([], extra[:1], extra[1:]):
            self.charts(rows + peers)
            found = [(op.focus.radius, op.focus.size) for op in self.plotter.operations]
            self.assertEqual(found, [(4, "8k"), (2, "8k"), (4, "8k")])

    def test_cold_and_warm_rows_do_not_mix(self):
        rows = two_radii("tuned", 9.0, 9.0, cache="warm") + two_radii("tuned", 25.0, 40.0)
        chart = self.charts(rows)["blur-time"]
        self.assertEqual(line(chart, look.VARIANTS["tuned"]), [(1, 25), (2, 40)])

    def test_new_operations_get_files_of_their_own(self):
        ops = ("sobel", "../a", "..?a")
        rows = [row(variant, op=op) for op in ops for variant in ("naive", "clever")]
        charts = self.charts(rows)
        self.assertEqual(set(charts), {"overview", "sobel-ladder", "___a-ladder", "___a.1-ladder"})

    def test_the_processor_is_never_taken_for_a_card(self):
        cpu = [each for each in FULL if each["role"] == "cpu"]
        for chart in self.charts(cpu).values():
            self.assertTrue(chart.title.endswith("on the CPU (Test Processor)"), chart.title)
        charts = self.charts([*cpu, row(op="gray", radius=0), row(op="gauss")])
        self.assertIn("the CPU", charts["blur-time"].title)
        self.assertNotIn("blur", labels(charts["overview"]))

    def test_an_image_that_fits_the_cache_is_marked(self):
        for fits in (0, 1):
            charts = self.charts([row(name, fits_l2=fits) for name in ("naive", "tuned")])
            for name in ("overview", "blur-ladder"):
                self.assertEqual("Fits in L2" in " ".join(labels(charts[name])), bool(fits))

    def test_the_stages_are_those_that_staged_runs(self):
        source = (ROOT / "kernels/histeq/histeq/staged.cu").read_text()
        used = dict(re.findall(r'pb_find_variant\("(\w+)", "(\w+)"\)', source))
        self.assertEqual(STAGES, used)

    @needs_gnuplot
    def test_any_part_of_a_run_plots(self):
        rng = random.Random(3)
        changes = [{"status": "wrong"}, {"status": "skipped"}, {"median_us": ""}, {"floor_us": ""}]
        changes += [
            {"radius": 0},
            {"psnr_db": 99},
            {"role": "user", "device": "", "width": 64},
            {"bytes": ""},
            *[{}] * 12,
        ]
        for _ in range(12):
            ops = rng.sample(sorted({each["op"] for each in FULL}), 3)
            pool = [each for each in FULL if each["op"] in ops]
            rows = rng.sample(pool, min(len(pool), rng.choice((1, 3, 20, 200))))
            charts = self.charts([{**each, **rng.choice(changes)} for each in rows])
            gnuplot.draw(list(charts.values()), self.folder)
            page = document.page(self.plotter, self.exhibits, "", self.folder, self.folder)
            self.assertEqual(page.count("</figure>"), len(charts))


class Command(ToolTest):
    def files(self, name):
        return {path.name: path.read_bytes() for path in (self.folder / name).iterdir()}

    @needs_gnuplot
    def test_a_full_run_is_small_and_the_same_in_any_order(self):
        write(self.folder / "a" / "run" / "all.csv", FULL)
        write(self.folder / "b" / "run" / "all.csv", random.Random(4).sample(FULL, len(FULL)))
        done = self.tool("plot", "a/run", "first", PYTHONHASHSEED="1")
        self.assertEqual((done.stdout, done.stderr), ("The report is in first/index.html\n", ""))
        self.tool("plot", "b/run", "it's `second`", PYTHONHASHSEED="2")
        first, second = self.files("first"), self.files("it's `second`")
        self.assertEqual([name for name in first if first[name] != second[name]], [])
        self.assertLess(sum(map(len, first.values())), 2.6e6)
        for name in first.keys() - {"index.html"}:
            self.assertTrue(first[name[:-3] + "png"].startswith(b"\x89PNG"))
            self.assertTrue(ET.fromstring(first[name[:-3] + "svg"]).tag.endswith("svg"))

    def test_without_gnuplot_the_report_is_still_written(self):
        write(self.folder / "run" / "blur.csv", [row("npp", 50.0), row("tuned", 25.0)])
        done = self.tool("plot", "run", "out", PATH=str(self.folder))
        self.assertEqual(done.stderr, f"plot: {gnuplot.MISSING}\n")
        (page,) = self.files("out").values()
        self.assertIn(b"gnuplot is not installed", page)
        self.assertIn(b"Tuned against the peers", page)

    def test_a_broken_gnuplot_fails_the_run_but_not_the_report(self):
        write(self.folder / "run" / "blur.csv", [row()])
        (self.folder / "gnuplot").write_text("#!/bin/sh\necho no cairo >&2\nexit 1\n")
        (self.folder / "gnuplot").chmod(0o755)
        done = self.tool("plot", "run", "out", status=1, PATH=str(self.folder))
        self.assertIn("gnuplot failed: no cairo", done.stderr)
        self.assertEqual(list(self.files("out")), ["index.html"])

    def test_a_chart_cut_short_is_a_failure(self):
        write(self.folder / "run" / "blur.csv", [row()])
        (self.folder / "gnuplot").write_text("#!/bin/sh\necho '<svg>' > 0.svg\n")
        (self.folder / "gnuplot").chmod(0o755)
        done = self.tool("plot", "run", "out", status=1, PATH=str(self.folder))
        self.assertIn("is the disk full?", done.stderr)

    def test_bad_input_is_refused_before_anything_is_made(self):
        self.assertIn("cannot read absent", self.tool("plot", "absent", "out", status=2).stderr)
        self.assertIn("no result rows", self.tool("plot", ".", "out", status=2).stderr)
        self.assertFalse((self.folder / "out").exists())
        write(self.folder / "blur.csv", [row()])
        self.assertIn("cannot make the folder", self.tool("plot", ".", "blur.csv", status=2).stderr)
