from __future__ import annotations

import doctest
import importlib.util
import tarfile
import unittest

import numpy as np

import qiofs
from support import CHECKOUT, InFolder


class Manual(InFolder):
    @unittest.skipUnless(importlib.util.find_spec("dask"), "there is no Dask")
    def test_examples(self) -> None:
        qiofs.save("conf.100", np.broadcast_to(np.eye(3, dtype=complex), (8, 4, 4, 4, 4, 3, 3)))
        qiofs.save("prop.lime", np.ones((8, 4, 4, 4, 4, 4, 3, 3), complex), stored_basis="chiral")
        with tarfile.open("ens.tar", "w") as archive:
            archive.add("conf.100")
        page = (CHECKOUT / "docs/python.md").read_text().replace("```", "")
        examples = doctest.DocTestParser().get_doctest(page, {}, "python.md", "docs/python.md", 0)
        result = doctest.DocTestRunner().run(examples)
        self.assertEqual(result.failed, 0)
        self.assertGreater(result.attempted, 10)
