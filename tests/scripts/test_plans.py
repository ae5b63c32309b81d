"""Which plan a call on an array runs, with stand-ins for the library and for a framework."""

import contextlib
import ctypes
import itertools
import subprocess
import sys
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


class Plans(unittest.TestCase):
    def setUp(self):
        self.made, self.scratch, self.stream, self.ran = [], 0, 0, []
        calls = SimpleNamespace(
            pix_plan_create=self.create,
            pix_plan_destroy=lambda _: None,
            pix_plan_scratch=lambda _: self.scratch,
            pix_run_dlpack_with_scratch=lambda plan, _in, _out, *rest: self.ran.append(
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
        self.assertEqual([plan.scratch for plan in self.made], [library.SCRATCH_PER_RUN])
        self.assertEqual(self.ran, [(1, 1000, 3072, 70), (1, 1001, 3072, 80)])

    def test_the_value_of_an_argument_counts_and_not_the_object(self):
        for call, read in (
            (lambda box: pixbench.gauss(IMAGE, 11, sigma=box), lambda plan: plan.sigma),
            (lambda box: pixbench.gauss(IMAGE, box), lambda plan: plan.radius),
            (lambda box: pixbench.blur(IMAGE, box), lambda plan: plan.radius),
            (lambda box: pixbench.radial(IMAGE, box), lambda plan: plan.radius),
            (lambda box: pixbench.gray(IMAGE, weights=[box, 0, 0]), lambda plan: plan.weights[0]),
        ):
            box = Box(1)
            call(box)
            box.value = 2
            call(box)
            self.assertEqual(read(self.made[self.ran[-1][0] - 1]), 2)

    def test_a_radius_of_0_leaves_sigma_to_decide(self):
        pixbench.gauss(IMAGE, 0, sigma=2)
        self.assertEqual((self.made[0].radius, self.made[0].sigma), (0, 2))

    def test_a_stream_of_cupy_12_is_asked_for_without_a_device(self):
        cuda = SimpleNamespace(get_current_stream=lambda: SimpleNamespace(ptr=5))
        cupy = SimpleNamespace(cuda=cuda, ndarray=None, dtype=None)
        self.assertEqual(frameworks._cupy(cupy).stream(0), 5)


class Header(unittest.TestCase):
    def test_python_has_the_values_and_the_layout_of_the_c_header(self):
        operations = ("BLUR", "GAUSS", "CONV", "GRAY", "HISTOGRAM", "HISTEQ", "RADIAL")
        facts = {f"PIX_{name}": getattr(library, name) for name in (*operations, "SCRATCH_PER_RUN")}
        spelt = {"uint8": "U8", "float32": "F32", "type": "", "rounding": "ROUND_"}
        for field, values in library.NAMES.items():
            for value in values:
                name = spelt.get(field, f"{field}_") + spelt.get(value, value)
                facts[f"PIX_{name.upper()}"] = plans._choice(field, value)
        for name, _ in library.Description._fields_:
            facts[f"offsetof(pix_desc, {name})"] = getattr(library.Description, name).offset
        facts["sizeof(pix_desc)"] = ctypes.sizeof(library.Description)
        [facts["PIX_OUT_OF_MEMORY"]] = (n for n, e in library.ERRORS.items() if e is MemoryError)
        source = "".join(f'_Static_assert({c} == {n}, "{c}");\n' for c, n in facts.items())
        command = ["cc", "-fsyntax-only", "-include", ROOT / "kernels/lib/pixbench.h", "-xc", "-"]
        done = subprocess.run(command, input=source, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
