"""The report's figures beside its findings, and the counters of a profile."""

import shutil

from result_fixtures import ROOT, Parsed, ToolTest, row, shapes, write

# isort: split
from pixbench import results
from pixbench.plotting.operation import operations
from pixbench.report import blocks, ideas, reasons
from pixbench.report.row_pairs import RowPair


def resident(count, warps, limit="warps"):
    return {"blocks_per_sm": count, "warps_per_sm": warps, "occupancy_limit": limit}


class Figures(ToolTest):
    def table(self, *rows):
        return reasons.table([RowPair(*results.read_file(write(self.folder / "run.csv", rows)))])

    def test_both_rows_stand_side_by_side(self):
        small = row("shared", 100.0, halo_overhead=1.25, **resident(8, 64))
        large = row("shared", 150.0, block="32x32", halo_overhead=0.56, **resident(1, 32, "shared"))
        self.assertEqual(
            self.table(large, small).rows,
            [
                ["blur r=1, shared 32x32", "150", "13%", "1", "32", "shared", "0.56"],
                ["blur r=1, shared 16x16", "100", "20%", "8", "64", "warps", "1.2"],
            ],
        )

    def test_it_gives_the_command_for_the_counters_that_it_lacks(self):
        note = self.table(row("naive"), row("shared", 120.0)).notes[-1]
        command = "OP=blur VARIANT=naive,shared BLOCK=16x16 RADIUS=1 SIZE=8k CHANNELS=1"
        self.assertTrue(note.endswith(f"make profile {command}"), note)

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
        self.assertIn("From the profile:", page.text)
        line = ["blur r=4, shared 16x16", "150", "13%", "8", "64", "warps", "1.2", "554", "13%"]
        self.assertIn(line, [each[: len(line)] for each in page.lines])
        self.assertIn(["blocks on an SM", "8", "8"], page.lines)

    def test_no_figure_is_given_as_the_cause_of_a_time(self):
        self.assertNotRegex(self.page().text, "favour|against 81|What limits|Why")

    def test_an_idea_links_to_its_page(self):
        page = self.page()
        self.assertIn("naive: One thread a pixel", page.text)
        self.assertEqual([to for to in page.values("href") if to[0] != "#"], [])
        inside = ideas._link("blur", ROOT / "plots/mine")
        self.assertIn('href="../../docs/operations/blur.md"', inside)

    def test_counters_of_another_commit_explain_nothing(self):
        page = self.page(commit="7654321")
        self.assertIn("Some counters are of commit 7654321", page.text)
        self.assertNotIn("From the profile:", page.text)

    def test_counters_of_another_way_explain_nothing(self):
        page = self.page(way="another kernel")
        self.assertIn("ran as: another kernel", page.text)
        self.assertNotIn("From the profile:", page.text)

    def test_counters_of_another_card_are_left_out(self):
        self.assertNotIn("counters", self.page(device="Other Card").values("id"))
        self.assertIn("it is of Other Card", self.done.stderr)

    def test_a_damaged_profile_does_not_cost_the_report(self):
        self.page()
        shutil.copytree(self.folder / "run/blur", self.folder / "run/blur-2")
        (self.folder / "run/blur-2/raw.csv").write_text("")
        self.assertIn("left out the profile", self.tool("plot", "run", "out", PATH="").stderr)
        self.assertIn("counters", Parsed(self.folder / "out/index.html").values("id"))
