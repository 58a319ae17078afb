from __future__ import annotations

import io
import os
from pathlib import Path
from unittest import mock

import numpy as np

import qiofs
from qiofs import _npy
from support import InFolder, random_links


class Save(InFolder):
    def test_the_name_gives_the_format(self) -> None:
        links = random_links()
        for name, start in {"u.ildg": b"\x45\x67\x89\xab", "u.nersc": b"BEGIN_HEADER", "u.npy": b"\x93NUMPY"}.items():
            with self.subTest(name):
                qiofs.save(name, links)
                self.assertTrue(Path(name).read_bytes().startswith(start))
                self.assertEqual(qiofs.open(name).extents, (4, 6, 2, 8))
                self.assert_same(qiofs.load(name), links)
        self.assertIn(b"ildg-binary-data", Path("u.ildg").read_bytes())
        self.assertIn(links.astype(">c16").tobytes(), Path("u.ildg").read_bytes())
        self.assertRaises(ValueError, qiofs.save, "u.h5", links)
        self.assertEqual(sorted(os.listdir()), ["u.ildg", "u.nersc", "u.npy"])

    def test_any_strides(self) -> None:
        base = np.arange(4 * 6 * 8 * 10 * 200.0).reshape(4, 6, 8, 10, 200)
        arrays = [base[::-1, ::3, 1:5], base.transpose(3, 1, 2, 0, 4), np.asfortranarray(base), base.astype(">f8")]
        for n, array in enumerate(arrays):
            with self.subTest(n):
                qiofs.save("f", array, overwrite=True)
                np.testing.assert_array_equal(qiofs.load("f"), array)

    def test_float_is_the_precision_to_store(self) -> None:
        qiofs.save("u", random_links(), float=32, file_xml="<run/>")
        self.assert_same(np.asarray(qiofs.open("u")[0]), random_links().astype(np.complex64))
        self.assertEqual(qiofs.open("u").xml, "<run/>")
        self.assertRaisesRegex(ValueError, "too large", qiofs.save, "f", np.full((2, 2, 2, 2), 1e300), float=32)
        self.assertEqual(os.listdir(), ["u"])

    def test_a_layout_goes_both_ways(self) -> None:
        qiofs.save("u", random_links())
        qiofs.save("again", qiofs.load("u", layout="pyquda"), layout="pyquda")
        self.assert_same(qiofs.load("again"), random_links())

    def test_it_overwrites_only_when_told_to(self) -> None:
        for name in ["u", "u.nersc"]:
            qiofs.save(name, random_links(1))
            self.assertRaises(FileExistsError, qiofs.save, name, random_links(2))
            self.assertRaises(ValueError, qiofs.save, name, random_links(2) * np.nan, overwrite=True)
            self.assert_same(qiofs.load(name), random_links(1))
            qiofs.save(name, random_links(2), overwrite=True)
            self.assert_same(qiofs.load(name), random_links(2))

    def test_bad_arrays_leave_nothing(self) -> None:
        self.assertRaises(TypeError, qiofs.save, "f", np.full((2, 2, 2, 2), None))
        self.assertRaises(ValueError, qiofs.save, "f", np.ones((2, 2, 2, 2), np.float16))
        self.assertRaises(ValueError, qiofs.save, "f", np.ones((2, 0, 2, 2)))
        self.assertRaises(FileNotFoundError, qiofs.save, "absent/f", np.ones((2, 2, 2, 2)))
        self.assertEqual(os.listdir(), [])

    def test_ctrl_c_leaves_no_process_and_no_file(self) -> None:
        def send_half(pipe: io.FileIO, array: np.ndarray, dtype: np.dtype) -> None:
            whole = io.BytesIO()
            np.save(whole, array)
            pipe.write(whole.getbuffer()[: array.nbytes // 2])  # more than a pipe holds, so the child has begun
            raise KeyboardInterrupt

        for name in ["f", "f.nersc"]:
            with mock.patch.object(_npy, "send", send_half):
                self.assertRaises(KeyboardInterrupt, qiofs.save, name, np.ones((16, 8, 8, 8, 4, 3, 3), complex))
            self.assertEqual(os.listdir(), [])
            self.assertRaises(ChildProcessError, os.wait)
