"""The gnuplot layer."""

import itertools
import random
import re
import struct
import unittest
from xml.etree import ElementTree as ET

from result_fixtures import ToolTest

# isort: split
from pixbench.drawing import bars, gnuplot, lines, look
from pixbench.drawing.axes import Axis, Scale, Tick
from pixbench.drawing.page import Heading
from pixbench.tool import FailureError

STYLE = look.VARIANTS["tuned"]
AWKWARD = (
    *("`touch ran`", "'`touch ran`'", '"; system "touch ran', "@macro", "50%s %n", "a_b^c{d}"),
    *("<b>&amp;", "&#x41;", "]]>", "ends in \\", "\\n \\140", "# µ 写真", "'", '"'),
)


def texts(path):
    found = ET.parse(path).iter("{http://www.w3.org/2000/svg}text")
    return ["".join(each.itertext()).replace("\u2060", "") for each in found]


class Axes(unittest.TestCase):
    def test_any_values_get_a_range_and_a_few_ticks(self):
        rng = random.Random(2)
        for _ in range(500):
            low = 10 ** rng.uniform(-4, 7)
            values = [low, low * 10 ** rng.choice((0, rng.random(), rng.uniform(0, 9)))]
            scale = Scale(Axis("", log=rng.random() < 0.5), values)
            self.assertTrue(all(0 < scale.fraction(value) < 1 for value in values), values)
            self.assertTrue(2 <= len(scale.ticks) <= 10, (values, scale.ticks))
            self.assertEqual(len({tick.text for tick in scale.ticks}), len(scale.ticks))
            for tick in scale.ticks:
                shown = float(tick.text.replace(",", ""))
                self.assertAlmostEqual(shown, tick.value, delta=1e-9 * tick.value)

    def test_of_two_ticks_that_collide_the_earlier_stays(self):
        scale = Scale(Axis("", True, ticks=[Tick(n, str(n)) for n in (1, 32, 31)]), [1, 32])
        scale.thin(600)
        self.assertEqual([tick.text for tick in scale.ticks], ["1", "32"])


class Looks(unittest.TestCase):
    def test_known_variants_keep_their_style_and_new_ones_get_their_own(self):
        styles = look.styles([*look.VARIANTS, *(f"new{index}" for index in range(20))])
        self.assertEqual({name: styles[name] for name in look.VARIANTS}, look.VARIANTS)
        self.assertEqual(len({style[:2] for style in styles.values()}), len(styles))

    def test_markers_alone_tell_rivals_apart(self):
        for rivals in (
            "cpu naive shared constant separable shuffle cluster npp tuned mine",
            "cpu naive shared restrict constant npp cudnn tuned mine",
            "cpu naive shared constant separable linear downsample npp tuned mine",
        ):
            for one, other in itertools.combinations(look.styles(rivals.split()).values(), 2):
                self.assertNotEqual(one.marker, other.marker)


class BarText(unittest.TestCase):
    def test_it_stands_at_the_end_or_beside_the_line_in_its_way(self):
        self.assertEqual(bars.text_edge(0, 300, 50, 310), (300, True))
        self.assertEqual(bars.text_edge(0, 300, 50, 280), (280, True))
        self.assertEqual(bars.text_edge(0, 40, 50, 0), (40, False))
        self.assertEqual(bars.text_edge(0, 60, 50, 30), (60, False))
        self.assertEqual(bars.text_edge(0, 40, 50, 70), (70, False))

    def test_no_line_runs_through_it(self):
        rng = random.Random(1)
        for _ in range(2000):
            end, width = rng.uniform(0, 300), rng.uniform(20, 80)
            upright = rng.uniform(0, 350)
            edge, inside = bars.text_edge(0, end, width, upright)
            left, right = (edge - width, edge) if inside else (edge, edge + width)
            self.assertTrue(left >= 0 and right <= end if inside else left >= end)
            self.assertFalse(left < upright < right)


@unittest.skipUnless(gnuplot.installed(), "needs gnuplot")
class Drawing(ToolTest):
    def test_text_stays_text_in_every_place(self):
        for index, text in enumerate(AWKWARD):
            heading = Heading(f"lines{index}", text, text, [text])
            series = lines.Series(text, STYLE, [lines.Point(1, 1, text)])
            line = lines.chart(heading, Axis(text, ticks=[Tick(1, text)]), Axis(text), [series])
            group = bars.Group([bars.Bar(text, STYLE, 1, text)], [text], [text])
            bar = bars.chart(Heading(f"bars{index}", text), Axis(text), [group], Tick(2, text))
            gnuplot.draw([line, bar], self.folder)
            self.assertEqual(texts(self.folder / f"lines{index}.svg").count(text), 8, text)
            self.assertEqual(texts(self.folder / f"bars{index}.svg").count(text), 7, text)

    def test_a_line_break_starts_no_command(self):
        group = bars.Group([bars.Bar("a\nexit\r\0b", STYLE, 1)])
        gnuplot.draw([bars.chart(Heading("x", "t"), Axis(""), [group])], self.folder)
        self.assertIn("a exit  b", texts(self.folder / "x.svg"))

    def test_many_series_make_no_long_line(self):
        series = [
            lines.Series(f"s{n}", STYLE, [lines.Point(1, n), lines.Point(2, n)]) for n in range(40)
        ]
        chart = lines.chart(Heading("x", "t"), Axis(""), Axis(""), series)
        self.assertLess(max(map(len, "\n".join(chart.commands).splitlines())), 500)
        gnuplot.draw([chart], self.folder)
        self.assertIn("s39", texts(self.folder / "x.svg"))

    def test_bars_are_to_scale_and_the_png_is_zoomed(self):
        group = bars.Group([bars.Bar("a", STYLE, 1), bars.Bar("b", STYLE, 4)])
        chart = bars.chart(Heading("x", "t"), Axis(""), [group], zoom=2)
        gnuplot.draw([chart], self.folder)
        boxes = [e.get("points") for e in ET.parse(self.folder / "x.svg").iter() if e.get("points")]
        edges = [[float(corner.split(",")[0]) for corner in box.split()] for box in boxes]
        short, long = (max(each) - min(each) for each in edges)
        self.assertAlmostEqual(long / short, 4, places=1)
        size = struct.unpack(">II", (self.folder / "x.png").read_bytes()[16:24])
        self.assertEqual(size, (2 * gnuplot.WIDTH, 2 * chart.height))

    def test_a_figure_stops_short_of_the_reference_line(self):
        ends = {"on": 1, "past": 1.03, "far": 2}
        group = bars.Group([bars.Bar("", STYLE, end, text) for text, end in ends.items()])
        chart = bars.chart(Heading("x", "t"), Axis(""), [group], Tick(1, "line"))
        labels = re.findall(r"set label \W(\w+)\W at screen ([\d.]+)", "\n".join(chart.commands))
        x = {text: float(at) for text, at in labels}
        self.assertEqual(x["past"], x["on"])
        self.assertLess(x["on"], x["line"])
        self.assertGreater(x["far"], x["line"])

    def test_a_failure_leaves_earlier_files_alone(self):
        (self.folder / "x.png").write_text("earlier")
        with self.assertRaisesRegex(FailureError, "gnuplot failed: .*invalid command"):
            gnuplot.draw([gnuplot.Chart("x", "t", 100, ["plot x", "nonsense"])], self.folder)
        self.assertEqual([path.read_text() for path in self.folder.iterdir()], ["earlier"])
