"""Every algorithm of the peers in PyTorch, on the CPU, against sums in doubles."""

import functools
import importlib.util
import itertools
import random
import sys
import types
import unittest
from pathlib import Path
from unittest import mock

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))

from pixbench import peers
from pixbench.hosting import interface
from pixbench.hosting.variant import Case
from pixbench.peers import inductor, torch_fp16
from pixbench.peers import torch as torch_peer

VARIANTS = {(v.op, v.name): v for v in (*torch_peer.VARIANTS, *torch_fp16.VARIANTS)}
BORDERS = ("zero", "replicate", "reflect", "reflect101")
SHAPES = ((1, 1, 1), (3, 2, 4), (131, 70, 3), (40, 270, 1))


def source(at, extent, border):
    while not 0 <= at < extent:
        if border in ("zero", "clip"):
            return None
        if border == "replicate" or extent == 1:
            return 0 if at < 0 else extent - 1
        edge = int(border == "reflect")
        at = -at - edge if at < 0 else 2 * extent - 2 + edge - at
    return at


class Versions(unittest.TestCase):
    def refusal(self, variant, version, radius=1, border="clip"):
        job = interface.Job(radius=radius)
        job.choices.border = interface.BORDERS.index(border)
        with mock.patch.dict(sys.modules, torch=types.SimpleNamespace(__version__=version)):
            return variant.refuses(job)

    def test_an_old_pytorch_is_skipped_with_the_reason(self):
        for variant in VARIANTS.values():
            self.assertIn(
                "needs PyTorch 2.8, and this is 2.6", self.refusal(variant, "2.6.0+cu124")
            )
            for version in ("2.8.0a0+git", "2.11.0", "3.0.0"):
                self.assertEqual(self.refusal(variant, version), "")

    def test_the_exact_blur_refuses_what_it_has_no_algorithm_for(self):
        refusal = functools.partial(self.refusal, VARIANTS["blur", "torch"], "2.8.0")
        self.assertEqual((refusal(127, "zero"), refusal(128, "clip")), ("", ""))
        self.assertIn("up to radius 127", refusal(128, "zero"))

    def test_one_package_brings_both_variants(self):
        with mock.patch("importlib.util.find_spec", lambda name: name == "torch"):
            self.assertEqual(peers.installed(), ["torch", "torch_fp16"])


