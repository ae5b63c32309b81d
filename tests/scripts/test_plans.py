"""Which plan a call on an array runs, with stand-ins for the library and for a framework."""

import contextlib
import ctypes
import itertools
import subprocess
import sys
import tempfile
import unittest
from types import SimpleNamespace
from unittest import mock

from cli_fixtures import ROOT

sys.path.insert(0, str(ROOT / "scripts"))

# isort: split
import pixbench
from pixbench.arrays import frameworks, library, plans


class Box:
    """Like a tensor of one number: it can change, and is hashed by its identity."""

    def __init__(self, value):
        self.value = value

    def __index__(self):
        return self.value

    def __float__(self):
        return float(self.value)


IMAGE = SimpleNamespace(shape=(4, 4, 3), dtype="uint8")
FLOATS = SimpleNamespace(shape=(4, 4), dtype="float32")


class Plans(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        """The library's own table, which is plain C."""
        with tempfile.TemporaryDirectory() as folder:
            source = ROOT / "kernels/lib/definition.c"
            subprocess.run(
                ["cc", "-shared", "-fPIC", source, "-lm", "-o", f"{folder}/table.so"], check=True
            )
            cls.table = ctypes.CDLL(f"{folder}/table.so")
        cls.table.pix_name_of.restype = cls.table.pix_last_message.restype = ctypes.c_char_p

    def setUp(self):
        self.made, self.scratch, self.stream, self.ran = [], 0, 0, []
        calls = SimpleNamespace(
            pix_name_of=self.table.pix_name_of,
            pix_output_format=self.table.pix_output_format,
            pix_last_message=self.table.pix_last_message,
            pix_plan_create=self.create,
            pix_plan_destroy=lambda _: None,
            pix_plan_scratch=lambda _: self.scratch,
            pix_fill_defaults=self.table.pix_fill_defaults,
            pix_run_tensors=lambda plan, _in, _out, _each, _uv, *rest: self.ran.append(
                (plan.value, *rest)
            ),
        )
        addresses = itertools.count(1000)
        framework = frameworks.Framework(
            lambda _: 0,
            lambda _: self.stream,
            id,
            lambda *_: lambda x: x,
            str,
            scratch=lambda *_: SimpleNamespace(data_ptr=lambda: next(addresses)),
        )
        for owner, name, stand_in in (
            (library, "load", lambda: calls),
            (frameworks, "of", lambda _: framework),
            (plans.driver, "on_device", contextlib.nullcontext),
            (plans, "tensor_in", lambda *_: 0),
        ):
            patch = mock.patch.object(owner, name, stand_in)
            patch.start()
            self.addCleanup(patch.stop)
        self.addCleanup(plans._plan.cache_clear)

    def create(self, handle, description):
        self.made.append(description._obj)
        handle._obj.value = len(self.made)

    def test_one_plan_serves_every_stream_and_each_run_has_its_own_scratch_memory(self):
        self.scratch = 3072
        for stream in (70, 80):
            self.stream = stream
            pixbench.histeq(IMAGE)
        self.assertEqual([plan.scratch for plan in self.made], [1])
        self.assertEqual(self.ran, [(1, 1000, 3072, 70), (1, 1001, 3072, 80)])

    def test_the_value_of_an_argument_counts_and_not_the_object(self):
        for call, read in (
            (lambda box: pixbench.gauss(IMAGE, 11, sigma=box), lambda plan: plan.sigma),
            (lambda box: pixbench.gauss(IMAGE, box), lambda plan: plan.radius),
            (lambda box: pixbench.blur(IMAGE, box), lambda plan: plan.radius),
            (lambda box: pixbench.radial(IMAGE, box), lambda plan: plan.radius),
            (lambda box: pixbench.conv(FLOATS, [[box]]), lambda plan: plan.weights[0]),
        ):
            box = Box(2)
            call(box)
            box.value = 1
            call(box)
            self.assertEqual(read(self.made[self.ran[-1][0] - 1]), 1)

    def test_a_radius_of_0_leaves_sigma_to_decide(self):
        pixbench.gauss(IMAGE, 0, sigma=2)
        self.assertEqual((self.made[0].radius, self.made[0].sigma), (6, 2))

    def test_the_library_gives_the_shape_and_the_type_of_a_result(self):
        for op, shape, result in (
            ("blur", (4, 5), ((4, 5), "uint8")),
            ("blur", (4, 5, 1), ((4, 5, 1), "uint8")),
            ("gray", (4, 5, 3), ((4, 5), "uint8")),
            ("gray", (2, 4, 5, 3), ((2, 4, 5, 1), "uint8")),
            ("histogram", (4, 5), ((256,), "int32")),
            ("histogram", (2, 4, 5, 1), ((2, 256), "int32")),
        ):
            description = plans.describe(shape, "uint8", plans.Definition(op))
            self.assertEqual(plans.result_of(shape, plans.Definition(op), description), result)

    def test_planes_and_the_border_valid_shape_the_result(self):
        for what, shape, result in (
            (("gauss", 1, "chw", None, "valid"), (2, 7, 4, 5), (2, 7, 2, 3)),
            (("gray", 0, "chw"), (4, 6, 5), (1, 6, 5)),
            (("blur", 1, "chw"), (0, 3, 6, 5), (0, 3, 6, 5)),
        ):
            description = plans.describe(shape, "bfloat16", plans.Definition(*what))
            self.assertEqual(
                plans.result_of(shape, plans.Definition(*what), description), (result, "bfloat16")
            )

    def test_a_resize_has_the_axes_of_its_input_or_of_its_boxes(self):
        nv12 = {"order": "nv12", "yuv": "709"}
        for more, shape, boxes, has_uv, result in (
            ({}, (4, 5), None, False, (2, 7)),
            ({}, (4, 5), 3, False, (3, 2, 7, 1)),
            ({"out_order": "chw"}, (6, 4, 5, 3), None, False, (6, 3, 2, 7)),
            ({"order": "chw"}, (6, 9, 4, 5), 0, False, (0, 9, 2, 7)),
            (nv12, (6, 4), None, False, (2, 7, 3)),
            (nv12, (5, 6, 4, 1), None, False, (5, 2, 7, 3)),
            (nv12, (5, 3, 1), None, True, (5, 2, 7, 3)),
        ):
            what = plans.Definition("resize", to=(7, 2), **more)
            description = plans.describe(shape, "uint8", what, boxes, has_uv)
            self.assertEqual(plans.result_of(shape, what, description, boxes, has_uv)[0], result)
        with self.assertRaisesRegex(ValueError, 'would fit order="chw"'):
            plans.describe((3, 40, 50), "uint8", plans.Definition("resize", to=(7, 2)))

    def test_a_shape_that_does_not_fit_names_the_order_that_would(self):
        with self.assertRaisesRegex(ValueError, 'would fit order="chw"'):
            pixbench.gauss(SimpleNamespace(shape=(8, 3, 224, 224), dtype="float16"), 2)
        with self.assertRaisesRegex(ValueError, 'would fit order="hwc"'):
            pixbench.gray(SimpleNamespace(shape=(8, 9, 3), dtype="uint8"), order="chw")

    def test_a_refusal_names_what_the_operation_takes(self):
        with self.assertRaisesRegex(TypeError, "histogram takes uint8 or float32, not int32"):
            pixbench.histogram(SimpleNamespace(shape=(4, 4), dtype="int32"))
        with self.assertRaisesRegex(ValueError, "'clip' is not one of zero, replicate, reflect"):
            pixbench.gauss(IMAGE, 1, border="clip")
        with self.assertRaisesRegex(ValueError, "wrong `channels`: histogram takes 1"):
            pixbench.histogram(IMAGE)

    def test_a_stream_of_cupy_12_is_asked_for_without_a_device(self):
        cuda = SimpleNamespace(get_current_stream=lambda: SimpleNamespace(ptr=5))
        cupy = SimpleNamespace(cuda=cuda, ndarray=None, dtype=None)
        self.assertEqual(frameworks._cupy(cupy).stream(0), 5)


class Header(unittest.TestCase):
    def test_python_has_the_values_and_the_layout_of_the_c_header(self):
        facts = {}
        for struct, kind in (("pix_desc", library.Description), ("pix_format", library.Format)):
            for name, _ in kind._fields_:
                facts[f"offsetof({struct}, {name})"] = getattr(kind, name).offset
            facts[f"sizeof({struct})"] = ctypes.sizeof(kind)
        [facts["PIX_OUT_OF_MEMORY"]] = (n for n, e in library.ERRORS.items() if e is MemoryError)
        source = "".join(f'_Static_assert({c} == {n}, "{c}");\n' for c, n in facts.items())
        command = ["cc", "-fsyntax-only", "-include", ROOT / "kernels/lib/pixbench.h", "-xc", "-"]
        done = subprocess.run(command, input=source, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
