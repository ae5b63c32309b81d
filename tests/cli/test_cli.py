"""The binaries as users and their scripts meet them, without a GPU."""

import json
import re
import resource
import shlex
import struct
import unittest

from cli_fixtures import IMAGE_BINARIES, ROOT, BinaryCase, limited, rows_of

# Scripts rely on these. A release may add to them, and takes none away.
FLAGS = """
    --op --variant --block --radius --channels --size --pattern --cache --input --mask --output
    --csv --diagnosis --device --quick --energy --lenient --check --profile --grid --list --cards
    --version --help
"""
COLUMNS = """
    op variant block radius width height channels input mask cache device role status reason
    differs psnr_db median_us min_us p25_us p75_us samples ci_pct floor_us floor_kind floor_share
    bytes flops mpix_per_s gb_per_s gflop_per_s kernels registers shared_bytes occupancy
    halo_overhead fits_l2 sm_clock_mhz throttle joules format commit build command started driver
    toolkit arch sms l2_bytes memory_bytes
"""
OPS = {
    "blur": ["blur"],
    "conv": ["conv"],
    "gauss": ["gauss"],
    "gray": ["gray"],
    "histeq": ["rgb2hsv", "histogram", "cdf", "equalize", "hsv2rgb", "histeq"],
    "radial": ["radial"],
}
ONE_CASE = "--variant cpu --size 9x7 --radius 1 --channels 1"


def documented(page):
    return set(re.findall(r"`([-\w]+)", (ROOT / "docs" / page).read_text(encoding="utf-8")))


class Extras(BinaryCase):
    def test_json_has_the_rows_of_the_csv_and_every_sample(self):
        name = 'a "b"\\\té.pgm'
        self.write(name, b"P5 2 2 255 abcd")
        flags = "--variant cpu --radius 1,2 --quick --csv a.csv --json -"
        objects = json.loads(self.succeed("blur", flags, f"--input={name}"))
        self.assertEqual(len(objects), 2)
        for row, found in zip(self.rows("a.csv"), objects):
            samples = found.pop("samples_us")
            self.assertEqual((len(samples), min(samples)), (found["samples"], found["min_us"]))
            self.assertEqual(list(found), list(row))
            self.assertEqual((found["input"], found["floor_us"]), (name, None))
            self.assertEqual(found["median_us"], float(row["median_us"]))

    def test_no_file_is_lost_to_it(self):
        self.write("old.json", b"earlier")
        self.complaint(2, "blur", f"{ONE_CASE} --json old.json --csv old.json/a")
        self.complaint(2, "blur", f"{ONE_CASE} --json old.json --csv ./old.json")
        self.assertIn("the same file", self.complaint(2, "blur", f"{ONE_CASE} --json - --csv -"))
        self.assertEqual((self.files(), self.read("old.json")), (["old.json"], b"earlier"))
        self.complaint(1, "blur", f"{ONE_CASE} --json /dev/full")

    def test_all_blocks_are_the_powers_of_two_from_32_to_1024_threads(self):
        listed = re.findall(
            r"(?m)^720p +(\d+)x(\d+)", self.succeed("gray", "--grid --size 720p --block 7x5,ALL")
        )
        sides = [(2**x, 2**y) for x in range(3, 11) for y in range(6) if 5 <= x + y <= 10]
        self.assertEqual([(int(x), int(y)) for x, y in listed], [(7, 5), *sides])


