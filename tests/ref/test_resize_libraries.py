"""The resize's reference against Pillow and OpenCV, and PyTorch's routes against the reference."""

import importlib.util
import itertools
import sys
import unittest
from unittest import mock

from cli_fixtures import ROOT, BinaryCase

sys.path.insert(0, str(ROOT / "scripts"))

from pixbench.hosting.variant import Case
from pixbench.peers import resampling

SIZES = ((53, 40), (13, 9), (1, 1), (128, 7), (20, 97))


def needs(module):
    return unittest.skipUnless(importlib.util.find_spec(module), f"no {module}")


@needs("numpy")
class Reference(BinaryCase):
    def setUp(self):
        super().setUp()
        import numpy as np

        self.np = np
        self.bytes = np.random.default_rng(1).integers(0, 256, (40, 53, 3), np.uint8)
        self.floats = self.bytes.astype("f4") / 255
        self.write("in.ppm", b"P6 53 40 255\n" + self.bytes.tobytes())

    def reference(self, size, flags, dtype="f4"):
        flags += f" --variant cpu --input in.ppm --output out.raw --to {size[0]}x{size[1]}"
        self.succeed("resize", flags)
        return self.np.frombuffer(self.read("out.raw"), dtype)

    def assert_close(self, got, expected, error):
        self.assertLessEqual(abs(got.astype("f8") - self.np.ravel(expected)).max(), error)

    @needs("PIL")
    def test_the_filters_are_pillows(self):
        from PIL import Image

        filters = {"linear": Image.BILINEAR, "cubic": Image.BICUBIC, "lanczos": Image.LANCZOS}
        planes = [Image.fromarray(self.floats[..., c].copy()) for c in range(3)]
        for (name, mode), size in itertools.product(filters.items(), SIZES):
            with self.subTest(name, size=size):
                got = self.reference(size, f"--type f32 --out-order chw --filter {name}")
                self.assert_close(got, [self.np.array(p.resize(size, mode)) for p in planes], 1e-6)

    @needs("cv2")
    def test_area_and_the_filters_like_opencvs_are_opencvs(self):
        import cv2

        filters = {"linear --like opencv": cv2.INTER_LINEAR, "cubic --like opencv": cv2.INTER_CUBIC}
        cases = [
            *itertools.product(filters.items(), SIZES),
            (("area", cv2.INTER_AREA), (13, 9)),
            (("area", cv2.INTER_AREA), (71, 97)),
        ]
        for (name, mode), size in cases:
            with self.subTest(name, size=size):
                got = self.reference(size, f"--type f32 --filter {name}")
                self.assert_close(got, cv2.resize(self.floats, size, interpolation=mode), 2e-5)

    @needs("torch")
    def test_every_route_of_the_pytorch_peer_is_right(self):
        import torch

        filters = ("linear", "cubic", "lanczos", "area", "nearest")
        normalised = {"out_type": "f32", "out_order": "chw", "mean": "0.5,0.4,0.3", "std": "1,2,1"}
        cases = [{"filter": name, **more} for name in filters for more in ({}, {"boxes": "2"})]
        cases += [{"filter": "cubic", "like": "opencv"}, {"filter": "linear", **normalised}]
        for params, (width, height) in itertools.product(cases, ((13, 9), (106, 80))):
            flags = " ".join(
                f"--{name.replace('_', '-')} {value}" for name, value in params.items()
            )
            floats = "mean" in params
            expected = self.reference(
                (width, height), f"{flags} --batch 2", "f4" if floats else "u1"
            )
            case = Case(*[None] * len(Case._fields))._replace(
                image=torch.tensor(self.bytes).repeat(2, 1, 1, 1),
                out=torch.tensor(expected),
                width=53,
                height=40,
                out_width=width,
                out_height=height,
                type="u8",
                order="hwc",
                sigmas=(0, 0),
                params=params,
            )
            with mock.patch.object(torch, "compile", lambda f, **_: f), mock.patch.object(
                torch, "float16", torch.float32
            ), mock.patch.object(torch.Tensor, "half", torch.Tensor.float):
                for way, launch in resampling.resize(case).items():
                    with self.subTest(way, width=width, **params):
                        self.assert_close(expected, launch().numpy(), 1 / 255 if floats else 1)


if __name__ == "__main__":
    unittest.main()
