"""Tests for two MPI processes: mpirun -n 2 python -m unittest mpi_blocks, in an empty directory."""

from __future__ import annotations

import os
import unittest

import numpy as np
from mpi4py.MPI import COMM_WORLD as comm

import qiofs
from support import random_links, spoil

GRID = (1, 2, 1, 1)
LINKS = random_links()
BLOCK = LINKS[:, :, 3 * comm.rank : 3 * comm.rank + 3]


class Blocks(unittest.TestCase):
    def test_each_process_has_its_block(self) -> None:
        qiofs.save("u.ildg", BLOCK, comm=comm, grid=GRID)
        np.testing.assert_array_equal(qiofs.load("u.ildg"), LINKS)
        np.testing.assert_array_equal(qiofs.load("u.ildg", comm=comm, grid=GRID), BLOCK)
        self.assertRaises(FileExistsError, qiofs.save, "u.ildg", BLOCK, comm=comm, grid=GRID)
        qiofs.save("u.ildg", BLOCK.conj(), comm=comm, grid=GRID, overwrite=True)
        np.testing.assert_array_equal(qiofs.load("u.ildg"), LINKS.conj())

        self.assertRaises(ValueError, qiofs.load, "u.ildg", comm=comm, grid=(1, 2, 1, 2))
        self.assertRaises(FileNotFoundError, qiofs.load, ["u.ildg", "absent"][comm.rank], comm=comm, grid=GRID)
        if comm.rank == 0:
            spoil("u.ildg")
        self.assertRaises(qiofs.DamagedError, qiofs.load, "u.ildg", comm=comm, grid=GRID)

    def test_one_failure_stores_nothing(self) -> None:
        for error, bad in [(TypeError, BLOCK.astype(object)), (ValueError, BLOCK * np.nan), (ValueError, BLOCK[:4])]:
            self.assertRaises(error, qiofs.save, "bad", [BLOCK, bad][comm.rank], comm=comm, grid=GRID)
            self.assertEqual([name for name in os.listdir() if "bad" in name], [])

    def test_folders_that_are_not_shared(self) -> None:
        folder = f"host{comm.rank}"
        os.mkdir(folder)
        self.assertRaisesRegex(OSError, "awaits", qiofs.save, f"{folder}/u", BLOCK, comm=comm, grid=GRID)
        self.assertEqual(os.listdir(folder), [])