class Contract(BinaryCase):
    def test_the_flags_are_kept_and_documented(self):
        for binary in (*IMAGE_BINARIES, "device"):
            flags = set(re.findall(r"^  (--[-\w]+)", self.succeed(binary, "--help"), re.MULTILINE))
            self.assertEqual(set(FLAGS.split()) - flags, set())
        self.assertEqual(flags - documented("usage.md"), set())

    def test_the_columns_are_kept_and_documented(self):
        (row,) = rows_of(self.succeed("blur", ONE_CASE + " --csv -"))
        self.assertEqual(set(COLUMNS.split()) - set(row), set())
        self.assertEqual(set(row) - documented("results.md"), set())
        self.assertEqual(row["format"], "1")
        self.assertIn(row["commit"], self.succeed("blur", "--version"))

    def test_every_operation_is_listed_and_runs_on_the_cpu(self):
        for binary, ops in OPS.items():
            listed = [line.split()[:3] for line in self.succeed(binary, "--list").splitlines()]
            self.assertEqual([op for op, *rest in listed if rest == ["cpu", "cpu"]], ops)
            rows = rows_of(self.succeed(binary, "--variant cpu --size 33x17 --quick --csv -"))
            self.assertEqual({row["op"] for row in rows}, set(ops))
            for row in rows:
                self.assertEqual((row["status"], row["width"], row["floor_us"]), ("ok", "33", ""))
                self.assertRegex(row["device"], "^CPU: ")
                self.assertGreater(float(row["median_us"]), 0)

    def test_grid_figures(self):
        for binary in IMAGE_BINARIES:
            lines = self.succeed(binary, "--grid --block 16X16 --size=720p,1920X1080,4K")
            self.assertEqual(
                [line.split() for line in lines.splitlines()[1:]],
                [
                    ["720p", "16x16", "80x45", "3600", "921600", "0"],
                    ["1080p", "16x16", "120x68", "8160", "2088960", "15360"],
                    ["4k", "16x16", "240x135", "32400", "8294400", "0"],
                ],
            )

    def test_grid_counts_past_32_bits(self):
        lines = self.succeed("blur", "--grid --block 1024x1 --size 1x16777216").splitlines()
        self.assertEqual(lines[1].split()[-2:], [str(2**34), str(2**34 - 2**24)])

    def test_without_a_gpu_a_sweep_fails_and_says_what_works(self):
        built_with_cuda = " naive " in self.succeed("blur", "--list")
        if built_with_cuda:
            self.assertIn("--variant cpu", self.complaint(1, "blur", "--csv out.csv"))
        self.assertIn("--variant cpu", self.complaint(1, "blur", "--check"))
        self.assertNotIn("--variant cpu", self.complaint(1, "device", ""))
        self.assertEqual(self.succeed("blur", "--cards"), "")
        self.assertEqual(self.files(), [])

    def test_lenient_passes_over_another_binarys_flags(self):
        self.succeed("gray", "--lenient --op blur --radius 3 --csv out.csv")
        self.assertEqual(self.files(), [])


class Output(BinaryCase):
    def pixels(self, binary, flags):
        self.succeed(binary, flags + " --output out.raw")
        return self.read("out.raw")

    def test_an_impulse_blurs_to_28(self):
        self.succeed("blur", "--size 5x5 --pattern impulse --radius=1 --output out.pgm")
        edge, middle = bytes(5), bytes([0, 28, 28, 28, 0])
        self.assertEqual(self.read("out.pgm"), b"P5\n5 5\n255\n" + edge + 3 * middle + edge)

    def test_a_mask_is_not_flipped(self):
        self.write("in.ppm", b"P3 2 2 255  0 0 0  0 0 0  0 0 0  255 102 0")
        self.write("mask.csv", b"\xef\xbb\xbf0;0;0\r\n0;0;0\r\n0;0;0,5\r\n")
        floats = struct.unpack("12f", self.pixels("conv", "--input in.ppm --mask mask.csv"))
        self.assertEqual([round(value, 6) for value in floats], [0.5, 0.2] + 10 * [0])

    def test_gray_is_bt601_rounded_down(self):
        self.write("in.ppm", b"P3 4 1 255  255 0 0  0 255 0  0 0 255  255 255 255")
        self.assertEqual(list(self.pixels("gray", "--input in.ppm")), [76, 149, 29, 255])

    def test_histeq_is_the_default_op_and_lifts_flat_to_254(self):
        self.assertEqual(set(self.pixels("histeq", "--size 6x4 --pattern flat")), {254})
        flags = "--op histogram --size 6x4 --pattern flat --channels 1"
        bins = struct.unpack("256I", self.pixels("histeq", flags))
        self.assertEqual(bins, (0,) * 128 + (24,) + (0,) * 127)

    def test_an_input_is_tiled_and_its_conversion_told(self):
        self.write("in.pgm", b"P5 2 1 255 ab")
        self.assertEqual(self.pixels("blur", "--input in.pgm --radius 0 --size 3x2"), b"abaaba")
        note = self.complaint(0, "gray", "--input in.pgm --output out.raw")
        self.assertIn("in.pgm has 1 channel, converted to 3", note)

    def test_awkward_names_stay_text(self):
        for name in ("My Photo.PGM", '=1+1,"x";.pgm', "`touch x`$(touch y)<b>'", "-a\nb", "é%s%n"):
            with self.subTest(name=name):
                self.write(name, b"P5 2 1 255 ab")
                words = [f"--input={name}", f"--output={name}.pgm", f"--csv={name}.csv"]
                self.succeed("blur", "--variant cpu --radius 0", *words)
                self.assertEqual(self.read(name + ".pgm"), b"P5\n2 1\n255\nab")
                (row,) = self.rows(name + ".csv")
                self.assertEqual(row["input"], "'" + name if name[0] in "=-" else name)
                command = shlex.split(row["command"])
                self.assertEqual([command[0], *command[-3:]], ["pixbench-blur", *words])

    def test_no_folder_is_stored(self):
        private = self.folder / "private"
        private.mkdir()
        self.write("private/a.pgm", b"P5 2 1 255 ab")
        self.write("private/k.txt", b"1")
        names = {"input": "a.pgm", "mask": "k.txt", "output": "b.ppm", "csv": "c", "json": "j"}
        words = [f"--{flag}={private / name}" for flag, name in names.items()]
        self.succeed("conv", "--variant cpu --diagnosis", str(private), *words)
        for name in ("private/c", "private/j"):
            self.assertIn(
                b"pixbench-conv --variant cpu --diagnosis . --input=a.pgm", self.read(name)
            )
            self.assertNotIn(b"private", self.read(name))


