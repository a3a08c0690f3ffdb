#!/usr/bin/python3
"""Draws the images in models/images: `tools/make_images.py models/images`.

They are "dead leaves": opaque ellipses of every size, dropped on one another. Like photographs they
have edges at all orientations and scales, and unlike them they are ours to ship.
"""

import struct
import sys
import zlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

COUNT = 8
SIDE = 256  # pixels
FINE = 2  # samples across a pixel, to soften the edges
LEAVES = 2500
SMALLEST, LARGEST = 6.0, 80.0  # radii, in pixels


def dead_leaves(seed: int) -> NDArray[np.uint8]:
    random = np.random.RandomState(seed)  # whose stream no NumPy release changes
    canvas = np.full((SIDE * FINE, SIDE * FINE), 0.5)
    centres = (np.arange(SIDE * FINE) + 0.5) / FINE
    for _ in range(LEAVES):
        # A density of radius^-3 makes the picture look alike at every magnification.
        radius = random.uniform(LARGEST**-2, SMALLEST**-2) ** -0.5
        x, y = (centres - place for place in random.uniform(-20, SIDE + 20, 2))
        angle, aspect = random.uniform(0, np.pi), random.uniform(1, 3)
        along = x * np.cos(angle) + y[:, None] * np.sin(angle)
        across = y[:, None] * np.cos(angle) - x * np.sin(angle)
        canvas[along**2 / aspect + across**2 * aspect < radius**2] = random.uniform()
    pixels: NDArray[np.float64] = canvas.reshape(SIDE, FINE, SIDE, FINE).mean(axis=(1, 3))
    return (pixels * 255 + 0.5).astype(np.uint8)


def png(pixels: NDArray[np.uint8]) -> bytes:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = struct.pack(">4sIIB4x", b"IHDR", SIDE, SIDE, 8)
    data = b"IDAT" + zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels), 9)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(data) + chunk(b"IEND")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for number in range(1, COUNT + 1):
        Path(sys.argv[1], f"leaves{number}.png").write_bytes(png(dead_leaves(number)))
