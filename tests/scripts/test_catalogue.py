"""The scripts learn of operations and axes from the binaries, and need none to open results."""

import json
import sys
import unittest

from cli_fixtures import BIN
from result_fixtures import ROOT, ToolTest, row, write

# isort: split
from pixbench import catalogue, results
from pixbench.plotting import ranking

STORED = json.loads(catalogue.STORED.read_text())


class Catalogue(ToolTest):
    @unittest.skipUnless((BIN / "pixbench").exists(), "the binaries are not built")
    def test_the_binaries_agree_with_the_stored_catalogue(self):
        now = {op["name"]: op for op in catalogue.ask(BIN)["operations"]}
        del now["frames"]
        self.assertEqual(list(now), [op["name"] for op in STORED["operations"]])
        for op in STORED["operations"]:
            self.assertEqual({field: now[op["name"]][field] for field in op}, op)

    def test_ladders_are_listed_in_the_order_in_which_the_binaries_run_them(self):
        rows = [r for r in results.read_run(ROOT / "results/h100").rows if r.role == "ladder"]
        for op, own in ranking.group(rows, lambda each: each.op).items():
            ran = sorted(own, key=lambda each: each.record.line)
            names = ([*dict.fromkeys(r.variant for r in x)] for x in (ran, ranking.in_order(own)))
            self.assertEqual(*names, op)

    def with_binary(self, description, *args):
        program = self.folder / "pixbench"
        program.write_text(f"#!{sys.executable}\nprint({json.dumps(description)!r})")
        program.chmod(0o755)
        return self.tool(*args, PIXBENCH_BIN=str(self.folder))

    def test_a_new_operation_and_axis_need_no_edit(self):
        sobel = {**STORED["operations"][0], "name": "sobel", "usual": {"norm": "l1"}}
        description = {"operations": [sobel]}
        write(self.folder / "a.csv", [row(op="sobel")])
        later = [row(us=130.0, op="sobel", norm=name) for name in ("l1", "l2")]
        write(self.folder / "b.csv", later)
        out = self.with_binary(description, "compare", "a.csv", "b.csv", "--all").stdout
        self.assertRegex(out, "noise cold .* slower")
        self.assertRegex(out, "noise norm=l2 cold +unmatched")

    def test_format_1_is_read_alike_with_and_without_a_build(self):
        write(self.folder / "a.csv", [row(n, op="histogram", radius=0) for n in ("npp", "tuned")])
        pages = set()
        for folder in (BIN, self.folder / "absent"):
            self.tool("plot", "a.csv", "out", PIXBENCH_BIN=str(folder))
            pages.add((self.folder / "out/index.html").read_text(encoding="utf-8"))
        [page] = pages
        self.assertIn("bytes", page)
