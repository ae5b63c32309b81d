"""Every release must keep reading format 1.

recorded/format-1.csv holds rows written on an H100, with `command` cut to the binary's
name. Never edit it: a new format gets a file of its own.
"""

import csv
import io
from collections import Counter

from result_fixtures import ROOT, ToolTest, records, write

# isort: split
from pixbench import results

FROZEN = ROOT / "tests/recorded/format-1.csv"


class Format1(ToolTest):
    def test_every_field_is_read(self):
        stored = records(FROZEN)
        rows = results.read_run(FROZEN).rows
        self.assertEqual((len(rows), len(stored[0])), (15, 50))
        self.assertEqual([{name: row.text(name) for name in stored[0]} for row in rows], stored)

    def test_the_rows_keep_their_meaning(self):
        run = results.read_run(FROZEN)
        self.assertEqual(run.device, "NVIDIA H100 80GB HBM3")
        statuses = Counter(row.status for row in run.rows)
        self.assertEqual(statuses, {"ok": 12, "wrong": 1, "error": 1, "skipped": 1})
        conv = next(row for row in run.kernels if row.op == "conv")
        self.assertEqual(str(conv.case), "conv tuned r=7 8k 3ch noise cold")
        self.assertEqual((conv.us, conv.floor, conv.role), (888.304, 677.034, "tuned"))
        self.assertEqual([row.variant for row in run.rows if row.approximate], ["downsample"])
        self.assertAlmostEqual(run.probes("copy")[0].rate("bytes"), 3040.0977, places=3)

    def joined(self, **choices):
        """The share of its blur rows that meet their like in format 2 with these choices."""
        stored = [r for r in records(FROZEN) if (r["op"], r["status"]) == ("blur", "ok")]
        write(self.folder / "old.csv", stored)
        usual = {"border": "clip", "rounding": "down", "layout": "pitched", "batch": 1}
        later = [{**each, "format": 2, **usual, **choices} for each in stored]
        runs = [self.folder / "old.csv", write(self.folder / "later.csv", later)]
        old, new = ({row.case for row in results.read_run(path).rows} for path in runs)
        return len(old & new) / len(old)

    def test_its_rows_join_later_ones_as_the_default_definitions(self):
        self.assertEqual(self.joined(), 1)
        self.assertEqual(self.joined(batch="1.0", border="Clip"), 1)  # as a spreadsheet saves it
        for choice in ({"border": "zero"}, {"rounding": "nearest"}, {"layout": "crop"}):
            self.assertEqual(self.joined(**choice), 0)
        self.assertEqual(self.joined(batch=2), 0)

    def test_the_tools_take_it(self):
        out = self.tool("compare", FROZEN, FROZEN, "--format=csv", "--fail-slower=0").stdout
        speed_ups = Counter(line["speed_up"] for line in csv.DictReader(io.StringIO(out)))
        self.assertEqual(speed_ups, {"1": 12, "": 3})
        self.tool("plot", FROZEN, "plots")
        self.assertIn("H100", (self.folder / "plots/index.html").read_text(encoding="utf-8"))
