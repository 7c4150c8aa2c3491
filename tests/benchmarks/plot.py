# SPDX-License-Identifier: LGPL-2.1-or-later
"""Plots the sweeps in one device's results from benchmark.py --output, and
prints them as Markdown tables. Of a case that ran twice, the later counts."""

import argparse
import json
import sys
from collections import defaultdict

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from sweeps.pictures import SIZES

PEERS = "NPP", "cuBLAS", "OpenCV", "OpenBLAS"
# Each line's colour and marker. The colours suit colour-blind readers too.
STYLES = {"ours": ("#0072b2", "o"), "sampling=image": ("#009e73", "^"),
          "peer": ("#d55e00", "s"), "copy": ("#777777", "")}
# The names of contenders, where they differ from those of their lines.
CONTENDERS = {"sampling=image": "image", "copy": "device copy"}
COLUMNS = 3
POWERS_OF_TWO = 256, 512, 1024, 2048, 4096


def read_sweeps(paths):
    """The device, and for each sweep its points in order."""
    devices, sweeps = set(), defaultdict(dict)
    for path in paths:
        with open(path) as file:
            for result in map(json.loads, file):
                devices.add(result["device"])
                if place := result["place"]:
                    sweeps[place["sweep"]][place["x"]] = Point(result)
    if len(devices) != 1 or not sweeps:
        sys.exit("The files must hold sweeps, and all from one device.")
    return devices.pop(), {
        name: [points[x] for x in
               (points if is_by_format(name) else sorted(points))]
        for name, points in sweeps.items()}


def is_by_format(sweep):
    return sweep.endswith("by format")


class Point:
    """A contender whose result was wrong counts as not measured."""

    def __init__(self, result):
        place = result["place"]
        self.x, self.label = place["x"], place["label"]
        self.frame = place.get("frame", "4K")
        rows = []
        for row in result["contenders"]:
            if row["verified"]:
                rows.append(row)
            else:
                print(f"Left out, as it was wrong: {row['name']} in "
                      f"{result['case']}", file=sys.stderr)
        self.rows = {
            line: min((row for row in rows if row["name"] in (
                PEERS if line == "peer" else [CONTENDERS.get(line, line)])),
                key=lambda row: row["seconds"], default={})
            for line in STYLES}

    def get(self, line, figure="seconds"):
        return self.rows[line].get(figure, np.nan)

    def at_4k(self, line):
        return self.get(line) * np.prod(SIZES["4K"]) / np.prod(
            SIZES[self.frame])


def peers_of(points):
    return " or ".join(sorted({point.rows["peer"]["name"] for point in points
                               if point.rows["peer"]})) or "peer"


def plain(value, _=None):
    """Three significant digits, without an exponent."""
    if np.isnan(value):
        return ""
    return np.format_float_positional(value, 3, fractional=False, trim="-")


def draw_line(axes, name, points, line, unit):
    colour, marker = STYLES[line]
    x = [str(point.x).removesuffix("_LE").removesuffix("_10LE")
         if is_by_format(name) else point.x for point in points]
    y = np.array([point.get(line, "rate") if name == "product"
                  else point.at_4k(line) * unit for point in points])
    if np.isnan(y).all():
        return
    axes.plot(x, y, color=colour, marker=marker or "_" * is_by_format(name),
              markersize=4, zorder=3 if line == "ours" else 2,
              linestyle="" if is_by_format(name) else "-" if marker else "--",
              linewidth=1.2)
    scaled = [i for i, point in enumerate(points) if point.frame != "4K"]
    axes.plot([x[i] for i in scaled], y[scaled], color=colour, marker=marker,
              markersize=4, markerfacecolor="white", linestyle="", zorder=4)


