"""Every release must keep reading format 2.

recorded/format-2.csv holds rows written on an H200. Never edit it.
"""

from result_fixtures import ROOT, ToolTest, records

# isort: split
from pixbench import results

FROZEN = ROOT / "tests/recorded/format-2.csv"


class Format2(ToolTest):
    def test_every_field_is_read(self):
        stored = records(FROZEN)
        rows = results.read_run(FROZEN).rows
        self.assertIn("2", {each["format"] for each in stored})
        self.assertEqual([{name: row.text(name) for name in stored[0]} for row in rows], stored)

    def test_rows_that_differ_in_a_choice_are_different_cases(self):
        rows = results.read_run(FROZEN).rows
        self.assertEqual({row.text("layout") for row in rows}, {"pitched", "packed", "crop"})
        self.assertEqual(len({row.case for row in rows}), len(rows))
