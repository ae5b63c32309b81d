"""scripts/profile, with stand-ins for ncu and for a binary."""

import csv
import json
import re
import shutil
import sys

from result_fixtures import ROOT, ToolTest, row, write

BINARY = """
import json, sys
if "blurr" in sys.argv:
    print("pixbench: --op: 'blurr' is not one of blur", file=sys.stderr)
    sys.exit(2)
print(json.dumps({"given": sys.argv, "operations": [{"command": "blur", "planned": ["ladder"]}]}))
"""

# The run without the profiler.
PROGRAM = """
import shutil, sys
shutil.copy("timed.csv", sys.argv[-1].partition("=")[2])
"""

# Does what plan.json says, and appends its arguments to calls.json.
NCU = """
import json, pathlib, shutil, sys
args = sys.argv[1:]
print(json.dumps(args), file=open("calls.json", "a"))
plan = json.load(open("plan.json"))
if "--import" in args:
    sys.exit(print(open("export.csv").read(), end=""))
for asked, error in plan.get("lacks", {}).items():
    if any(asked in word for word in args):
        print("==ERROR==", error)
        sys.exit(9)
print(plan["says"])
if plan["profiles"]:
    pathlib.Path(args[args.index("--export") + 1].replace("%%", "%")).write_text("report")
    cases = shutil.copy("rows.csv", args[-1].partition("=")[2])
    print(plan.get("cut_row", ""), end="", file=open(cases, "a"))
sys.exit(plan["status"])
"""

# The unedited raw.csv of `make profile OP=blur VARIANT=shared,separable`,
# from Nsight Compute 2025.3.1 on an H100. Under its header is a line of units.
RECORDED = ROOT / "tests/recorded/ncu-export.csv"
UNITS, *LAUNCHES = csv.DictReader(RECORDED.read_text(encoding="utf-8").splitlines())
ROWS = [row(name, None, radius=4, kernels=n) for name, n in (("shared", 1), ("separable", 2))]


