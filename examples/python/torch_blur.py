"""A box blur of one channel in PyTorch. It returns its result.

make bench KERNEL=examples/python/torch_blur.py
python examples/python/torch_blur.py
"""

import torch
from torch.nn.functional import avg_pool2d


def torch_blur(image: torch.Tensor, radius: int) -> torch.Tensor:
    means = avg_pool2d(image.float()[None], 2 * radius + 1, 1, radius, count_include_pad=False)
    return means[0].to(torch.uint8)


if __name__ == "__main__":
    import pixbench

    print(pixbench.bench(torch_blur, op="blur", radius=4, size="4k"))