def draw_sweep(axes, name, points, unit, unit_name):
    for line in STYLES:
        draw_line(axes, name, points, line, unit)
    axes.set_yscale("log")
    low, high = axes.get_ylim()
    axes.yaxis.set_major_locator(
        LogLocator(subs=(1,) if high > 100 * low else (1, 2, 5)
                   if high > 5 * low else range(1, 10)))
    scales = [axes.yaxis]
    if is_by_format(name):
        axes.tick_params("x", labelrotation=45)
    else:
        axes.set_xscale("log")
        ticks = [points[0].x]
        for point in points:
            if point.x >= ticks[-1] * (points[-1].x / points[0].x) ** 0.11:
                ticks.append(point.x)
        axes.set_xticks([x for x in POWERS_OF_TWO if x <= points[-1].x]
                        if name == "product" else sorted(set(ticks)))
        axes.set_xlabel("side of the matrices" if name == "product"
                        else "side of the window, about 6σ"
                        if name == "gaussian" else "side of the window")
        scales.append(axes.xaxis)
    for scale in scales:
        scale.set_major_formatter(FuncFormatter(
            plain if scale is axes.yaxis else lambda x, _: f"{x:.0f}"))
        scale.set_minor_formatter(NullFormatter())
    axes.minorticks_off()
    axes.set_title("float32 product" if name == "product" else name)
    axes.set_ylabel("GFLOP/s, higher is better" if name == "product"
                    else f"{unit_name} for a 4K frame")
    axes.grid(color="#e4e4e4")


def draw_legend(axes, points):
    lines = [Line2D([], [], color=colour, marker=marker,
                    linestyle="-" if marker else "--",
                    label=f"the best peer: {peers_of(points)}"
                    if line == "peer" else line)
             for line, (colour, marker) in STYLES.items()]
    if any(point.frame != "4K" for point in points):
        lines.append(Line2D([], [], color="black", marker="o", linestyle="",
                            markerfacecolor="white",
                            label="a smaller frame, scaled by area"))
    axes.legend(handles=lines, loc="center", frameon=False, fontsize=9)
    axes.axis("off")


def draw(path, title, sweeps, *unit):
    """Equal results give an equal file."""
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "",
                                "font.size": 8})
    rows = len(sweeps) // COLUMNS + 1
    figure = Figure((10, 0.3 + 2.7 * rows), facecolor="white",
                    constrained_layout=True)
    figure.suptitle(title)
    draw_legend(figure.add_subplot(rows, COLUMNS, 1), sum(sweeps.values(), []))
    for i, name in enumerate(sorted(sweeps, key=is_by_format), 2):
        draw_sweep(figure.add_subplot(rows, COLUMNS, i), name, sweeps[name],
                   *unit)
    figure.savefig(path, metadata={"Date": None})


def print_table(name, points, unit, unit_name):
    def column(line, figure="seconds", factor=unit):
        return [plain(point.get(line, figure) * factor) for point in points]

    is_product = name == "product"
    columns = {f"{name}, {unit_name}": [
        point.label.replace("x", "×" if point.label[0].isdigit() else "x")
        .replace("sigma", "σ") for point in points]}
    if any(point.frame != "4K" for point in points):
        columns["frame"] = [point.frame for point in points]
    columns["ours"] = column("ours")
    if is_product:
        columns["GFLOP/s"] = column("ours", "rate", 1)
    else:
        columns["`auto` reads"] = [point.rows["ours"].get("sampling", "")
                                   for point in points]
        columns["`image`"] = column("sampling=image")
    columns[peers_of(points)] = column("peer")
    columns["speedup"] = [
        f"{point.get('peer') / point.get('ours'):.2f}".replace("nan", "")
        for point in points]

    header, *rows = ("| " + " | ".join(cells) + " |"
                     for cells in [columns, *zip(*columns.values())])
    print(header, "|---" * len(columns) + "|", *rows, "", sep="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="+", help="files of JSON lines")
    parser.add_argument("--plot", metavar="FILE",
                        help="an SVG or PNG to write")
    parser.add_argument("--title", help="by default, the device's name")
    options = parser.parse_args()

    device, sweeps = read_sweeps(options.results)
    typical = np.nanmedian([point.get("ours") for points in sweeps.values()
                            for point in points])
    unit = (1e6, "µs") if typical < 3e-3 else (1e3, "ms")
    if options.plot:
        draw(options.plot, options.title or device, sweeps, *unit)
    for name, points in sweeps.items():
        print_table(name, points, *unit)


if __name__ == "__main__":
    main()
