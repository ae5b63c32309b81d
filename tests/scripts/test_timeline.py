"""scripts/timeline, with stand-ins for nsys and for a binary."""

import json
import re
import sqlite3
import sys

from result_fixtures import ToolTest, row, write

BINARY = """
import json
print(json.dumps({"given": [], "operations": [{"command": "blur", "planned": ["ladder"]}]}))
"""

PROGRAM = """
import shutil, sys
shutil.copy("timed.csv", sys.argv[-1].partition("=")[2])
"""

NSYS = """
import json, os, pathlib, shutil, sys
args = sys.argv[1:]
print(json.dumps(args), file=open("calls.json", "a"))
output = next(word for word in args if word.startswith("--output=")).partition("=")[2]
if args[0] == "export":
    shutil.copy("trace.sqlite", output)
else:
    pathlib.Path(output.replace("%%", "%") + os.environ["WRITES"]).write_text("report")
    shutil.copy("rows.csv", args[-1].partition("=")[2])
"""

# The columns that are read, under the names that Nsight Systems 2025.3 gives them. It leaves out a
# table that would be empty.
COLUMNS = {
    "StringIds": "id, value",
    "NVTX_EVENTS": "start, end, text, textId",
    "CUPTI_ACTIVITY_KIND_RUNTIME": "start, end, correlationId",
    "CUPTI_ACTIVITY_KIND_KERNEL": "start, end, correlationId, shortName",
    "CUPTI_ACTIVITY_KIND_MEMSET": "start, end, correlationId",
}


class Timeline(ToolTest):
    def setUp(self):
        super().setUp()
        self.tables = {name: [] for name in COLUMNS}
        self.host, self.card = 0, 10**6  # The card lags, so its work lies outside the ranges.

    def string(self, text):
        self.tables["StringIds"].append((number := len(self.tables["StringIds"]), text))
        return number

    def range(self, name, *runs, gap_us=0, inner=None):
        """Each run is some kernels, as names and microseconds."""
        start = self.host
        for run in runs:
            if inner:
                self.tables["NVTX_EVENTS"].append((self.host + 1, self.host + 2, inner, None))
            for kernel, us in run.items():
                self.host += 10
                self.tables["CUPTI_ACTIVITY_KIND_RUNTIME"].append((self.host, self.host, self.host))
                work = (self.card, self.card + 1000 * us, self.host)
                if kernel == "memset":
                    self.tables["CUPTI_ACTIVITY_KIND_MEMSET"].append(work)
                else:
                    self.tables["CUPTI_ACTIVITY_KIND_KERNEL"].append((*work, self.string(kernel)))
                self.card += 1000 * (us + gap_us)
        self.host += 10
        self.tables["NVTX_EVENTS"].append((start, self.host - 5, None, self.string(name)))

    def timeline(self, rows, timed=(), writes=".nsys-rep", **expected):
        for name, source in (
            ("bin/pixbench", BINARY),
            ("bin/pixbench-blur", PROGRAM),
            ("nsys", NSYS),
        ):
            path = self.folder / name
            path.parent.mkdir(exist_ok=True)
            path.write_text(f"#!{sys.executable}{source}")
            path.chmod(0o755)
        write(self.folder / "rows.csv", rows)
        write(self.folder / "timed.csv", timed or rows)
        database = sqlite3.connect(self.folder / "trace.sqlite")
        for name, lines in self.tables.items():
            if lines:
                database.execute(f"CREATE TABLE {name} ({COLUMNS[name]})")
                marks = ", ".join("?" * len(lines[0]))
                database.executemany(f"INSERT INTO {name} VALUES ({marks})", lines)
        database.commit()
        database.close()
        flags = ("--bin", "bin", "--out", "out", "--op", "blur")
        nsys = str(self.folder / "nsys")
        self.done = self.tool("timeline", *flags, **{"NSYS": nsys, "WRITES": writes, **expected})
        return [re.split(r"\s{2,}", line)[1:] for line in self.done.stdout.splitlines()[1:-2]]

    def test_a_line_has_the_medians_of_its_own_range_alone(self):
        self.range("setup", {"flush": 50, "rows": 900})
        self.range(
            "mine", *({"memset": 1, "rows": us, "columns": 20} for us in (99, 10, 11)), gap_us=2
        )
        self.range("verify", {"rows": 900})
        lines = self.timeline([row("a", None, nvtx_range="mine")], [row("a", 37.0, floor_us=21.5)])
        parts = "memset 1.00 + rows 11.0 + columns 20.0"
        self.assertEqual(lines, [["32.00", "4.0", "37.00", "21.50", parts]])
        self.assertEqual(self.done.stdout.splitlines()[-1], "out/blur-timeline/blur.nsys-rep")
        calls = (self.folder / "calls.json").read_text().splitlines()
        self.assertIn("--sample=none", json.loads(calls[0]))

    def test_cases_never_merge_even_under_one_name(self):
        rows = [row("a", None, nvtx_range="same", border=name) for name in ("zero", "clamp")]
        self.range("same", *3 * [{"blur": 272}])
        self.range("same", *3 * [{"blur": 345}])
        self.assertEqual([line[0] for line in self.timeline(rows)], ["272.0", "345.0"])

    def test_a_stream_is_counted_by_its_frames(self):
        self.range("stream", *4 * [{"gauss": 7, "gray": 3}], inner="frame")
        self.assertEqual(self.timeline([row("a", None, nvtx_range="stream")])[0][0], "10.00")

    def test_launches_that_do_not_add_up_give_no_figures(self):
        self.range("mine", {"blur": 1}, {"blur": 1}, {"flush": 1})
        self.timeline([row("a", None, nvtx_range="mine")], status=1)
        self.assertIn("3 runs of the same kernels", self.done.stderr)

    def test_a_trace_without_kernels_is_explained(self):
        self.range("mine")
        self.timeline([row("a", None, nvtx_range="mine")], status=1)
        self.assertIn("holds no kernels", self.done.stderr)

    def test_an_nsys_without_its_importer_is_explained(self):
        self.timeline([row("a", None)], writes=".qdstrm", status=1)
        self.assertIn("QdstrmImporter", self.done.stderr)

    def test_missing_nsys(self):
        self.timeline([row("a", None)], NSYS="absent-nsys", status=1)
        self.assertIn("set NSYS", self.done.stderr)
