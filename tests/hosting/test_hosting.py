"""Python functions in the real harness, on the fake device. Its arrays are the host's memory."""

import contextlib
import csv
import ctypes
import dataclasses
import itertools
import math
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from cli_fixtures import BIN, ROOT

sys.path.insert(0, str(ROOT / "scripts"))

# isort: split
import pixbench
from pixbench import catalogue, peers
from pixbench.hosting import files, frameworks, functions, harness, interface
from pixbench.peers import torch
from pixbench.tool import InputError

FAKE = BIN.parent / "tests/fake"
TYPES = {"|u1": ctypes.c_uint8, "<f4": ctypes.c_float, "<i4": ctypes.c_int32, "<i8": ctypes.c_int64}


class Array:
    def __init__(self, source):
        self.source, self.memory = source, frameworks.Memory.of(source)
        self.shape, self.__cuda_array_interface__ = (
            self.memory.shape,
            source.__cuda_array_interface__,
        )

    @classmethod
    def new(cls, *shape, typestr="|u1", strides=None):
        room = (TYPES[typestr] * (math.prod(shape) + 16))()
        start = -(-ctypes.addressof(room) // 16) * 16
        array = cls(frameworks.Borrowed(frameworks.Memory(start, typestr, shape, strides)))
        array.room = room
        return array

    def __len__(self):
        return self.shape[0]

    def places(self):
        return itertools.product(*map(range, self.shape))

    def at(self, *place):
        offset = sum(i * stride for i, stride in zip(place, self.memory.strides))
        return TYPES[self.memory.typestr].from_address(self.memory.address + offset)

    def fill(self, value):
        for place in self.places():
            self.at(*place).value = value(*place)
        return self


PLAIN = frameworks.Framework(
    Array,
    lambda handle: "the stream",
    contextlib.nullcontext,
    Array.new,
    lambda to, source: to.fill(lambda *place: source.at(*place).value),
)


def mean(x, radius, half=0):
    def at(y, column, *channel):
        rows, columns = (
            range(max(0, i - radius), min(n, i + radius + 1)) for i, n in zip((y, column), x.shape)
        )
        window = [x.at(j, i, *channel).value for j in rows for i in columns]
        return int(sum(window) / len(window) + half)

    return at


def fills(x, out, radius):
    out.fill(mean(x, radius))


@unittest.skipUnless((FAKE / "lib/pixbench/harness.so").exists(), "needs cmocka")
class Hosted(unittest.TestCase):
    def setUp(self):
        for patch in (
            mock.patch.dict(os.environ, PIXBENCH_BIN=str(FAKE / "bin")),
            mock.patch.dict(frameworks.MAKERS, plain=("os", lambda _: PLAIN)),
            mock.patch.object(peers, "installed", list),
        ):
            patch.start()
            self.addCleanup(patch.stop)

    def bench(self, function, op="blur", **flags):
        flags = {"size": (7, 5), "framework": "plain", "device": 0, **flags}
        result = pixbench.bench(function, op=op, **flags)
        return result, [row for row in result.rows if row["role"] == "user"]


class Bench(Hosted):
    def test_a_function_is_verified_timed_and_ranked_beside_its_rivals(self):
        result, mine = self.bench(fills, radius=[1, 2])
        self.assertTrue(result.ok, result)
        self.assertEqual([(row["radius"], row["median_us"]) for row in mine], [(1, 100), (2, 100)])
        self.assertEqual({(row["channels"], row["layout"]) for row in result.rows}, {(1, "packed")})
        self.assertGreater(mine[0]["floor_us"], 0)
        self.assertRegex(str(result), r"(?s)\n  fills +auto +100.0.*\n  tuned ")
        self.assertIn("<td>fills</td><td>ok</td>", result._repr_html_())

    def test_it_gets_views_of_every_layout(self):
        flags = {"layout": ["pitched", "crop"], "channels": [1, 3], "radius": 1}
        result, mine = self.bench(fills, **flags)
        self.assertEqual([row["status"] for row in mine], ["ok"] * 4, result)

    def test_a_returned_result_may_have_any_strides(self):
        for strides in (None, (1, 5)):
            result, _ = self.bench(lambda x, s=strides: Array.new(5, 7, strides=s).fill(mean(x, 2)))
            self.assertTrue(result.ok, result)

    def test_a_result_that_is_completed_after_the_stop_event_gets_no_time(self):
        late = []

        def leaves_it(x):
            late[:] = [Array.new(*x.shape), Array.new(*x.shape).fill(mean(x, 2))]
            return late[0]

        def finish_and_copy(to, source):
            PLAIN.copy(*late)
            PLAIN.copy(to, source)

        racing = PLAIN._replace(copy=finish_and_copy)
        with mock.patch.dict(frameworks.MAKERS, racing=("os", lambda _: racing)):
            _, [row] = self.bench(leaves_it, framework="racing")
        self.assertEqual((row["status"], row.get("median_us")), ("wrong", None))
        self.assertIn("another stream", row["reason"])

    def test_an_earlier_answer_does_not_complete_a_result(self):
        """As if an allocator always found the memory that last held this input's answer."""
        blocks = {}

        def empty(x):
            pixels = tuple(x.at(*place).value for place in x.places())
            return blocks.setdefault(pixels, Array.new(*x.shape))

        def whole(x):
            if x.shape != (5, 7):
                raise MemoryError  # which spares the diagnosis its large images
            return empty(x).fill(mean(x, 2))

        def half(x):
            if x.shape != (5, 7):
                raise MemoryError
            right, out = mean(x, 2), empty(x)
            return out.fill(lambda y, at: right(y, at) if y < 3 else out.at(y, at).value)

        def half_of_a_temporary(x):
            done = half(x)
            return Array.new(*x.shape).fill(lambda *place: done.at(*place).value)

        for function in (half, half_of_a_temporary):
            with self.subTest(function.__name__):
                self.assertTrue(self.bench(whole)[0].ok)
                _, [row] = self.bench(function)
                self.assertEqual((row["status"], row.get("median_us")), ("wrong", None))
                self.assertIn("on new noise", row["reason"])

    def test_other_operations_get_their_own_shapes(self):
        def counts(x):
            values = [x.at(*place).value for place in x.places()]
            return Array.new(256, typestr="<i8").fill(values.count)

        def conv(src, dst, mask, height, width):
            def at(y, x, c):
                near = [
                    (j, i) for j, i in mask.places() if 0 < y + j <= height and 0 < x + i <= width
                ]
                total = sum(
                    mask.at(j, i).value * src.at(y + j - 1, x + i - 1, c).value for j, i in near
                )
                return min(max(total, 0), 1)

            dst.fill(at)

        self.assertTrue(self.bench(counts, op="histogram", check=True)[0].ok)
        result, _ = self.bench(
            conv, op="conv", mask=[[0, 0.5, 0], [0, 0, 1], [-0.5, 0, 0]], check=True
        )
        self.assertTrue(result.ok, result)

    def test_a_wrong_function_is_diagnosed_and_shown(self):
        def rounds(x, out, radius):
            if x.shape[0] > 40:
                raise MemoryError
            out.fill(mean(x, radius, 0.5))

        result, [row] = self.bench(rounds, radius=1)
        self.assertEqual((result.ok, row["status"]), (False, "wrong"))
        self.assertIn("cause: it matches --rounding nearest", result.diagnosis)
        self.assertIn(result.diagnosis, str(result))
        self.assertEqual(list(result.images), ["difference-blur-rounds"])
        self.assertIn("<img", result._repr_html_())
        self.assertTrue(self.bench(rounds, radius=1, rounding="nearest")[0].ok)

    def test_an_exception_is_an_error_row_with_its_traceback(self):
        def fails(x):
            raise KeyError("<script>")

        result, [row] = self.bench(fails)
        self.assertEqual((row["status"], row["reason"]), ("error", "KeyError: '<script>'"))
        self.assertRegex(row["detail"], r"^Traceback.*\n  File .*test_hosting.py.*in fails\n")
        self.assertNotIn("<script>", result._repr_html_())

    def test_a_result_of_the_wrong_kind_is_named(self):
        for function, words in (
            (lambda x: None, "returned None"),
            (lambda x: [1], "returned list"),
            (lambda x: Array.new(5, 7, typestr="<f4"), "returned float32, and the result is uint8"),
            (lambda x: Array.new(3, 5), "returned the shape (3, 5), and the result has (5, 7)"),
            (lambda x: sys.exit(0), "SystemExit"),
        ):
            self.assertIn(words, self.bench(function)[1][0]["reason"])

    def test_bad_arguments_raise(self):
        for function, flags, words in (
            (fills, {"op": "sharpen"}, "not one operation: blur"),
            (fills, {"border": "wrap"}, "--border"),
            (fills, {"radios": 1}, "unknown flag"),
            (fills, {"framework": "numpy"}, "not one of torch"),
            (lambda x, k: x, {}, "nothing to pass as `k`"),
            (lambda x: x, {"radius": [1, 2]}, "not told the radius"),
        ):
            with self.subTest(words), self.assertRaisesRegex(ValueError, words):
                self.bench(function, **flags)

    def test_a_library_may_keep_the_stream_that_it_finds_during_a_run(self):
        libc, kept = ctypes.CDLL(None), []

        def keeps(x, out, radius):
            kept.append(ctypes.c_void_p(ctypes.c_void_p.in_dll(libc, "stderr").value))
            fills(x, out, radius)

        self.bench(keeps, radius=1)
        self.assertTrue(os.path.sameopenfile(libc.fileno(kept[0]), 2))

    def test_a_taken_name_is_changed_and_rows_can_be_saved(self):
        with tempfile.NamedTemporaryFile("r") as file:
            self.bench(fills, name="Tuned", radius=1, csv=file.name)
            self.assertEqual(
                [row["variant"] for row in csv.DictReader(file)], ["tuned", "my_tuned"]
            )


class Peers(Hosted):
    def test_torch_is_given_the_largest_radii_for_which_it_has_ways_of_its_own(self):
        def keep(case):
            return {"": lambda: case.image}

        def skipped(x):
            raise MemoryError

        ours = [
            dataclasses.replace(v, framework="plain", module="os", setup=keep)
            for v in torch.VARIANTS
        ]
        for op in ("blur", "gauss"):
            with self.subTest(op), mock.patch.object(peers, "variants", return_value=ours):
                result, _ = self.bench(skipped, op, radius=1000, pattern="white", variant="torch")
                statuses = [row["status"] for row in result.rows if row["variant"] == "torch"]
                self.assertEqual(statuses, ["ok"], result)


class Frameworks(Hosted):
    def guess(self, source, **modules):
        names = {name: type(sys)(package) for name, package in modules.items()}
        exec(source, names)
        return functions.variant_of(names["f"], catalogue.facts("blur"), "f").framework

    def test_the_most_telling_clue_decides(self):
        self.assertEqual(self.guess("def f(x): return tl.go(x)", tl="triton.language"), "torch")
        self.assertEqual(self.guess("def f(x): return cp.go(x)", cp="cupy", t="torch"), "cupy")
        self.assertEqual(self.guess("def f(x): return x", n="numba.cuda", cp="cupy"), "cupy")
        annotated = "class T: __module__ = 'torch'\ndef f(x: T): return cp.go(x)"
        self.assertEqual(self.guess(annotated, cp="cupy"), "torch")

    def test_an_annotation_counts_when_it_is_postponed(self):
        start = "from __future__ import annotations\nclass T: __module__ = 'torch'\n"
        for annotation in ("T", "th.Tensor", "torch.Tensor", "'th.Tensor'"):
            source = f"{start}def f(x: {annotation}): return cp.go(x)"
            self.assertEqual(self.guess(source, cp="cupy", th="torch"), "torch")

    def test_doubt_is_an_error(self):
        with self.assertRaisesRegex(InputError, "annotate its first parameter"):
            self.guess("def f(x): return x", cp="cupy", t="torch")
        with self.assertRaisesRegex(InputError, "JAX"):
            self.guess("def f(x): return jnp.go(x)", jnp="jax.numpy")


class Files(Hosted):
    def found(self, source, op="", call=""):
        with tempfile.TemporaryDirectory() as folder, mock.patch.object(sys, "argv", ["x"]):
            file = Path(folder, "torch.py")
            file.write_bytes(b"\xef\xbb\xbf" + source.replace("\n", "\r\n").encode())
            with mock.patch.object(functions, "_guess_framework", lambda *_: "plain"):
                return files.variants_in(file, op, call)

    def test_functions_are_found_by_name_or_alone(self):
        two = (
            "def box_blur(x): pass\ndef toGray(x): pass\ndef _blur(x): pass\ndef test_blur(): pass"
        )
        self.assertEqual(
            [(v.op, v.name) for v in self.found(two)], [("blur", "box_blur"), ("gray", "to_gray")]
        )
        self.assertEqual([v.name for v in self.found(two, "gray")], ["to_gray"])
        alone = "def smooth(x): pass\ndef main(): pass\nif __name__ == '__main__': 1 / 0"
        self.assertEqual([v.name for v in self.found(alone, "blur")], ["smooth"])

    def test_a_call_is_a_name_or_an_expression(self):
        source = f"from {__name__} import fills\ndef odd(k, a, b): fills(b, a, k // 2)"
        for call in ("fills", "odd(2 * radius + 1, out, in)"):
            with tempfile.NamedTemporaryFile("r") as log:
                words = ["x", "--yours", "--check", "--size=6x4", "--radius=1,2"]
                self.assertEqual(
                    harness.run(words, self.found(source, "blur", call), Path(log.name)), 0
                )
                self.assertIn("2 cases: 2 right", log.read())

    def test_what_cannot_run_says_why(self):
        for source, op, call, words in (
            ("def a(x): pass\ndef b(x): pass", "blur", "", "which has: a, b"),
            ("def a(x): pass", "", "a", "say what it computes"),
            ("def a(x): pass", "blur", "b(in)", "has no `b`"),
            ("def a(x): pass", "blur", "a(in", "no Python expression"),
            ("import absent_module", "", "", "(?s)imported: ModuleNotFoundError.*line 1"),
        ):
            with self.subTest(words), self.assertRaisesRegex(InputError, words):
                self.found(source, op, call)


class Interface(unittest.TestCase):
    def test_the_structures_are_those_of_the_headers(self):
        from pixbench.arrays.library import Description

        renamed = {"image": "in", "source": "from"}
        kinds = {"pix_desc": Description}
        kinds.update(
            {
                f"pb_{name.lower()}": getattr(interface, name)
                for name in ("Image", "Card", "Choices", "Job", "Copy", "Deviation", "Variant")
            }
        )
        lines = ['#include "kernels/variant.h"', '#include "kernels/lib/pixbench.h"']
        for name, kind in kinds.items():
            facts = [f"sizeof({name}) == {ctypes.sizeof(kind)}"]
            facts += [
                f"offsetof({name}, {renamed.get(f, f)}) == {getattr(kind, f).offset}"
                for f, _ in kind._fields_
            ]
            lines += [f'_Static_assert({fact}, "");' for fact in facts]
        bits = {name: bit for name, bit in vars(interface).items() if name.startswith("ANY_")}
        lines += [f'_Static_assert(PB_{name} == {bit}, "");' for name, bit in bits.items()]
        command = ["cc", "-fsyntax-only", f"-I{ROOT}", "-x", "c", "-"]
        done = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
