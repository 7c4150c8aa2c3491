# SPDX-License-Identifier: LGPL-2.1-or-later
"""What is measured. Contenders named "ours" are the product."""

import filters
import mattes
import products
import streams
import textures
import tiles
import transposes
import weights
from case import Entry
from conversions import cases as conversions
from conversions import samplers
from preprocessing import cases as preprocessing
from product import Product
from sweeps import cases as sweeps
from tuning import cases as tuning

MEASURED = [sweeps, products, filters, transposes, conversions, preprocessing,
            mattes, weights, streams, tuning]
EXPERIMENTS = [tiles, textures, samplers]


def open_cases(options):
    """Returns the product, and an Entry for the name of each case."""
    # In the cache, an experiment's kernel takes less time than its launch.
    product = Product(options.build, options.device, options.experiments)
    # A child process gets the options with its parent's device.
    if vars(options).setdefault("opened", product.name) != product.name:
        raise SystemExit(f"A child process opened {product.name}, and not "
                         f"{options.opened}.")
    return product, {
        name: Entry(*entry)
        for module in (EXPERIMENTS if options.experiments else MEASURED)
        for name, entry in module.cases_for(product).items()}
