# SPDX-License-Identifier: LGPL-2.1-or-later
"""What is measured. Contenders named "ours" are the product."""

import filters
import mattes
import products
import streams
import transposes
import weights
from conversions import cases as conversions
from preprocessing import cases as preprocessing


def cases_for(product):
    """Maps each name to what prepares the case, and to its targets: the least
    speed of ours, as a multiple of a contender's. TimeLimits may follow."""
    return {**transposes.cases_for(product), **filters.cases_for(product),
            **products.cases_for(product), **conversions.cases_for(product),
            **preprocessing.cases_for(product), **streams.cases_for(product),
            **weights.cases_for(product), **mattes.cases_for(product)}
