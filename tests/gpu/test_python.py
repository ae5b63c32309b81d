"""`import pixbench` on a card, with whichever frameworks are installed."""

import itertools
import os
import sys
import threading
import time
import unittest
from unittest import mock

from test_brought import BUILT, needs
from test_sampler import CARD, CARDS, ROOT

sys.path.insert(0, str(ROOT / "scripts"))
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

# isort: split
import pixbench
from pixbench.arrays import plans

DEVICE = int(CARD[1])
WITH_SCRATCH = (
    lambda x, out=None: pixbench.histeq(x, out=out),
    lambda x, out=None: pixbench.blur(x, 100, out=out),
    lambda x, out=None: pixbench.gauss(x, 200, out=out),
    lambda x, out=None: pixbench.radial(x, 8, out=out),
    lambda x, out=None: pixbench.gauss(x, 4, out=out),  # It has only tables.
)


def replace_plans(small):
    plans._plan.cache_clear()
    for i in range(100):
        pixbench.gauss(small, sigma=0.5 + i * 0.7)


@unittest.skipUnless(CARDS, "no GPU")
class OnTheCard(unittest.TestCase):
    def setUp(self):
        patch = mock.patch.dict(os.environ, PIXBENCH_BIN=str(BUILT))
        patch.start()
        self.addCleanup(patch.stop)

    def row(self, function, op="blur", **flags):
        flags = {"size": "2001x1001", "name": "mine", "variant": "mine", "device": DEVICE, **flags}
        self.result = pixbench.bench(function, op=op, **flags)
        [row] = self.result.rows
        return row


