# SPDX-License-Identifier: LGPL-2.1-or-later
"""What NumPy itself writes, through matrixparse."""

import io
import itertools
import pickle
import shlex
import subprocess
import sys
import unittest

import numpy as np
import scipy.io
import scipy.sparse

from launching import Launching

TYPES = "i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8 ?".split()


def written(write, *arguments, **options):
    file = io.BytesIO()
    write(file, *arguments, **options)
    return file.getvalue()


class NumpyFiles(Launching):
    def assert_gives(self, data, arrays):
        (self.folder / "in").write_bytes(data)
        self.launch("filesrc location=in ! matrixparse ! matrixenc ! "
                    "filesink location=out")
        with open(self.folder / "out", "rb") as file:
            for array in arrays:
                got, expected = np.load(file), np.atleast_1d(array)
                self.assertEqual(got.shape, expected.shape)
                self.assertEqual(got.itemsize, expected.itemsize)
                np.testing.assert_array_equal(got, expected)
            self.assertEqual(file.read(), b"")

    def assert_refused(self, data, cause):
        """On a busy machine, gst-launch 1.22 may outlive an early error."""
        (self.folder / "in").write_bytes(data)
        line = "gst-launch-1.0 -q filesrc location=in ! matrixparse ! fakesink"
        with subprocess.Popen(line.split(), cwd=self.folder, text=True,
                              stderr=subprocess.PIPE) as process:
            error = next((text for text in process.stderr
                          if text.startswith("ERROR")), "")
            process.kill()
        with self.subTest(cause):
            self.assertIn(cause, error)
        return error

    def test_every_ordinary_array(self):
        arrays, data = [], b""
        for code, order, layout, shape, version in itertools.product(
                TYPES, "<>", "CF",
                [(), (5,), (3, 1), (3, 4), (2, 3, 1, 4), (1, 1, 2), (1, 5)],
                [(1, 0), (2, 0), (3, 0)]):
            numbers = self.random.integers(0, 2 if code == "?" else 120, shape)
            arrays.append(np.array(numbers, order + code, order=layout))
            data += written(np.lib.format.write_array, arrays[-1], version)
        self.assert_gives(data, arrays)

    def test_fractions_in_every_kind_of_array(self):
        arrays = [
            np.array(self.random.uniform(0, 100, shape), order + code,
                     order=layout)
            for code in TYPES for order in "<>" for layout in "CF"
            for shape in [(3, 5), (2, 3, 4), (7,), (), (1, 1, 2, 1)]]
        arrays.append(np.array([[True, False]]))
        self.assert_gives(b"".join(
            written(np.lib.format.write_array, array, (1 + i % 3, 0))
            for i, array in enumerate(arrays)), arrays)

    def test_rank_is_kept_through_our_elements(self):
        batch = self.random.integers(0, 99, (1, 3, 8, 6)).astype("f4")
        vector = batch[0, 0, 0]
        for array, elements, expected in [
                (batch, "cltranspose axes=0,2,3,1",
                 batch.transpose(0, 2, 3, 1)),
                (batch, "clmatmul matrix=1;1;1;1;1;1",
                 batch.sum(-1, keepdims=True)),
                (vector, "cltranspose video-direction=horiz", vector[::-1]),
                (vector, "cltranspose", vector[:, None]),
                (vector[:, None], "cltranspose", vector[None]),
                (vector[:2], "clmatmul matrix=0,1;1,0", vector[1::-1])]:
            self.save("in.npy", array)
            self.launch(f"filesrc location=in.npy ! matrixparse ! {elements} "
                        "! matrixenc ! filesink location=out.npy")
            np.testing.assert_array_equal(self.load("out.npy"), expected,
                                          elements, strict=True)

    def test_header_of_python_2(self):
        array = np.arange(6.0).reshape(2, 3)
        data = written(np.save, array).replace(b"(2, 3), }  ", b"(2L, 3L), }")
        self.assertIn(b"3L", data)
        self.assert_gives(data, [array])

    def test_other_arrays_are_refused_by_name(self):
        fields = [(f"field{i}", "f4") for i in range(4000)]
        cases = [
            (np.array([{}, 1]), "pickled"),
            (np.zeros(2, [("x", "f4"), ("y", "i4", 3)]), "structured"),
            (np.zeros(2, complex), "complex"),
            (np.array(["a", "bc"]), "strings"),
            (np.array([b"a"]), "strings"),
            (np.zeros(2, "datetime64[ns]"), "dates or times"),
            (np.zeros(2, "timedelta64[25s]"), "dates or times"),
            (np.zeros(2, "V2"), "raw bytes"),
            (np.zeros((0, 3)), "is empty"),
            (np.zeros((1,) * 17), "17 dimensions"),
        ]
        if np.dtype(np.longdouble).itemsize > 8:
            cases.append((np.zeros(2, np.longdouble), "longdouble"))
        for array, cause in cases:
            self.assert_refused(written(np.save, array), cause)
        self.assert_refused(
            written(np.lib.format.write_array, np.zeros(1, fields), (2, 0)),
            "structured")

    def test_other_files_are_named(self):
        array = np.eye(3)
        np.savetxt(self.folder / "a.gz", array)
        self.assert_refused((self.folder / "a.gz").read_bytes(), "gzip")
        self.assert_refused(written(np.savez, array), ".npz, .xlsx")
        self.assert_refused(pickle.dumps(array), "pickled")
        self.assert_refused(array.tobytes(), "neither a .npy array nor text")

    def test_files_cut_short(self):
        data = written(np.save, np.eye(3))
        for size in 3, 9, 60, 128, len(data) - 1:
            self.assert_refused(data[:size], "cut short")
        self.assert_refused(data + data[:7], "cut short")
        self.assert_refused(data + b"\n", "not another array")

    def test_savetxt(self):
        array = self.random.integers(-4000, 4000, (5, 3)) / 8
        array[2] = np.nan, -np.inf, 0.5
        for options in [
                {},
                {"delimiter": ",", "header": "a,b,c\n1,2,3", "footer": "4"},
                {"delimiter": ";", "fmt": "%.3f", "newline": "\r\n"},
                {"delimiter": "\t", "fmt": "%+12.3f", "header": "a\tb\tc",
                 "comments": ""},
                {"delimiter": ", ", "fmt": "%g", "header": "Größe",
                 "comments": "% ", "encoding": "latin1"},
                {"fmt": "%-10.4f", "newline": " \n"},
                {"fmt": '"%.3f","%.4f",%010.3f'}]:
            with self.subTest(options):
                self.assert_gives(written(np.savetxt, array, **options),
                                  [array])
        self.assert_gives(written(np.savetxt, array[:, 0]), [array[:, :1]])

    def test_plain_csv_is_read_as_loadtxt_reads_it(self):
        cells = "0 1 2 05 -0 234 1.234 -1.500 .5 5. 1e3 +7 nan -inf".split()
        for rows, columns in itertools.product((1, 2, 3), repeat=2):
            for _ in range(4):
                text = "".join(
                    ",".join(self.random.choice(cells, columns)) + "\n"
                    for _ in range(rows))
                self.assert_gives(text.encode(), [np.loadtxt(
                    io.StringIO(text), delimiter=",", ndmin=2)])

    def test_matrix_market_is_refused_with_a_line_that_converts_it(self):
        array = np.array([[0, 5, 1.5], [5, 0, 0], [1.5, 0, 7]])
        for stored in array, scipy.sparse.coo_matrix(array):
            data = written(scipy.io.mmwrite, stored, symmetry="symmetric")
            error = self.assert_refused(data, "Matrix Market")
            (self.folder / "a.mtx").write_bytes(data)
            subprocess.check_call(
                [sys.executable, *shlex.split(error.split("  ")[1])[1:]],
                cwd=self.folder)
            self.assert_gives((self.folder / "a.npy").read_bytes(), [array])

    def test_savetxt_of_what_is_no_matrix(self):
        self.assert_refused(written(np.savetxt, np.eye(2) * 1j), "complex")
        self.assert_refused(
            written(np.savetxt, np.eye(2), footer="The end", comments=""),
            "line 3, column 1")


if __name__ == "__main__":
    unittest.main()
