"""What NumPy itself writes, through matrixparse."""

import io
import itertools
import pickle
import subprocess
import unittest

import numpy as np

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
                got, expected = np.load(file), np.atleast_2d(array)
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

    def test_every_ordinary_array(self):
        arrays, data = [], b""
        for code, order, layout, shape, version in itertools.product(
                TYPES, "<>", "CF", [(), (5,), (3, 1), (3, 4), (2, 3, 1, 4)],
                [(1, 0), (2, 0), (3, 0)]):
            numbers = self.random.integers(0, 2 if code == "?" else 120, shape)
            arrays.append(np.array(numbers, order + code, order=layout))
            data += written(np.lib.format.write_array, arrays[-1], version)
        self.assert_gives(data, arrays)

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

    def test_savetxt_of_what_is_no_matrix(self):
        self.assert_refused(written(np.savetxt, np.eye(2) * 1j), "complex")
        self.assert_refused(
            written(np.savetxt, np.eye(2), footer="The end", comments=""),
            "line 3, column 1")


if __name__ == "__main__":
    unittest.main()
