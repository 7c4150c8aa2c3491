# SPDX-License-Identifier: LGPL-2.1-or-later
"""The ways of getting the project onto a machine. Each starts from a copy of
the files as they are now, committed or not."""

import os
import re
import shutil
import subprocess
import unittest

import numpy as np

from launching import Launching
from shown import ROOT

JOB = ("gst-launch-1.0 filesrc location=a.npy ! matrixparse ! cltranspose ! "
       "clmatmul matrix-location=b.npy ! matrixenc ! filesink location=c.npy")
QUICKLY = "-Ddebug=false -Doptimization=0"
PUBLIC_HEADERS = ["cl.h", "gstclbufferpool.h", "gstclcontext.h",
                  "gstclerror.h", "gstclmemory.h", "gstclprelude.h"]

APPLICATION = """
project('application', 'c')
executable('share', 'share.c',
  dependencies: [dependency('gstreamer-app-1.0'),
    dependency('gstreamer-cl-1.0', fallback: 'gst-opencl')])
"""


def project_files():
    listed = subprocess.run(
        "git ls-files -z --cached --others --exclude-standard".split(),
        cwd=ROOT, text=True, capture_output=True).stdout.split("\0")[:-1]
    unpacked = (path.relative_to(ROOT) for path in ROOT.rglob("*")
                if not path.relative_to(ROOT).parts[0].startswith("build"))
    return [name for name in listed or unpacked if (ROOT / name).is_file()]


def functions_in(header):
    """Those that it declares and that start with gst_cl_."""
    code = re.sub(r"/\*.*?\*/", "", header, flags=re.S)
    types = re.findall(r"G_DECLARE_\w+ \(\w+,\s+(gst_cl_\w+)", code)
    return {*re.findall(r"\b(gst_cl_\w+) \(", code),
            *(f"{name}_get_type" for name in types)}


class Install(Launching):
    def setUp(self):
        super().setUp()
        for name in project_files():
            (self.folder / "origin" / name).parent.mkdir(
                parents=True, exist_ok=True)
            shutil.copy(ROOT / name, self.folder / "origin" / name)
        for command in "init", "add --all", "commit --message=All":
            self.run_tool("git -C origin -c user.name=Test -c user.email=test@"
                          "localhost -c commit.gpgsign=false " + command)
        self.url = (self.folder / "origin").as_uri()
        self.prefix = self.folder / "prefix"

    def run_job(self, before="", **environment):
        a = self.random.standard_normal((30, 21), np.float32)
        b = self.random.standard_normal((30, 17))
        self.save("a.npy", a)
        self.save("b.npy", b)
        self.run_tool(f"{before} {JOB}", **environment)
        self.assert_close(self.load("c.npy"), a.T @ b, 2e-6)

    def install_and_delete(self, source, options=""):
        self.run_tool(f"meson setup {source}/build {source} {QUICKLY} "
                      f"--prefix={self.prefix} --libdir=lib -Dtests=disabled "
                      + options)
        self.run_tool(f"meson install -C {source}/build")
        for path in self.folder.iterdir():
            if path.is_dir() and path != self.prefix:
                shutil.rmtree(path)

    def installed(self):
        return {"GST_PLUGIN_PATH": f"{self.prefix}/lib/gstreamer-1.0",
                "GST_REGISTRY": f"{self.folder}/registry"}

    def test_from_a_git_url(self):
        self.run_tool(f"git clone {self.url} checkout")
        self.install_and_delete("checkout")
        self.run_job(**self.installed())
        self.launch("videotestsrc num-buffers=1 pattern=red ! video/x-raw,"
                    "format=RGBA ! clconvertscale ! video/x-raw,format=BGRA ! "
                    "filesink location=red", **self.installed())
        self.assertEqual(self.bytes_of("red").tobytes(),
                         bytes([0, 0, 255, 255]) * 320 * 240)

        flags = self.run_tool(
            "pkg-config --cflags --libs gstreamer-cl-1.0 gstreamer-app-1.0",
            PKG_CONFIG_PATH=f"{self.prefix}/lib/pkgconfig:"
            + os.environ.get("PKG_CONFIG_PATH", ""))
        self.run_tool(f"cc -Wall -Werror '{ROOT}/examples/share.c' {flags} "
                      f"-Wl,-rpath,{self.prefix}/lib "
                      + os.environ.get("LDFLAGS", ""))
        self.run_tool("./a.out", **self.installed())
        self.check_headers()
        self.check_symbols()

    def check_headers(self):
        folder = self.prefix / "include/gstreamer-1.0/gst/cl"
        self.assertEqual(set(self.prefix.rglob("*.h")),
                         {folder / name for name in PUBLIC_HEADERS})

    def symbols_of(self, library, options=""):
        """Those that it defines, apart from the toolchain's."""
        return set(re.findall(r" [A-Za-z] ([^_\W]\w+)$", self.run_tool(
            f"nm {options} --defined-only {self.prefix}/lib/{library}"), re.M))

    def check_symbols(self):
        """The library exports the documented functions for applications, and
        those of its private headers for the plugin, which has no copy."""
        public = "".join(h.read_text() for h in self.prefix.rglob("*.h"))
        documented = set(re.findall(r"^ \* (gst_cl_\w+):", public, re.M)) | {
            "gst_cl_context_get_type", "gst_cl_buffer_pool_get_type"}
        private = set()
        for path in set(ROOT.glob("gst/cl/**/*.h")) - {
                ROOT / "gst/cl" / name for name in PUBLIC_HEADERS}:
            private |= functions_in(path.read_text("utf-8"))
        exported = self.symbols_of("libgstcl-1.0.so", "--dynamic")
        # The plugin's are hidden, so only its full table would show a copy.
        in_plugin = self.symbols_of("gstreamer-1.0/libgstopencl.so")

        self.assertIn("gst_cl_context_new", documented)
        self.assertEqual(functions_in(public) - documented, set())
        self.assertEqual(documented - exported, set())
        self.assertEqual(exported - documented - private, set())
        self.assertIn("plugin_init", in_plugin)
        self.assertEqual(in_plugin & exported, set())

    def test_from_an_archive(self):
        self.run_tool("meson setup packing origin -Dtests=disabled")
        self.run_tool("meson dist -C packing --no-tests --formats=gztar")
        archive, = self.folder.glob("packing/meson-dist/*.tar.gz")
        self.run_tool(f"tar xf {archive}")
        self.install_and_delete(archive.name.removesuffix(".tar.gz"),
                                "-Dintrospection=disabled")
        self.run_job(**self.installed())

    def test_as_a_subproject_and_under_devenv(self):
        application = self.folder / "application"
        (application / "subprojects").mkdir(parents=True)
        (application / "subprojects/gst-opencl.wrap").write_text(
            f"[wrap-git]\nurl = {self.url}\nrevision = head\n")
        (application / "meson.build").write_text(APPLICATION)
        shutil.copy(ROOT / "examples/share.c", application)

        self.run_tool(f"meson setup build application {QUICKLY} "
                      "--force-fallback-for=gst-opencl")
        self.run_tool("meson compile -C build")
        bare = {"GST_PLUGIN_PATH": "",
                "GST_REGISTRY": f"{self.folder}/registry"}
        self.run_tool("meson devenv -C build ./share", **bare)
        self.run_job(f"meson devenv -C build --workdir {self.folder}", **bare)

    def test_devenv_of_this_build(self):
        self.run_job(f"meson devenv -C '{os.environ['BUILD_ROOT']}' "
                     f"--workdir {self.folder}", GST_PLUGIN_PATH="")


if __name__ == "__main__":
    unittest.main()