class BadInput(BinaryCase):
    def assert_refused(self, binary, flags, cause):
        with self.subTest(flags=flags):
            cap = limited(resource.RLIMIT_AS, 4 << 30)
            out, err = self.finish(self.start(binary, flags + " --csv out.csv", preexec_fn=cap), 2)
            self.assertRegex(err, f"(?m)^pixbench-{binary}: .*{re.escape(cause)}")
            self.assertEqual(out, "")
            self.assertNotIn("out.csv", self.files())

    def test_flags(self):
        for flags, cause in {
            "--radius -1": "negative",
            "--radius 2x": "'2x'",
            "--radius 1001": "limit of 1000",
            "--size 0x0": "side of 0",
            "--size 0": "not a size",
            "--size 2000000000x2000000000": "too large",
            "--block 64x32": "more than 1024 threads",
            "--channels 2": "1, 3, 4",
            "--variant fastest": "is not one of cpu",
            "--sizes 4k": "unknown flag",
            "--output out.jpg": ".png",
            "--output out.pgm --radius 1,2 --variant cpu": "one case",
        }.items():
            self.assert_refused("blur", flags, cause)
        self.assertEqual(self.files(), [])

    def test_images_under_a_memory_cap(self):
        for contents, cause in {
            b"P6 2000000000 2000000000 255 abc": "too large",
            b"P6 40000 40000 255 abc": "truncated",
            b"P6 2 2 255 abc": "truncated",
            b"": "empty",
            b"GIF89a": "GIF files are not read; convert it to one of",
        }.items():
            self.write("in.ppm", contents)
            self.assert_refused("blur", "--variant cpu --input in.ppm", cause)
        self.assert_refused("blur", "--input missing.png", "No such file")

    def test_lost_bits_and_a_mask_that_brightens_get_a_note(self):
        for maxval, mask, noted in ((65535, b"1 2 1\n2 4 2\n1 2 1", True), (255, b"[1]", False)):
            self.write("in.pgm", b"P2 1 1 %d 9" % maxval)
            self.write("mask", mask)
            err = self.complaint(
                0, "conv", "--variant cpu --input in.pgm --mask mask --quick --type f16"
            )
            self.assertEqual(["scaled to f16" in err, "mask sums to 16" in err], [noted, noted])

    def test_masks_under_a_memory_cap(self):
        for contents, cause in {
            b"1 1\n1 1\n": "even",
            b"1 1 1\n1 1\n1 1 1\n": "ragged",
            b"nan\n": "not finite",
            b"1999999999 1999999999\n1\n": "too large",
        }.items():
            self.write("mask.txt", contents)
            self.assert_refused("conv", "--variant cpu --mask mask.txt", cause)

    def test_a_case_beyond_the_memory_cap_is_a_skipped_row(self):
        flags = "--variant cpu --size 40000x40000,4x4 --channels 4 --radius 1 --csv -"
        rows = rows_of(self.succeed("blur", flags, preexec_fn=limited(resource.RLIMIT_AS, 4 << 30)))
        outcomes = [(row["status"], row["reason"]) for row in rows]
        self.assertEqual(outcomes, [("skipped", "out of memory"), ("ok", "")])


if __name__ == "__main__":
    unittest.main()
