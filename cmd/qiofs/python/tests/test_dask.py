from __future__ import annotations

import importlib.util
import unittest

import qiofs
from support import InFolder, random_links


@unittest.skipUnless(importlib.util.find_spec("dask"), "there is no Dask")
class Chunks(InFolder):
    def test_chunks_add_up_to_the_whole(self) -> None:
        qiofs.save("u", random_links())
        self.assertEqual(qiofs.load("u", chunks=3).chunks[0], (3, 3, 2))
        for view in [{"float": 32}, {"layout": "pyquda", "t": slice(1, 6)}]:
            with self.subTest(view):
                self.assert_same(qiofs.load("u", chunks=3, **view).compute(), qiofs.load("u", **view))

    def test_a_propagator(self) -> None:
        qiofs.save("s", random_links()[..., None, :, :].repeat(4, axis=5), stored_basis="chiral")
        lazy = qiofs.load_propagator("s", basis="milc", chunks=4)
        self.assert_same(lazy.compute(), qiofs.load_propagator("s", basis="milc"))

    def test_chunks_are_of_one_record(self) -> None:
        qiofs.save("u", random_links(1))
        lazy = qiofs.load("u", chunks=4)
        qiofs.save("u", random_links(2), overwrite=True)
        self.assertRaisesRegex(OSError, "changed", lazy.compute)
