"""A program written against isokern 0.1.0. It must run unchanged under every later release.

Usage: program.py DEVICE [TOPIC...]
"""

import sys

import arrays
import bits
import common
import functions
import grids
import kernels
import stored
import surroundings

import isokern as ik

TOPICS = {
    "names": [surroundings.names],
    "devices": [surroundings.devices, surroundings.cache, surroundings.profiling],
    "arrays": [
        arrays.dtypes, arrays.creation, arrays.attributes, arrays.indexing, arrays.views, arrays.rearranging,
        arrays.evaluation, arrays.errors,
    ],
    "functions": [
        functions.of_each_item, functions.operators, functions.short_expressions, functions.reductions,
        functions.products, functions.running_totals, functions.sorting, functions.selection,
    ],
    "kernels": [kernels.elementwise, kernels.reduction, kernels.scan, kernels.radix_sort, kernels.programs],
    "bits": [bits.products, bits.sums, bits.scans, bits.math, bits.draws, bits.wave],
    "stored": [stored.arrays, stored.tables, stored.checkpoints, stored.pickles, stored.states],
    "grid": [grids.layout, grids.fields, grids.stencils, grids.steps],
    "fft": [grids.transforms, grids.spectral],
    "libraries": [surroundings.numpy_and_dlpack, surroundings.pyopencl, surroundings.pycuda],
}  # fmt: skip


def main(device_name, *topics):
    if not __debug__:
        sys.exit("the checks are assertions: run without -O")
    ik.set_default_device(device_name)
    for topic in topics or TOPICS:
        for check in TOPICS[topic]:
            check(ik.device(device_name))
            common.settle()
        print(topic, "passed", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
