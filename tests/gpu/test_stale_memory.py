"""A framework hands out memory that may still hold an earlier function's answer."""

from test_brought import needs
from test_python import DEVICE, OnTheCard

# Rows that the function leaves as it found them. Each wrong one follows a right one.
SKIPPED = (0, 8, 0, 500)


def luma(red, green, blue):
    return (299 * red + 587 * green + 114 * blue) // 1000


class StaleMemory(OnTheCard):
    def check(self, framework, gray):
        for skipped in SKIPPED:
            row = self.row(lambda x, n=skipped: gray(x, n), "gray", framework=framework)
            with self.subTest(skipped=skipped):
                self.assertEqual(row["status"], "wrong" if skipped else "ok", self.result)
                self.assertEqual(row.get("median_us") is None, skipped > 0)

    @needs("torch")
    def test_torch(self):
        import torch

        if not torch.cuda.is_available():
            self.skipTest("this PyTorch cannot use the card")
        torch.cuda.set_device(DEVICE)

        def gray(x, skipped, kind=torch.uint8):
            out = torch.empty(x.shape[:2], dtype=kind, device="cuda")
            rows = max(len(x) - skipped, 0)
            out[:rows] = luma(*x[:rows].int().unbind(2))
            return out

        self.check("torch", gray)
        self.check("torch", lambda x, skipped: gray(x, skipped, torch.int16).byte())

    @needs("cupy")
    def test_cupy(self):
        import cupy

        cupy.cuda.Device(DEVICE).use()

        def gray(x, skipped):
            out = cupy.empty(x.shape[:2], "u1")
            rows = max(len(x) - skipped, 0)
            out[:rows] = luma(*(x[:rows, :, c].astype("i4") for c in range(3)))
            return out

        self.check("cupy", gray)

    @needs("numba")
    def test_numba(self):
        from numba import cuda

        try:
            cuda.jit("void()")(lambda: None)
        except Exception as error:
            self.skipTest(f"this Numba cannot compile: {error}")
        cuda.select_device(DEVICE)

        @cuda.jit
        def kernel(image, out, rows):
            x, y = cuda.grid(2)
            if x < out.shape[1] and y < rows:
                pixel = image[y, x]
                out[y, x] = (299 * pixel[0] + 587 * pixel[1] + 114 * pixel[2]) // 1000

        def gray(x, skipped):
            height, width, _ = x.shape
            out = cuda.device_array((height, width), "u1")
            kernel[(width // 16 + 1, height // 16 + 1), (16, 16)](x, out, height - skipped)
            return out

        self.check("numba", gray)
