"""The reference of sobel.cu."""

import numpy as np
from numpy.typing import NDArray


def sobel(image: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """|Gx| + |Gy| of Sobel's masks, at most 255, with edge pixels repeated"""
    padded = np.pad(image.astype(np.int16), 1, mode="edge")
    down = padded[:-2] + 2 * padded[1:-1] + padded[2:]
    across = padded[:, :-2] + 2 * padded[:, 1:-1] + padded[:, 2:]
    strength = abs(down[:, 2:] - down[:, :-2]) + abs(across[2:] - across[:-2])
    return np.minimum(strength, 255).astype(np.uint8)