@needs("torch")
class Torch(OnTheCard):
    def setUp(self):
        super().setUp()
        import torch

        if not torch.cuda.is_available():
            self.skipTest("this PyTorch cannot use the card")
        self.torch = torch
        torch.manual_seed(1)
        torch.cuda.set_device(DEVICE)

    def noise(self, *shape):
        return self.torch.randint(256, shape, dtype=self.torch.uint8, device="cuda")

    def mean(self, x, radius=2):
        pool = self.torch.nn.functional.avg_pool2d
        return pool(x.float()[None], 2 * radius + 1, 1, radius, count_include_pad=False)[0].byte()

    def test_the_host_stays_out_of_the_time_or_is_reported(self):
        def slow_host(x):
            floats = x.float()
            time.sleep(0.001)
            return self.mean(floats)

        def waits(x):
            self.torch.cuda.synchronize()
            return self.mean(x)

        plain, slow, waiting = (
            self.row(f, framework="torch", radius=2) for f in (self.mean, slow_host, waits)
        )
        self.assertEqual([row["includes_host"] for row in (plain, slow, waiting)], [0, 0, 1])
        if not plain["contended"]:
            self.assertLess(slow["median_us"], plain["median_us"] + 100)
        self.assertIn("its times include the host's", str(self.result))

    def test_a_side_stream_gets_no_time_unless_it_is_forked_and_joined(self):
        cuda = self.torch.cuda
        side = cuda.Stream()
        for forks, joins, fills in itertools.product((False, True), repeat=3):

            def returning(x, forks=forks, joins=joins, to=None):
                if forks:
                    side.wait_stream(cuda.current_stream())
                with cuda.stream(side):
                    result = pixbench.blur(x, 2, out=to)
                if joins:
                    cuda.current_stream().wait_stream(side)
                return result

            def filling(x, out, run=returning):
                run(x, to=out)

            with self.subTest(forks=forks, joins=joins, fills=fills):
                row = self.row(filling if fills else returning, framework="torch", size="8k")
                self.assertEqual(row["status"], "ok" if forks and joins else "wrong", self.result)
                self.assertEqual("another stream" in row.get("reason", ""), "median_us" not in row)

    def test_every_operation_passes_the_harness_on_crops_and_batches(self):
        for op, function, flags in (
            (
                "blur",
                lambda x, out: pixbench.blur(x, 4, border="reflect101", out=out),
                {"radius": 4, "border": "reflect101", "channels": 3},
            ),
            ("gauss", lambda x: pixbench.gauss(x, sigma=1.5), {"sigma": 1.5}),
            (
                "conv",
                lambda x, host_mask: pixbench.conv(x, host_mask),
                {"radius": 2, "clamp": False},
            ),
            (
                "gray",
                lambda x: pixbench.gray(x, weights=(0.2, 0.7, 0.1)),
                {"weights": (0.2, 0.7, 0.1)},
            ),
            ("histogram", lambda x: pixbench.histogram(x), {"pattern": "smooth"}),
            ("histeq", lambda x: pixbench.histeq(x, like="opencv"), {"like": "opencv"}),
            ("radial", lambda x, out: pixbench.radial(x, 8, out=out), {}),
        ):
            for batch in (None, 3) if op != "histogram" else (None,):
                with self.subTest(op, batch=batch):
                    case = {"size": "301x77", "layout": "crop", "batch": batch, "check": True}
                    row = self.row(function, op, framework="torch", **case, **flags)
                    self.assertEqual(row["status"], "ok", self.result)

    def test_a_crop_is_blurred_into_a_crop_and_nothing_else_is_written(self):
        x, canvas = self.noise(300, 500), self.noise(200, 400)
        expected = canvas.clone()
        expected[7:108, 3:304] = self.mean(x[11:112, 5:306], 4)
        pixbench.blur(x[11:112, 5:306], radius=4, out=canvas[7:108, 3:304])
        self.assertTrue(canvas.equal(expected))

    def test_a_call_can_be_captured(self):
        x, graph = self.noise(90, 130), self.torch.cuda.CUDAGraph()
        pixbench.blur(x, 2)
        with self.torch.cuda.graph(graph):
            result = pixbench.blur(x, 2)
        x.copy_(self.noise(90, 130))
        graph.replay()
        self.assertTrue(result.equal(self.mean(x)))

    def test_graphs_warmed_on_a_side_stream_replay_together_after_their_plans_have_gone(self):
        cuda = self.torch.cuda
        for function in WITH_SCRATCH:
            images = [self.noise(1080, 1920, 3) // k for k in (1, 3)]
            cuda.synchronize()
            with cuda.stream(cuda.Stream()):
                expected = [function(x) for x in images]
            graphs, results = [cuda.CUDAGraph() for _ in images], []
            for graph, x in zip(graphs, images):
                with cuda.graph(graph):
                    results.append(function(x))
            replace_plans(images[0][:64, :64])
            for _ in range(20):
                for graph in graphs:
                    with cuda.stream(cuda.Stream()):
                        graph.replay()
                cuda.synchronize()
                self.assertTrue(all(map(self.torch.equal, results, expected)))
        self.assertEqual(self.torch.rand(3, device="cuda").numel(), 3)

    def test_a_compiled_graph_outlives_its_plan(self):
        torch = self.torch

        @torch.library.custom_op("pixbench_test::soften", mutates_args=())
        def soften(x: torch.Tensor) -> torch.Tensor:
            return pixbench.gauss(x, 200)

        soften.register_fake(torch.empty_like)
        compiled = torch.compile(lambda x: soften(x), mode="reduce-overhead")
        x = self.noise(300, 500, 3).sort(0).values
        for _ in range(4):
            self.assertTrue(compiled(x).equal(pixbench.gauss(x, 200)))
            replace_plans(x[:64, :64])

    def test_scratch_memory_is_not_kept(self):
        cuda, x = self.torch.cuda, self.noise(2160, 3840, 3)
        out = pixbench.radial(x, 8)
        pixbench.gauss(x, 2, out=out)
        cuda.synchronize()
        free = cuda.mem_get_info()[0]
        for i in range(300):
            pixbench.radial(x[i:, i:], 8, out=out[i:, i:])
            pixbench.gauss(x, sigma=2 + i / 5, out=out)
        cuda.synchronize()
        self.assertLess(free - cuda.mem_get_info()[0], 256 << 20)

    def test_a_gradient_is_never_silently_wrong(self):
        torch = self.torch
        x, mask = torch.rand(8, 8, device="cuda"), torch.ones(3, 3)
        leaf = x.clone().requires_grad_()
        for name, arguments in (
            ("mask", {"x": x, "mask": mask.clone().requires_grad_()}),
            ("out", {"x": x, "mask": mask, "out": leaf * 1}),
        ):
            with self.assertRaisesRegex(RuntimeError, f"`{name}` .*requires a gradient"):
                pixbench.conv(**arguments)
        with torch.no_grad():
            self.assertTrue(pixbench.conv(leaf, mask).equal(pixbench.conv(x, mask)))
        with torch.inference_mode():
            pixbench.conv(x, mask, out=torch.empty_like(x))
        saved = self.noise(8, 8)
        loss = (leaf * saved).sum()
        pixbench.blur(self.noise(8, 8), 1, out=saved)
        with self.assertRaisesRegex(RuntimeError, "modified by an inplace operation"):
            loss.backward()

    def test_what_cannot_work_raises(self):
        x = self.noise(8, 9, 3)
        for kind, words, image, keywords in (
            (TypeError, "takes uint8 or .*, not float64", x.double(), {}),
            (TypeError, "not builtins.list", [[1]], {}),
            (ValueError, "not on a CUDA device", x.cpu(), {}),
            (ValueError, 'order="chw"', x.permute(2, 0, 1), {}),
            (ValueError, "contiguous copy", x[:, ::2], {}),
            (ValueError, "is not one of zero", x, {"border": "wrap"}),
            (ValueError, "radius", x, {"radius": -1}),
            (TypeError, "integer", x, {"radius": 1.5}),
            (ValueError, "overlaps", x, {"out": x}),
            (ValueError, "`out` has the shape", x, {"out": x[1:].clone()}),
            (TypeError, "`out` has the type", x, {"out": x.float()}),
            (ValueError, "not on the input's device", x, {"out": x.cpu()}),
        ):
            with self.subTest(words), self.assertRaisesRegex(kind, words):
                pixbench.blur(image, **{"radius": 1, **keywords})


@needs("cupy")
class CuPy(OnTheCard):
    def test_the_library_follows_the_current_stream(self):
        for function in (
            lambda x: pixbench.blur(x, 2),
            lambda x, out: pixbench.blur(x, 2, out=out),
        ):
            row = self.row(function, framework="cupy", layout="crop")
            self.assertEqual((row["status"], row["includes_host"]), ("ok", 0), self.result)

    def noise(self):
        import cupy
        import numpy

        cupy.cuda.Device(DEVICE).use()
        pixels = numpy.random.default_rng(1).integers(0, 256, (2160, 3840, 3), dtype="uint8")
        return cupy, cupy.asarray(pixels)

    def test_each_call_may_have_a_new_stream(self):
        cupy, noise = self.noise()
        images = [cupy.asarray(noise.get() // k) for k in (1, 2, 3, 4)]
        for function in WITH_SCRATCH:
            expected = [function(x).tobytes() for x in images]
            outs = [cupy.empty_like(x) for x in images]
            for _ in range(4):
                cupy.cuda.Device().synchronize()
                for x, out in zip(images, outs):
                    with cupy.cuda.Stream(non_blocking=True):
                        function(x, out)
                cupy.cuda.Device().synchronize()
                self.assertTrue([out.tobytes() for out in outs] == expected)

    def test_a_graph_outlives_its_plan(self):
        cupy, x = self.noise()
        for function in WITH_SCRATCH:
            expected, out = function(x), cupy.zeros_like(x)
            cupy.cuda.Device().synchronize()
            with cupy.cuda.Stream(non_blocking=True) as stream:
                stream.begin_capture()
                function(x, out)
                graph = stream.end_capture()
                replace_plans(x[:64, :64])
                bystander = cupy.full_like(x, 7)
                graph.launch(stream)
                self.assertTrue(
                    (out.get() == expected.get()).all() and (bystander.get() == 7).all()
                )

    def test_new_plans_do_not_wait_for_a_queued_callback(self):
        cupy, x = self.noise()
        out, done, answers = pixbench.gauss(x, 1), threading.Event(), []
        stream = cupy.cuda.get_current_stream()
        stream.launch_host_func(lambda _: answers.append(done.wait(5)), None)
        for i in range(30):
            plans._plan.cache_clear()
            pixbench.gauss(x, sigma=1 + 2 * i, out=out)
        done.set()
        stream.synchronize()
        self.assertEqual(answers, [True])


@needs("numba_cuda")
class Numba(OnTheCard):
    def test_a_kernel_on_its_default_stream_is_timed(self):
        from numba import cuda

        try:
            cuda.jit("void()")(lambda: None)
        except Exception as error:
            self.skipTest(f"this Numba cannot compile: {error}")

        @cuda.jit
        def luma(rgb, grey):
            x, y = cuda.grid(2)
            if y < grey.shape[0] and x < grey.shape[1]:
                grey[y, x] = (299 * rgb[y, x, 0] + 587 * rgb[y, x, 1] + 114 * rgb[y, x, 2]) // 1000

        def gray(x, out, width, height):
            luma[(width // 16 + 1, height // 16 + 1), (16, 16)](x, out)

        self.assertEqual(self.row(gray, "gray", framework="numba")["status"], "ok", self.result)


@needs("jax_cuda13_plugin")
class Jax(OnTheCard):
    def test_a_result_is_a_new_array_and_cannot_be_traced(self):
        import jax

        x = jax.numpy.zeros((5, 5), "uint8", device=jax.devices()[DEVICE]).at[2, 2].set(255)
        first, second = pixbench.blur(x, 1), pixbench.blur(x // 2, 1)
        self.assertEqual((first[2].tolist(), int(second[2, 2])), ([0, 28, 28, 28, 0], 14))
        with self.assertRaisesRegex(TypeError, "cannot change"):
            pixbench.blur(x, 1, out=first)
        with self.assertRaisesRegex(TypeError, "concrete array"):
            jax.jit(lambda y: pixbench.blur(y, 1))(x)
