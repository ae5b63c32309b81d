"""Operations that a NumPy function defines, in the real harness on the fake device."""

import contextlib
import csv
import importlib.util
import io
import os
import subprocess
import sys
import tempfile
import types
import unittest
from pathlib import Path
from unittest import mock

from cli_fixtures import BIN, ROOT

sys.path.insert(0, str(ROOT / "scripts"))

# isort: split
import pixbench
from pixbench import peers
from pixbench.hosting import frameworks, references
from pixbench.tool import InputError

FAKE = BIN.parent / "tests/fake"
np = importlib.util.find_spec("numpy") and importlib.import_module("numpy")


def view(borrowed):
    holder = types.SimpleNamespace(__array_interface__=borrowed.__cuda_array_interface__)
    return np.asarray(holder)


# The fake device's memory is the host's.
HOST = frameworks.Framework(view, lambda handle: None, contextlib.nullcontext, None)


def sharpen(image, amount):
    return image + amount * (image - np.roll(image, 1, axis=1))


@unittest.skipUnless(np and (FAKE / "lib/pixbench/harness.so").exists(), "needs NumPy and cmocka")
class InPython(unittest.TestCase):
    def setUp(self):
        for patch in (
            mock.patch.dict(os.environ, PIXBENCH_BIN=str(FAKE / "bin")),
            mock.patch.dict(frameworks.MAKERS, host=("os", lambda _: HOST)),
            mock.patch.object(peers, "installed", list),
        ):
            patch.start()
            self.addCleanup(patch.stop)

    def bench(self, kernel, reference, **flags):
        flags = {"size": (40, 33), "framework": "host", "device": 0, **flags}
        return pixbench.bench(kernel, reference=reference, **flags)

    def itself(self, reference, **flags):
        def kernel(x, out):
            out[...] = reference(x)

        return self.bench(kernel, reference, **flags)

    def test_parameters_are_swept_passed_and_stored(self):
        seen = set()

        def kernel(x, out, amount):
            seen.add((amount, type(amount), x.dtype.name, x.shape))
            out[...] = sharpen(x, np.float32(amount))

        result = self.bench(kernel, sharpen, params={"amount": [-0.5, 1]}, type="f32", channels=1)
        self.assertTrue(result.ok, result)
        self.assertEqual(seen, {(a, float, "float32", (33, 40)) for a in (-0.5, 1)})
        self.assertEqual([float(row["amount"]) for row in result.rows], [-0.5, 1])
        for row in result.rows:
            stored = [row[name] for name in ("op", "params", "type", "format", "bytes")]
            self.assertEqual(stored, ["sharpen", "amount", "f32", 3, 2 * 4 * 40 * 33])
            self.assertGreater(row["floor_us"], 0)

    def test_any_value_reaches_both_functions_as_it_was_given(self):
        values, seen = ["Two, Words", None, (1, 2), True], []

        def reference(x, mode):
            seen.append(mode)
            return x

        def kernel(x, out, mode):
            out[...] = x if any(mode is each for each in values) else 0

        result = self.bench(kernel, reference, params={"mode": values})
        self.assertEqual([row["status"] for row in result.rows], ["ok"] * 4, result)
        self.assertEqual(set(seen), set(values))

    def test_several_kernels_are_ranked_and_a_wrong_one_gets_no_time(self):
        def right(x, out):
            out[...] = 255 - x

        def wrong(x, out):
            out[...] = 255 - x
            out[-1, -1] += 1

        result = self.bench([right, wrong], lambda x: 255 - x)
        verdicts = {row["variant"]: (row["status"], "median_us" in row) for row in result.rows}
        self.assertEqual(verdicts, {"right": ("ok", True), "wrong": ("wrong", False)})
        self.assertIn("pixel (39, 32)", result.rows[1]["reason"])

    def test_the_result_gives_the_format(self):
        for reference, flags, written in (
            (lambda x: x[::2, 1:].astype("i2") - 300, {}, 2 * 17 * 39),
            (lambda x: x > 99, {"channels": 3}, 3 * 33 * 40),
            (lambda x: np.stack([x, x / 7]), {}, 4 * 2 * 33 * 40),
            (lambda x: x[..., :2] @ np.ones(2, "u2"), {"channels": 3, "type": "u16"}, 2 * 33 * 40),
            (lambda x: x[1] - x[0], {"channels": 3, "type": "f16", "order": "chw"}, 2 * 33 * 40),
            (lambda x: np.bincount(x.ravel() // 16, minlength=16), {}, 4 * 16),
            (np.sum, {}, 4),
        ):
            with self.subTest(flags=flags, written=written):
                result = self.itself(reference, layout=["packed", "crop"], **flags)
                self.assertTrue(result.ok, result)
                read = 33 * 40 * flags.get("channels", 1) * (2 if "type" in flags else 1)
                self.assertEqual([row["bytes"] for row in result.rows], [read + written] * 2)

    def test_a_planar_batch_has_four_axes_and_its_reference_three(self):
        shapes = set()

        def reference(x):
            return x[::-1, :, :-1]

        def kernel(x, out):
            shapes.add((x.shape, out.shape, int(np.bitwise_or.reduce(x, None))))
            out[...] = x[:, ::-1, :, :-1]

        result = self.bench(kernel, reference, type="u16", order="chw", channels=3, batch=17)
        self.assertTrue(result.ok, result)
        self.assertIn(((17, 3, 33, 40), (17, 3, 33, 39), 0xFFFF), shapes)

    def test_floats_are_held_to_their_own_scale(self):
        def zeros(x, out):
            out[...] = 0

        def in_fp16(x, out):
            out[...] = x.astype("f2")

        self.assertFalse(self.bench(zeros, lambda x: x * 1e-7, type="f32").ok)
        self.assertFalse(self.bench(in_fp16, lambda x: x, type="f32").ok)
        self.assertTrue(self.itself(lambda x: np.where(x > 0.5, x, np.nan), type="f32").ok)

    def test_a_reference_of_colour_gets_colour(self):
        self.assertEqual(self.itself(lambda x: x[..., 1]).rows[0]["channels"], 3)

    def test_a_check_keeps_to_the_radii_and_skips_what_has_no_result(self):
        def reference(x, radius):
            return np.lib.stride_tricks.sliding_window_view(x, 2 * radius + 1, 1).max(-1)

        def kernel(x, out, radius):
            out[...] = reference(x, radius)

        flags = {"params": {"radius": [1, 6]}, "check": True, "quick": True, "size": None}
        result = self.bench(kernel, reference, **flags)
        self.assertTrue(result.ok, result)
        self.assertEqual({row["radius"] for row in result.rows}, {1, 6})
        for row in result.rows:
            self.assertEqual(row["status"] == "ok", row["width"] > 2 * row["radius"], row)

    def test_a_reference_that_fails_is_an_error_and_says_so(self):
        def large(x):
            return x if x.size < 10**5 else 1 // 0

        for reference, size, words in (
            (large, (400, 400), "ZeroDivisionError"),
            (lambda x: x[: 1 + int(x.any())], (40, 33), "depends on the pixels"),
            (lambda x: x.astype("i8") << 40, (40, 33), "does not fit in i32"),
        ):
            [row] = self.bench(lambda x, out: None, reference, size=size).rows
            self.assertEqual(row["status"], "error")
            self.assertRegex(row["reason"], f"the reference fails: .*{words}")

    def test_bad_arguments_raise_and_leave_no_operation_behind(self):
        for reference, flags, words in (
            (sharpen, {}, "amount"),
            (lambda x: x * 1j, {}, "complex"),
            (np.negative, {"params": {"samples": 1}}, "'samples' is taken"),
            (np.negative, {"params": {"size": 3}}, "'size' is taken"),
            (np.negative, {"params": {"Gain": 3}}, "is no name"),
            (np.negative, {"params": {"k": []}}, "needs values"),
            (np.negative, {"params": {"radius": 0.5}}, "a whole number"),
            (np.negative, {"params": {f"k{i}": 1 for i in range(20)}}, "at most 12"),
            (np.negative, {"op": "blur"}, "either op"),
        ):
            with self.subTest(words), self.assertRaisesRegex(ValueError, words):
                self.itself(reference, **flags)
        self.assertTrue(self.itself(np.negative).ok)


@unittest.skipUnless(np and (BIN / "pixbench").exists(), "needs NumPy and the binaries")
class BesideABinary(unittest.TestCase):
    def run_with(self, source, *flags):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "blur.py").write_text(source)
            command = [sys.executable, ROOT / "scripts/py", "--reference=blur.py", f"--bin={BIN}"]
            command += [f"--become={BIN / 'pixbench'}", "--op=my_blur", "--size=9x8", "--csv=-"]
            return subprocess.run([*command, *flags], cwd=folder, capture_output=True, text=True)

    def test_what_it_prints_stays_out_of_the_rows(self):
        source = "def f(x, edge_gain):\n    print('hello')\n    return x * edge_gain"
        done = self.run_with(source, "--params=edge-gain = 1, 2.5", "--edge-gain=4")
        [row] = csv.DictReader(io.StringIO(done.stdout))
        self.assertEqual((row["status"], row["edge_gain"], row["bytes"]), ("ok", "4", "360"))

    def test_a_file_that_cannot_serve_is_bad_input(self):
        for source, words in (("import absent", "absent"), ("def f(x): 0\ndef g(x): 0", "f, g")):
            done = self.run_with(source)
            self.assertEqual(done.returncode, 2)
            self.assertIn(words, done.stderr)

    def test_a_server_that_dies_fails_the_run(self):
        done = self.run_with("import os\ndef f(x): return os._exit(0) if x.size == 72 else x")
        self.assertEqual(done.returncode, 1)
        self.assertIn("the reference's process has ended", done.stdout)


class Params(unittest.TestCase):
    def test_as_people_type_them(self):
        typed = " amount = 0.5, 1;k=3 ,-5  mode=Fast,true"
        read = {"amount": [0.5, 1], "k": [3, -5], "mode": ["Fast", True]}
        self.assertEqual(references.parse_params(typed), read)
        with self.assertRaisesRegex(InputError, "NAME=VALUES"):
            references.parse_params("0.5,1")
