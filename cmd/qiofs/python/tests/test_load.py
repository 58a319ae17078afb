from __future__ import annotations

import csv
import hashlib
import os
import tarfile
import warnings
from pathlib import Path

import numpy as np

import qiofs
from support import SAMPLES, InFolder, needs_samples, random_links, spoil


class Load(InFolder):
    @needs_samples
    def test_other_programs_files(self) -> None:
        warnings.simplefilter("ignore", qiofs.QiofsWarning)
        with (SAMPLES / "expected.tsv").open() as table:
            rows = [row for row in csv.DictReader(table, delimiter="\t") if row["kind"] == "field"]
        first_records = [row for row in rows if row["checksum"] == "ok" and int(row["record"]) < 2]
        self.assertGreater(len(first_records), 10)
        for row in first_records:
            with self.subTest(row["file"]):
                array = qiofs.load(SAMPLES / row["file"], record=int(row["record"]), byte_order="little")
                self.assertEqual(hashlib.sha256(array.tobytes()).hexdigest(), row["sha256_lex"])

    @needs_samples
    def test_propagators_of_two_codes_agree(self) -> None:
        chroma = qiofs.load_propagator(SAMPLES / "fermions/qdpxx-wilson-prop.scidac")
        tmlqcd = qiofs.load_propagator(SAMPLES / "fermions/tmlqcd-wilson-prop.lime", basis="degrand-rossi")
        self.assertEqual(tmlqcd.shape, (4, 6, 2, 4, 4, 4, 3, 3))
        np.testing.assert_allclose(tmlqcd, chroma, atol=1e-7)

    def test_the_array_is_an_ordinary_one(self) -> None:
        qiofs.save("u", random_links())
        flags = qiofs.load("u").flags
        self.assertTrue(flags.writeable and flags.owndata and flags.c_contiguous)

    def test_views(self) -> None:
        links = random_links()
        qiofs.save("u", links)
        with tarfile.open("ens.tar", "w") as archive:
            archive.add("u")
        self.assert_same(qiofs.load("ens.tar/u", t=slice(2, 6), float=32), links[2:6].astype(np.complex64))
        self.assert_same(qiofs.load("u", t=slice(5, None)), links[5:])
        quda = qiofs.load("u", layout="pyquda")
        self.assertEqual(quda.shape, (4, 2, 8, 2, 6, 2, 3, 3))
        self.assert_same(quda[2, 1, 0, 0, 0, 1], links[0, 0, 0, 3, 2])

    def test_names_that_look_like_flags(self) -> None:
        for name in ["-", "--help", "-o", "a b\n$(c)", os.fsdecode(b"caf\xe9")]:
            with self.subTest(name):
                qiofs.save(name, np.ones((2, 2, 2, 2)))
                self.assertIn(name, os.listdir())
                self.assertEqual(qiofs.load(name).sum(), 16)
                self.assertEqual(qiofs.verify(name)[0]["status"], "ok")

    def test_failures(self) -> None:
        qiofs.save("u", random_links())
        Path("text").write_text("no lattice\n" * 30)
        self.assertRaises(FileNotFoundError, qiofs.load, "absent")
        self.assertRaises(IsADirectoryError, qiofs.load, ".")
        self.assertRaises(IsADirectoryError, qiofs.open, ".")
        self.assertRaises(ValueError, qiofs.load, "text")
        self.assertRaises(IndexError, qiofs.load, "u", record=1)
        self.assertRaises(IndexError, qiofs.load, "u", record=-2)
        self.assertRaisesRegex(ValueError, "propagator", qiofs.load_propagator, "u")
        self.assertRaisesRegex(TypeError, "layuot", qiofs.load, "u", layuot="quda")
        for view in [{"layout": "cps2"}, {"grid": (3, 1, 1, 1)}, {"t": slice(0, 9)}, {"t": slice(0, 4, 2)}]:
            with self.subTest(view):
                self.assertRaises(ValueError, qiofs.load, "u", **view)

    def test_damage(self) -> None:
        qiofs.save("u", random_links())
        spoil("u")
        self.assertRaisesRegex(qiofs.DamagedError, "checksum", qiofs.load, "u")
        self.assertRaises(qiofs.DamagedError, qiofs.load, "u", t=slice(0, 1))
        self.assertRaisesRegex(qiofs.DamagedError, "checksum", qiofs.stats, "u")
        self.assertEqual(np.count_nonzero(qiofs.load("u", no_verify=True) != random_links()), 1)
        os.truncate("u", 5000)
        self.assertRaises(qiofs.DamagedError, qiofs.load, "u")

    def test_a_note_is_a_warning_at_the_callers_line(self) -> None:
        qiofs.save("u", random_links())
        with self.assertWarnsRegex(qiofs.QiofsWarning, "no effect") as caught:
            qiofs.load("u", dims=(2, 2, 2, 2))
        self.assertEqual(caught.filename, __file__)


class Open(InFolder):
    def test_records_are_described_without_their_data(self) -> None:
        qiofs.save("<b>", random_links(), xml="<beta>6 ± 0</beta>")
        qiofs.save("<b>", np.ones((8, 2, 6, 4), np.float32), append=True)
        spoil("<b>")
        file = qiofs.open("<b>")
        self.assertEqual((len(file), file.extents, file.format), (2, (4, 6, 2, 8), "lime"))
        self.assertEqual((file[0].shape, file[0].dtype), ((8, 2, 6, 4, 4, 3, 3), np.complex128))
        self.assertEqual(file[0].xml, "<beta>6 ± 0</beta>")
        self.assertEqual(file[-1].load(t=slice(0, 1)).sum(), 48)
        self.assertEqual(qiofs.load("<b>", -1).dtype, np.float32)
        self.assertEqual(qiofs.open("<b>", layout="quda", float=32)[0].shape, (4, 2, 8, 2, 6, 2, 3, 3))
        self.assertIn("&lt;b&gt;", file._repr_html_())


class Commands(InFolder):
    def test_results_are_plain_data(self) -> None:
        os.mkdir("ens")
        qiofs.save("ens/cold.1", np.broadcast_to(np.eye(3, dtype=complex), (2, 2, 2, 2, 4, 3, 3)))
        qiofs.save("ens/hot.2", random_links(shape=(2, 2, 2, 2)))
        self.assertEqual(qiofs.stats("ens")[0]["plaquette"], 1)
        (result,) = qiofs.convert("ens/hot.2", "hot.nersc", rows=2)
        self.assertEqual(result["output"], "hot.nersc")
        self.assertRaises(FileExistsError, qiofs.convert, "ens/hot.2", "hot.nersc")
        self.assertRaisesRegex(FileNotFoundError, "absent", qiofs.verify, "absent")
        spoil("ens/hot.2")
        with self.assertWarns(qiofs.QiofsWarning):
            self.assertEqual([file["status"] for file in qiofs.verify("ens")], ["ok", "damaged"])