class Profile(ToolTest):
    def profile(self, *flags, rows=ROWS, timed=(), launches=(), plan=(), out="out", **expected):
        for name, source in (
            ("bin/pixbench", BINARY),
            ("bin/pixbench-blur", PROGRAM),
            ("ncu", NCU),
        ):
            path = self.folder / name
            path.parent.mkdir(exist_ok=True)
            path.write_text(f"#!{sys.executable}{source}")
            path.chmod(0o755)
        write(self.folder / "rows.csv", rows)
        write(self.folder / "timed.csv", timed or rows)
        shutil.copy(RECORDED, self.folder / "export.csv")
        if launches:
            write(
                self.folder / "export.csv", [{k: UNITS.get(k, "") for k in launches[0]}, *launches]
            )
        plan = {"says": "==PROF== Connected", "profiles": True, "status": 0, **dict(plan)}
        (self.folder / "plan.json").write_text(json.dumps(plan))
        flags = ("--bin", "bin", "--out", out, "--op", "blur", *flags)
        return self.tool("profile", *flags, **{"NCU": str(self.folder / "ncu"), **expected})

    def command(self):
        return " ".join(json.loads((self.folder / "calls.json").read_text().splitlines()[0]))

    def cells(self, done, label):
        lines = (re.split(r"\s{2,}", line.strip()) for line in done.stdout.splitlines())
        return [line[1:] for line in lines if line[0] == label]

    def test_variants_stand_side_by_side(self):
        done = self.profile()
        for label, cells in {
            "duration under ncu, us": ["630.3", "414.8"],
            "DRAM / compulsory": ["0.80x", "4.65x"],
            "DRAM read": ["33.2 MB", "166 MB"],
            "DRAM written": ["19.7 MB", "143 MB"],
            "L2 hit rate": ["86%", "63%"],
            "L2 busy": ["11%", "36%"],
            "tensor cores busy": ["0.0%", "0.0%"],
            "bank conflicts": ["2,086,664", "0"],
            "of shared wavefronts": ["1.9%", "0.0%"],
            "registers a thread": ["20", "32"],
            "shared memory a block": ["576 B", "0 B"],
            "blocks on an SM": ["8", "8"],
            "limited by": ["warps", "registers+warps"],
            "barrier's share of stalls": ["13%", "0.0%"],
            "main stall": ["not_selected 35%", "long_scoreboard 39%"],
            "blur_columns<1>": ["261.7", "162 MB", "80%", "issue slots 82%", "long_scoreboard 35%"],
        }.items():
            self.assertEqual(self.cells(done, label), [cells], label)

    def test_a_counter_that_the_card_lacks_is_left_blank(self):
        done = self.profile(launches=[{**each, "dram__bytes_read.sum": "n/a"} for each in LAUNCHES])
        self.assertEqual(self.cells(done, "DRAM read"), [["-", "-"]])

    def test_busy_tensor_cores_show(self):
        usual = "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed"
        for name in (usual, usual.replace("active", "active_v2")):  # the second is Ada's
            done = self.profile(
                launches=[{**each, usual: "n/a", name: "62.2"} for each in LAUNCHES]
            )
            self.assertEqual(self.cells(done, "tensor cores busy"), [["62%", "62%"]])

    def test_the_busiest_unit_is_named(self):
        def busiest(**percents):
            names = {
                "dram": "gpu__dram_throughput.avg",
                "l2": "lts__throughput.avg",
                "slice": "lts__throughput.max",
                "xu": "sm__inst_executed_pipe_xu.avg",
            }
            loads = {f"{names[n]}.pct_of_peak_sustained_elapsed": v for n, v in percents.items()}
            done = self.profile(rows=ROWS[:1], launches=3 * [{**LAUNCHES[0], **loads}])
            return self.cells(done, "busiest unit")[0][0]

        self.assertEqual(busiest(), "issue slots 87%")
        self.assertEqual(busiest(dram=91), "DRAM 91%")
        self.assertEqual(busiest(xu=95), "XU pipe 95%")
        self.assertEqual(busiest(l2=90, slice=93), "L2 90%")
        self.assertEqual(busiest(l2=5, slice=93), "one slice of L2 93%")

    def test_the_floor_and_the_time_come_from_a_run_without_the_profiler(self):
        timed = [
            row("cpu", 9e3, radius=4),
            row("shared", 627.5, radius=4, floor_us=21.5, limit="sm"),
        ]
        timed += [row("separable", 414.0, radius=4, floor_us=21.5, way="another")]
        done = self.profile(timed=timed)
        self.assertEqual(self.cells(done, "floor, us"), [["21.50", "21.50"]])
        self.assertEqual(self.cells(done, "time by events, us"), [["627.5", "-"]])
        self.assertEqual(self.cells(done, "limit, by experiment"), [["sm", "-"]])
        self.assertIn("--ways=|another ", self.command())

    def test_it_profiles_one_case_and_leaves_the_clocks_alone(self):
        self.profile("--args=--radius=2 --size '4k'")
        self.assertIn(
            "--clock-control none --nvtx --nvtx-include pixbench@profile/", self.command()
        )
        words = "bin/pixbench-blur --op blur --radius=2 --size 4k --showcase --profile"
        self.assertIn(words, self.command())

    def test_ways_are_chosen_without_the_profiler_and_named_in_the_table(self):
        done = self.profile(rows=[{**ROWS[0], "way": ""}, {**ROWS[1], "way": "by mma, 4 warps"}])
        self.assertIn("--profile --ways=|by mma, 4 warps --csv", self.command())
        self.assertRegex(done.stdout, r"\nseparable.* ran as: by mma, 4 warps\.\n")

    def test_ways_that_the_user_names_are_kept(self):
        self.profile("--ways", "mine", rows=[{**each, "way": "fastest"} for each in ROWS])
        self.assertEqual(re.findall(r"--ways.(\w+)", self.command()), ["mine"])

    def test_a_row_that_was_cut_short_is_left_out(self):
        done = self.profile(plan={"cut_row": "blur,tuned,au"})
        self.assertIn("ends in the middle", done.stderr)
        self.assertEqual(self.cells(done, "kernels"), [["1", "2"]])

    def test_dram_bytes_are_asked_for_by_direction_under_every_chip_s_names(self):
        self.profile()
        pattern = re.search(r"regex:([^, ]+)", self.command())[1]
        for name in ("read", "write", "op_read", "op_write"):
            self.assertRegex(f"dram__bytes_{name}.sum", pattern)
        self.assertNotRegex("dram__bytes_read.sum.per_second", pattern)

    def test_every_run_keeps_its_report(self):
        for folder in ("blur", "blur-2"):
            done = self.profile(out="100%h")
            self.assertEqual(done.stdout.splitlines()[-1], f"100%h/{folder}/blur.ncu-rep")
            kept = {path.name for path in (self.folder / "100%h" / folder).iterdir()}
            self.assertEqual(
                kept, {"blur.ncu-rep", "raw.csv", "cases.csv", "timed.csv", "summary.txt"}
            )

    def test_inputs_that_share_a_range_name_stay_apart(self):
        rows = [ROWS[0], {**ROWS[0], "input": "flat"}]
        launches = [
            {**LAUNCHES[0], "gpu__time_duration.sum": ns} for ns in 3 * ["1,000"] + 3 * ["2000"]
        ]
        done = self.profile(rows=rows, launches=launches)
        self.assertEqual(self.cells(done, "duration under ncu, us"), [["1.000"], ["2.000"]])

    def test_launches_that_do_not_add_up_give_no_figures(self):
        done = self.profile(launches=LAUNCHES[:-1], status=1)
        self.assertIn("8 launches", done.stderr)
        self.assertEqual(done.stdout, "out/blur/blur.ncu-rep\n")

    def test_a_wrong_variant_fails_the_run_but_not_the_others(self):
        rows = [ROWS[0], {**ROWS[1], "status": "wrong", "reason": "3 pixels differ"}]
        done = self.profile(rows=rows, launches=LAUNCHES[:3], plan={"status": 1}, status=1)
        self.assertIn("3 pixels differ", done.stderr)
        self.assertEqual(self.cells(done, "kernels"), [["1"]])

    def test_a_card_that_refuses_some_counters_is_asked_for_fewer(self):
        jetson = {"dram__": "Failed to find metric dram__bytes.sum"}
        mig = dict.fromkeys(("dram__", "Memory", "SpeedOfLight"), "Cannot profile shared GPU units")
        for lacks, tries in (({}, 0), (jetson, 1), (mig, 2)):
            done = self.profile(plan={"lacks": lacks})
            self.assertEqual(done.stderr.count("trying again"), tries)
            self.assertEqual(self.cells(done, "kernels"), [["1", "2"]])

    def test_missing_permission_is_explained(self):
        plan = {"says": "==ERROR== ERR_NVGPUCTRPERM - The user...", "profiles": False, "status": 1}
        done = self.profile(plan=plan, status=1)
        self.assertIn("NVreg_RestrictProfilingToAdminUsers=0", done.stderr)
        self.assertEqual(list((self.folder / "out").iterdir()), [])

    def test_the_binary_s_refusal_is_bad_usage(self):
        plan = {"says": "unknown variant 'sharde'", "profiles": False, "status": 2}
        self.assertIn("sharde", self.profile(plan=plan, status=2).stderr)

    def test_missing_ncu(self):
        self.assertIn("CUDA toolkit", self.profile(NCU="absent-ncu", status=1).stderr)

    def test_bad_usage(self):
        self.assertIn("not one of blur", self.profile("--op", "blurr", status=2).stderr)
        self.assertIn("--csv", self.profile("--csv", "times.csv", status=2).stderr)
