"""A compiled training step that blurs each image with its own sigma and has an SSIM loss.

python examples/python/train_ssim.py

It times the step with pixbench and with torchvision, and compares their gradients.
"""

from __future__ import annotations

from functools import partial
from typing import Any, Callable

import torch
from torch import Tensor
from torch.utils.benchmark import Timer

import pixbench

RADIUS, SSIM_RADIUS, SSIM_SIGMA = 11, 5, 1.5


def ssim_loss(x: Tensor, y: Tensor, mean: Callable[[Tensor], Tensor]) -> Tensor:
    mean_x, mean_y = mean(x), mean(y)
    product, squares = mean_x * mean_y, mean_x**2 + mean_y**2
    luminance = (2 * product + 0.01**2) / (squares + 0.01**2)
    structure = (2 * (mean(x * y) - product) + 0.03**2) / (mean(x * x + y * y) - squares + 0.03**2)
    return 1 - (luminance * structure).mean()


def with_pixbench(model: Any, sharp: Tensor, sigmas: Tensor) -> Tensor:
    blurred = pixbench.gauss(sharp, RADIUS, sigma=sigmas, border="reflect101", order="chw")
    mean = partial(
        pixbench.gauss, radius=SSIM_RADIUS, sigma=SSIM_SIGMA, border="valid", order="chw"
    )
    return ssim_loss(model(blurred), sharp, mean)


def main(batch: int = 64, side: int = 224, device: str = "cuda") -> tuple[float, float, float]:
    from torchvision.transforms.v2.functional import gaussian_blur

    def mean(x: Tensor) -> Tensor:
        whole = gaussian_blur(x, [2 * SSIM_RADIUS + 1] * 2, [SSIM_SIGMA])
        return whole[..., SSIM_RADIUS:-SSIM_RADIUS, SSIM_RADIUS:-SSIM_RADIUS]

    torch.manual_seed(1)
    torch.backends.cudnn.allow_tf32 = False  # so that the gradients can be compared closely
    model = torch.nn.Conv2d(3, 3, 3, padding=1, device=device)
    sharp = torch.rand(batch, 3, side, side, device=device)
    sigmas = torch.empty(batch, device=device).uniform_(0.1, 2.0)
    listed = sigmas.tolist()
    ours = torch.compile(with_pixbench, fullgraph=True)
    rest = torch.compile(lambda blurred: ssim_loss(model(blurred), sharp, mean), fullgraph=True)

    def theirs() -> Tensor:
        """It takes one sigma a call, as a number, so this loop stays outside the graph."""
        images = [
            gaussian_blur(x, [2 * RADIUS + 1] * 2, [sigma]) for x, sigma in zip(sharp, listed)
        ]
        return rest(torch.stack(images))

    def gradient(loss: Callable[[], Tensor]) -> Tensor:
        return torch.autograd.grad(loss(), model.weight)[0]

    steps = partial(gradient, partial(ours, model, sharp, sigmas)), partial(gradient, theirs)
    got, expected = (step() for step in steps)
    times = [Timer("step()", globals={"step": step}).timeit(20).median for step in steps]
    return times[0], times[1], float((got - expected).abs().max() / expected.abs().max())


if __name__ == "__main__":
    print("pixbench {:.2e} s, torchvision {:.2e} s; gradients differ by {:.1e}".format(*main()))
