# SPDX-License-Identifier: LGPL-2.1-or-later
"""Turns OpenCL sources into C strings: embed.py OUT.c OUT.h KERNEL.cl...

matmul-tiled.cl becomes gst_cl_source_matmul_tiled.
"""

import sys
from pathlib import Path


def symbol(path: Path) -> str:
    return "gst_cl_source_" + path.stem.replace("-", "_")


def definition(path: Path) -> str:
    # With #line, build logs name the file although several are joined.
    text = f'#line 1 "{path.name}"\n'.encode() + path.read_bytes() + b"\0"
    # Numbers, since C does not promise string literals this long.
    rows = (
        ", ".join(map(str, text[start:start + 16]))
        for start in range(0, len(text), 16)
    )
    body = ",\n  ".join(rows)
    return f"const char {symbol(path)}[] = {{\n  {body}\n}};\n"


def main() -> None:
    source, header, *kernels = map(Path, sys.argv[1:])
    header.write_text(
        "#pragma once\n"
        + "".join(f"extern const char {symbol(k)}[];\n" for k in kernels)
    )
    source.write_text(
        f'#include "{header.name}"\n' + "".join(map(definition, kernels))
    )


if __name__ == "__main__":
    main()
