"""What the tests share: a folder of their own, arrays, and other programs' files."""

from __future__ import annotations

import os
import tempfile
import unittest
import warnings
from pathlib import Path

import numpy as np

CHECKOUT = Path(__file__).resolve().parents[4]
SAMPLES = CHECKOUT.parent / "shared" / "samples"

needs_samples = unittest.skipUnless(SAMPLES.is_dir(), f"there is no {SAMPLES}")


def random_links(seed: int = 1, shape: tuple[int, ...] = (8, 2, 6, 4)) -> np.ndarray:
    """Return SU(3) links on a lattice whose shape is t,z,y,x."""
    random = np.random.default_rng(seed)
    unitary, _ = np.linalg.qr(random.normal(size=(*shape, 4, 3, 3, 2)).view(complex)[..., 0])
    return unitary / np.linalg.det(unitary)[..., None, None] ** (1 / 3)


def spoil(path: str) -> None:
    data = bytearray(Path(path).read_bytes())
    data[len(data) // 2] ^= 0x10
    Path(path).write_bytes(data)


class InFolder(unittest.TestCase):
    """Runs in an empty directory, where a warning that a test does not expect is an error."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        filters = warnings.catch_warnings()
        filters.__enter__()
        self.addCleanup(filters.__exit__)
        warnings.filterwarnings("error", module="test_|qiofs")

    def assert_same(self, got: np.ndarray, want: np.ndarray) -> None:
        self.assertEqual((got.shape, got.dtype), (want.shape, want.dtype))
        np.testing.assert_array_equal(got, want)