@unittest.skipUnless(importlib.util.find_spec("torch"), "no PyTorch")
class Algorithms(unittest.TestCase):
    def setUp(self):
        import torch

        self.torch = torch
        torch.manual_seed(1)
        torch.set_num_threads(1)
        for patch in (
            mock.patch.object(torch, "compile", lambda f, **_: functools.partial(f)),
            mock.patch.object(torch, "bmm", self.bmm),
            mock.patch.object(inductor, "warn", self.fail),
        ):
            patch.start()
            self.addCleanup(patch.stop)

    def bmm(self, left, right, out=None, out_dtype=None):
        """As on a card, with sums in FP32. PyTorch must not have to copy a matrix for cuBLAS."""
        if left.dtype == self.torch.float32:
            return out.copy_(left @ right)
        self.assertEqual((left.dtype, right.dtype), (self.torch.float16,) * 2)
        if out is None:
            return (left.float() @ right.float()).half()
        self.assertEqual(out.dtype, out_dtype or left.dtype)
        for each in (left, right, out):
            (_, rows, columns), (batch, down, across) = each.shape, each.stride()
            self.assertTrue((across == 1 and down >= columns) or (down == 1 and across >= rows))
            self.assertEqual(
                [n % 8 for n in (batch, down * across, each.storage_offset())], [0] * 3
            )
        return out.copy_(left.float() @ right.float())

    def case(self, image, radius, border, mask=None):
        height, width, channels = image.shape
        given = {
            "image": image.squeeze(2),
            "mask": mask,
            "host_mask": [] if mask is None else mask.tolist(),
            "sigma": radius / 3,
            "sigmas": [radius / 3],
            "type": "u8" if mask is None else "f32",
            "order": "hwc",
        }
        shape = {"width": width, "height": height, "channels": channels}
        return Case(**{**dict.fromkeys(Case._fields), **given, **shape})._replace(
            radius=radius, border=border
        )

    def images(self, shape):
        """Noise, the extremes of every sum, and black beside white."""
        noise = self.torch.randint(256, shape, dtype=self.torch.uint8)
        edge = noise * 0
        edge[shape[0] // 3 :, shape[1] // 2 :] = 255
        return noise, noise * 0, noise * 0 + 255, edge

    def filtered(self, image, taps, border):
        x = image.double()
        for axis in (0, 1):
            extent = image.shape[axis]
            matrix = [[0.0] * extent for _ in range(extent)]
            for i, (j, tap) in itertools.product(range(extent), enumerate(taps)):
                if (at := source(i + j - len(taps) // 2, extent, border)) is not None:
                    matrix[i][at] += tap
            x = self.torch.tensordot(x.new_tensor(matrix), x, ([1], [axis])).movedim(0, axis)
        return x

    def check(self, op, name, case, images, expected, tolerance):
        """One set-up serves all images, as in the harness. Returns the algorithms' names."""
        launches = VARIANTS[op, name].setup(case)
        self.assertTrue(launches)
        for image, right in zip(images, expected):
            case.image.copy_(image.squeeze(2))
            for way, launch in launches.items():
                result = launch()
                self.assertEqual(result.dtype, image.dtype)
                error = (result.reshape(right.shape) - right).abs().max().item()
                where = (name, way, image.shape, case.radius, case.border)
                self.assertLessEqual(error, tolerance, where)
        return list(launches)

    def cases(self, radii, borders):
        shapes = random.Random(1)
        for radius, border in itertools.product(radii, borders):
            for shape in (shapes.choice(SHAPES[:2]), shapes.choice(SHAPES[2:])):
                images = self.images(shape)
                yield self.case(images[0].clone(), radius, border), images

    def test_blur_is_exact_and_in_fp16_within_a_level(self):
        for case, images in self.cases((0, 1, 7, 8, 32, 127), ("clip", *BORDERS)):
            taps = [1] * (2 * case.radius + 1)
            sums = self.filtered(self.torch.cat([*images, images[1] + 1], 2), taps, case.border)
            *sums, inside = sums.chunk(5, 2)
            means = [s // (inside if case.border == "clip" else len(taps) ** 2) for s in sums]
            self.assertIn("bmm in tiles of 64", self.check("blur", "torch", case, images, means, 0))
            self.check("blur", "torch_fp16", case, images, means, 1)
            if case.border != "zero":
                self.check("blur", "torch_fp16", case, images[1:3], images[1:3], 0)

    def test_gauss_is_less_than_half_a_level_off_before_it_rounds(self):
        for case, images in self.cases((0, 4, 32, 200), BORDERS):
            exact = self.filtered(self.torch.cat(images, 2), case.bell(), case.border).chunk(4, 2)
            ways = self.check("gauss", "torch", case, images, exact, 0.5 + 3 / 8)
            self.assertIn("bmm in tiles of 128", ways)

    def test_gauss_of_floats_is_as_good_as_fp32_by_every_route(self):
        for radius, border, shape in zip(
            (1, 12, 9, 40), BORDERS, ((3, 2, 4), *[(210, 270, 1)] * 3)
        ):
            image = self.torch.rand(shape)
            case = self.case(image.clone(), radius, border)._replace(type="f32")
            exact = self.filtered(image, case.bell(), border)
            ways = self.check("gauss", "torch", case, [image], [exact], 1e-5)
            self.assertIn("bmm in FP32, tiles of 32", ways)

    def test_conv_is_within_the_tolerance_for_images_and_masks_of_any_scale(self):
        torch, seen = self.torch, set()
        for radius, shape in itertools.product((2, 3, 7, 15), ((1, 1, 3), (37, 45, 3), (9, 20, 1))):
            side = 2 * radius + 1
            rough = torch.rand(side, side) / side
            rough += side**-2 / 4 - rough.mean()
            for mask in (rough, rough * 1e-6, torch.full((side, side), side**-2)):
                images = [torch.rand(shape), torch.rand(shape) / 1000]
                images += [*(each / 255 for each in self.images(shape))]
                planes = torch.stack(images).double().permute(0, 3, 1, 2).flatten(0, 1)[:, None]
                sums = torch.nn.functional.conv2d(planes, mask.double()[None, None], padding=radius)
                right = sums.view(len(images), -1, *shape[:2]).permute(0, 2, 3, 1).clamp(0, 1)
                case = self.case(images[0].clone(), radius, "zero", mask)
                tolerance = 1e-5 * mask.abs().sum().item()
                for image, own in zip(images, right):
                    ways = self.check(
                        "conv", "torch", case, [image], [own], tolerance * image.max()
                    )
                seen.add((radius, mask.min().item() < 0, *ways[1:]))
        split = "bmm in split FP16"
        self.assertLess({(3, False, "compiled", "FFT", split), (7, True, "FFT", split)}, seen)
        self.assertLess({(7, False, "FFT"), (15, True, "FFT")}, seen)


if __name__ == "__main__":
    unittest.main()
