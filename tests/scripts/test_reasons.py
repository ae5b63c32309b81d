"""The report's reasons: the figures beside its findings, and the counters of a profile."""

import shutil

from result_fixtures import ROOT, Parsed, ToolTest, row, shapes, write

# isort: split
from pixbench import results
from pixbench.plotting.operation import operations
from pixbench.report import blocks, reasons
from pixbench.report.duels import Duel


def resident(count, warps, limit="warps"):
    return {"blocks_per_sm": count, "warps_per_sm": warps, "occupancy_limit": limit}


class Sentences(ToolTest):
    def sentence(self, *rows):
        return reasons.sentence(Duel(*results.read_file(write(self.folder / "run.csv", rows))))

    def test_each_figure_stands_on_the_side_that_it_favours(self):
        small = row("shared", 100.0, halo_overhead=1.25, **resident(8, 64))
        large = row("shared", 150.0, block="32x32", halo_overhead=0.56, **resident(1, 32, "shared"))
        self.assertEqual(
            self.sentence(large, small),
            "blur, r=1, 8k, 1 channel, noise: shared 16x16 is 1.50× as fast as shared 32x32. In "
            "its favour: warps on an SM (64 against 32). What limits shared 32x32 is the SM's "
            "shared memory. In favour of shared 32x32: pixels loaded for each one written (1.56 "
            "against 2.25) and image rows under a warp (1 against 2).",
        )

    def test_blocks_count_among_as_many_warps(self):
        large = row("naive", 120.0, block="32x32", **resident(2, 64))
        text = self.sentence(large, row("naive", **resident(8, 64)))
        self.assertIn("In its favour: blocks on an SM (8 against 2).", text)
        self.assertNotIn("What limits", text)

    def test_a_tile_against_the_whole_window(self):
        text = self.sentence(
            row("naive", 200.0, radius=4), row("shared", radius=4, halo_overhead=1)
        )
        self.assertIn("In its favour: pixels loaded for each one written (2 against 81).", text)

    def test_it_says_so_where_no_figure_explains_the_time(self):
        text = self.sentence(row("naive"), row("shared", 120.0, halo_overhead=0.27))
        self.assertIn("No figure here explains that.", text)
        command = (
            "make profile OP=blur VARIANT=naive,shared BLOCK=16x16 RADIUS=1 SIZE=8k CHANNELS=1"
        )
        self.assertTrue(text.endswith(command), text)

    def test_level_times_get_no_reason(self):
        text = self.sentence(row("naive", 101.0), row("shared", halo_overhead=0.27))
        self.assertTrue(text.endswith("shared 16x16 is level with naive 16x16."), text)

    def test_the_best_shape(self):
        run = results.read_run(write(self.folder / "run.csv", [*shapes("shared", 100.0)]))
        (found,) = blocks.best_shapes(operations(run))
        self.assertEqual(
            found.table.rows[0][2:], ["32x8", "100", "1.12×", "1.12×", "2.9× (1024x1)"]
        )


class Page(ToolTest):
    def page(self, **profiled):
        """The recorded launches are those of shared and separable; here the second is naive's."""
        tile = {"halo_overhead": 1.25, **resident(8, 64)}
        write(
            self.folder / "run/blur.csv",
            [row("naive", radius=4), row("shared", 150.0, radius=4, **tile)],
        )
        cases = [row(name, None, radius=4, **profiled) for name in ("shared", "naive")]
        write(self.folder / "run/blur/cases.csv", cases)
        raw = (ROOT / "tests/recorded/ncu-export.csv").read_text(encoding="utf-8")
        (self.folder / "run/blur/raw.csv").write_text(
            raw.replace("_separable_", "_naive_"), "utf-8"
        )
        self.done = self.tool("plot", "run", "out", PATH="")
        return Parsed(self.folder / "out/index.html")

    def test_a_profile_joins_the_findings(self):
        page = self.page()
        self.assertIn(
            "In its favour: instructions a pixel (334 against 554) "
            "and stalls at a barrier (0.0% against 13%).",
            page.text,
        )
        line = ["blur r=4, shared 16x16", "150", "13%", "8", "64", "warps", "1.2", "554", "13%"]
        self.assertIn(line, page.lines)
        self.assertIn(["blocks on an SM", "8", "8"], page.lines)

    def test_an_idea_links_to_its_page(self):
        page = self.page()
        self.assertIn("naive: One thread a pixel", page.text)
        pages = {(self.folder / "out" / to).resolve() for to in page.values("href") if to[0] != "#"}
        self.assertEqual(pages, {ROOT / "docs/operations/blur.md"})

    def test_counters_of_another_commit_explain_nothing(self):
        page = self.page(commit="7654321")
        self.assertIn("Some counters are of commit 7654321", page.text)
        self.assertIn("No figure here explains that.", page.text)

    def test_counters_of_another_way_explain_nothing(self):
        page = self.page(way="another kernel")
        self.assertIn("ran as: another kernel", page.text)
        self.assertIn("No figure here explains that.", page.text)

    def test_counters_of_another_card_are_left_out(self):
        self.assertNotIn("counters", self.page(device="Other Card").values("id"))
        self.assertIn("it is of Other Card", self.done.stderr)

    def test_a_damaged_profile_does_not_cost_the_report(self):
        self.page()
        shutil.copytree(self.folder / "run/blur", self.folder / "run/blur-2")
        (self.folder / "run/blur-2/raw.csv").write_text("")
        self.assertIn("left out the profile", self.tool("plot", "run", "out", PATH="").stderr)
        self.assertIn("counters", Parsed(self.folder / "out/index.html").values("id"))
