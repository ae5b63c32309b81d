"""The operators of PyTorch, against PyTorch's own."""

import itertools
import sys
import unittest

from test_brought import needs
from test_python import DEVICE, OnTheCard, pixbench
from test_sampler import ROOT

BORDERS = ("zero", "replicate", "reflect", "reflect101", "valid")
MASK = [[0.5, -0.25, 0.125], [0.0, 1.0, 0.25], [-0.5, 0.75, 0.0625]]


@needs("torch")
class Operators(OnTheCard):
    device = f"cuda:{DEVICE}"

    def setUp(self):
        super().setUp()
        import torch

        if self.device != "cpu" and not torch.cuda.is_available():
            self.skipTest("this PyTorch cannot use the card")
        self.torch = torch
        torch.manual_seed(1)

    def noise(self, *shape, dtype="float32"):
        samples = self.torch.rand(shape, device=self.device)
        return samples.to(getattr(self.torch, dtype)).requires_grad_()

    def windows(self, x, masks, border):
        """(batch, channels, height, width) under a mask for each image, in doubles."""
        torch, radius = self.torch, masks.shape[-1] // 2
        if border == "clip":
            return self.windows(x, masks, "zero") / self.windows(torch.ones_like(x), masks, "zero")
        for axis in (2, 3) if border != "valid" else ():
            inside = list(range(x.shape[axis]))
            cycle = inside + (inside[::-1] if border == "reflect" else inside[-2:0:-1])
            span = range(-radius, len(inside) + radius)
            sources = {
                "zero": [at if at in inside else len(inside) for at in span],
                "replicate": [min(max(at, 0), inside[-1]) for at in span],
            }.get(border, [cycle[at % len(cycle)] for at in span])
            x = torch.cat([x, 0 * x], axis).index_select(axis, torch.tensor(sources).to(x.device))
        patches = x.double().unfold(2, 2 * radius + 1, 1).unfold(3, 2 * radius + 1, 1)
        return (patches * masks.to(x.device)[:, None, None, None]).sum((-2, -1))

    def bells(self, radius, sigmas):
        line = (
            -((self.torch.arange(-radius, radius + 1) / sigmas.cpu().double()[:, None]) ** 2) / 2
        ).softmax(1)
        return line[:, :, None] * line[:, None]

    def agree(self, x, got, expected):
        torch = self.torch
        tolerance = {torch.float32: 1e-5, torch.float16: 2e-3, torch.bfloat16: 2e-2}[x.dtype]
        self.assertEqual((got.dtype, got.shape), (x.dtype, expected.shape))
        weights = torch.rand_like(got)
        gradients = [torch.autograd.grad(y, x, weights.to(y.dtype))[0] for y in (got, expected)]
        for a, b in ((got, expected), gradients):
            self.assertLessEqual((a - b).abs().max(), tolerance * b.abs().max())

    def test_results_and_gradients_are_pytorchs_under_every_border(self):
        torch = self.torch
        sigmas, mask = torch.tensor([0.4, 2.0], device=self.device), torch.tensor(MASK)
        filters = (
            (lambda x, **k: pixbench.blur(x, 2, **k), torch.ones(1, 5, 5) / 25, ("clip",)),
            (lambda x, **k: pixbench.gauss(x, 3, sigma=sigmas, **k), self.bells(3, sigmas), ()),
            (lambda x, **k: pixbench.gauss(x, sigma=1, **k), self.bells(3, torch.ones(1)), ()),
            (lambda x, **k: pixbench.conv(x, MASK, **k), mask[None], ()),
            (lambda x, **k: pixbench.conv(x, mask, **k), mask[None], ()),
        )
        dtypes = itertools.cycle(("float32", "float16", "float32", "bfloat16", "float32"))
        for function, masks, more in filters:
            for border, size in itertools.product(BORDERS + more, ((9, 21), (1, 2))):
                if (border, size) != ("valid", (1, 2)):
                    x = self.noise(2, 3, *size, dtype=next(dtypes))
                    with self.subTest(border=border, masks=masks.shape, size=size, dtype=x.dtype):
                        planes = function(x, border=border, order="chw")
                        self.agree(x, planes, self.windows(x.double(), masks, border))
                        pixels = function(x.permute(0, 2, 3, 1), border=border).permute(0, 3, 1, 2)
                        self.agree(x, pixels, self.windows(x.double(), masks, border))

    def test_default_borders_a_clamp_and_grey_have_their_gradients(self):
        x, mask = self.noise(1, 4, 6, 7), self.torch.tensor([MASK])
        box = self.torch.ones(1, 3, 3) / 9
        self.agree(x, pixbench.blur(x[0, 0], 1), self.windows(x, box, "clip")[0, 0])
        self.agree(
            x, pixbench.blur(x[0, 0], 1, like="opencv"), self.windows(x, box, "reflect101")[0, 0]
        )
        clamped = pixbench.conv(x, MASK, clamp=True, order="chw")
        self.agree(x, clamped, self.windows(x, mask, "zero").clamp(0, 1))
        self.agree(
            x,
            pixbench.gray(x, order="chw"),
            0.299 * x[:, :1] + 0.587 * x[:, 1:2] + 0.114 * x[:, 2:3],
        )
        self.agree(x, pixbench.gray(x[0, :3].permute(1, 2, 0), weights=(0, 0.5, 0)), x[0, 1] / 2)

    def test_a_resize_has_pytorchs_result_and_gradient(self):
        torch, interpolate = self.torch, self.torch.nn.functional.interpolate
        for name, like, size in itertools.product(
            ("linear", "cubic"), (None, "opencv"), ((5, 7), (30, 21))
        ):
            x = self.noise(2, 3, 12, 20)
            with self.subTest(name, like=like, size=size):
                for order in "chw", "hwc":
                    image = x if order == "chw" else x.permute(0, 2, 3, 1)
                    got = pixbench.resize(
                        image, size[::-1], filter=name, like=like, order=order, out_order="chw"
                    )
                    self.agree(
                        x, got, interpolate(x.double(), size, mode=f"bi{name}", antialias=not like)
                    )
        x, listed = (
            self.noise(2, 3, 12, 20),
            [(1, 3, 2, 9, 7), (0, 0, 0, 20, 12), *[(1, 8, 5, 2, 4)] * 8],
        )
        boxes = torch.tensor(listed, dtype=torch.int32, device=self.device)
        crops = [
            x.double()[None, i, :, top : top + h, left : left + w] for i, left, top, w, h in listed
        ]
        expected = torch.cat(
            [interpolate(c, (6, 5), mode="bilinear", antialias=True) for c in crops]
        )
        got = pixbench.resize(
            x, width=5, height=6, order="chw", boxes=boxes, mean=0.5, std=(1, 2, 4)
        )
        self.agree(x, got, (expected - 0.5) / x.new_tensor([1, 2, 4]).view(3, 1, 1))
        self.assertEqual(
            pixbench.resize(x, (5, 6), order="chw", boxes=boxes[:0]).shape, (0, 3, 6, 5)
        )
        with self.assertRaisesRegex(TypeError, "`boxes` has the type torch.int64"):
            pixbench.resize(x, (5, 6), order="chw", boxes=boxes.long())

    def test_nv12_is_one_array_or_two_and_compiles(self):
        torch = self.torch
        frames = torch.tensor(
            [[120] * 4, [120] * 4, [90, 170] * 2], dtype=torch.uint8, device=self.device
        )

        def prepared(x, **more):
            return pixbench.resize(
                x, (3, 1), order="nv12", yuv=709, out_type=torch.float16, out_order="chw", **more
            )

        compiled = torch.compile(prepared, fullgraph=True, backend="aot_eager")
        for function in (prepared, compiled):
            for got in (function(frames), function(frames[:2], uv=frames[2:].view(1, 2, 2))):
                self.assertEqual((255 * got).round().tolist(), [[[n] * 3] for n in (196, 107, 41)])
        with self.assertRaisesRegex(ValueError, "nv12 needs `yuv`"):
            pixbench.resize(frames, (3, 1), order="nv12")

    def test_opcheck_passes(self):
        torch, x = self.torch, self.noise(2, 3, 12, 20)
        pixbench.blur(x, 1, order="chw")
        last = x.detach().contiguous(memory_format=torch.channels_last).requires_grad_()
        sigmas = torch.tensor([0.5, 2], device=self.device)
        for op, arguments in (
            ("blur", (x, None, 2, "chw")),
            ("gauss", (last, sigmas, 3, "chw", None, "reflect101")),
            ("conv", (x, torch.tensor(MASK), 1, "chw", None, "valid")),
            ("gray", (last, None, 0, "chw")),
            ("histogram", (x.detach()[0, 0],)),
            ("resize", (last, None, 0, "chw", *[None] * 6, [7, 5])),
        ):
            with self.subTest(op):
                torch.library.opcheck(getattr(torch.ops.pixbench, op).default, arguments)

    def test_channels_last_and_empty_batches_keep_their_form(self):
        torch, x = self.torch, self.noise(2, 3, 12, 20).detach()
        for image in (x, torch.cat([x, x], 1)):
            last = image.contiguous(memory_format=torch.channels_last)
            got = pixbench.gauss(last, 2, order="chw")
            torch.testing.assert_close(got, pixbench.gauss(image, 2, order="chw"))
            self.assertEqual(got.stride() == last.stride(), image is x)
        self.assertEqual(pixbench.gauss(x[:0], 2, border="valid", order="chw").shape, (0, 3, 8, 16))
        none = self.noise(0, 3, 12, 20)
        pixbench.GaussianBlur(5)(none).sum().backward()
        self.assertEqual(none.grad.shape, none.shape)

    def test_a_compiled_step_has_one_graph_for_every_batch(self):
        torch, mask = self.torch, self.torch.tensor(MASK)

        def step(x, sigmas):
            x = pixbench.gauss(x, 3, sigma=sigmas, border="reflect101", order="chw")
            x = pixbench.conv(pixbench.conv(x, MASK, order="chw"), mask, order="chw")
            return pixbench.gray(pixbench.blur(x, 1, border="valid", order="chw"), order="chw")

        compiled = torch.compile(step, fullgraph=True, dynamic=True, backend="aot_eager")
        for batch in (5, 7):
            x, sigmas = self.noise(batch, 3, 12, 20), self.noise(batch).detach() + 0.1
            with torch._dynamo.config.patch(error_on_recompile=True):
                self.agree(x, compiled(x, sigmas), step(x, sigmas))

    def test_a_graph_reads_the_sigmas_when_it_is_replayed(self):
        torch = self.torch
        x, sigmas = self.noise(2, 3, 12, 20).detach(), self.noise(2).detach()
        graph = torch.cuda.CUDAGraph()
        pixbench.gauss(x, 3, sigma=sigmas, order="chw")
        with torch.cuda.device(self.device), torch.cuda.graph(graph):
            got = pixbench.gauss(x, 3, sigma=sigmas, order="chw")
        sigmas += 1
        graph.replay()
        torch.testing.assert_close(got, self.windows(x, self.bells(3, sigmas), "replicate").float())

    def test_the_module_draws_a_sigma_for_each_image(self):
        torch, x = self.torch, self.noise(1, 3, 12, 20)
        expected = self.windows(x, self.bells(2, torch.tensor([1.5])), "reflect101")
        self.agree(x, pixbench.GaussianBlur((5, 5), 1.5)(x[0]), expected[0])
        module = torch.compile(
            pixbench.GaussianBlur(5, (0.5, 2)), fullgraph=True, backend="aot_eager"
        )
        levels = (255 * x.detach()).byte().repeat(2, 2, 1, 1, 1)
        self.assertEqual(len(module(levels).flatten(0, 1).unique(dim=0)), 4)
        with self.assertRaisesRegex(ValueError, "odd"):
            pixbench.GaussianBlur((3, 5))

    def test_what_has_no_gradient_raises(self):
        torch, x = self.torch, self.noise(2, 3, 12, 20)
        with self.assertRaisesRegex(RuntimeError, "not for a sigma"):
            pixbench.gauss(x.detach(), 2, sigma=self.noise(2), order="chw")
        with self.assertRaisesRegex(RuntimeError, "`sigma` requires a gradient"):
            pixbench.gauss(x.detach(), 2, sigma=self.noise(), order="chw")
        with self.assertRaisesRegex(RuntimeError, "`out`"):
            pixbench.gauss(x, 2, order="chw", out=torch.empty_like(x))
        with torch.autograd.forward_ad.dual_level(), self.assertRaisesRegex(
            RuntimeError, "forward"
        ):
            pixbench.blur(
                torch.autograd.forward_ad.make_dual(x.detach(), x.detach()), 1, order="chw"
            )

    @needs("torchvision")
    def test_the_example_has_torchvisions_gradients(self):
        sys.path.insert(0, str(ROOT / "examples/python"))
        import train_ssim

        with self.torch.compiler.set_stance("force_eager"):
            self.assertLess(train_ssim.main(4, 48, self.device)[2], 1e-3)


if __name__ == "__main__":
    unittest.main()
