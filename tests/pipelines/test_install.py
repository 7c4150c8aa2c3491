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

        flags = self.run_tool(
            "pkg-config --cflags --libs gstreamer-cl-1.0 gstreamer-app-1.0",
            PKG_CONFIG_PATH=f"{self.prefix}/lib/pkgconfig:"
            + os.environ.get("PKG_CONFIG_PATH", ""))
        self.run_tool(f"cc -Wall -Werror '{ROOT}/examples/share.c' {flags} "
                      f"-Wl,-rpath,{self.prefix}/lib "
                      + os.environ.get("LDFLAGS", ""))
        self.run_tool("./a.out", **self.installed())
        self.check_symbols()

    def check_symbols(self):
        """Exactly those that the installed headers document."""
        headers = "".join(h.read_text() for h in self.prefix.rglob("*.h"))
        documented = set(re.findall(r"^ \* (gst_cl_\w+):", headers, re.M))
        exported = set(re.findall(r" [A-Z] ([^_]\w+)", self.run_tool(
            f"nm -D --defined-only {self.prefix}/lib/libgstcl-1.0.so")))
        self.assertEqual(exported, documented | {
            "gst_cl_context_get_type", "gst_cl_buffer_pool_get_type"})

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
