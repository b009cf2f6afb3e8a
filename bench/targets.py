"""The speed targets. Each is the most that our time may be, as a multiple of a peer's in the same run."""

from typing import NamedTuple

CPP = "isokern C++"


class Target(NamedTuple):
    workload: str
    peer: str
    bound: float
    side: str = "isokern"


def in_both_languages(workload: str, peer: str, bound: float) -> list[Target]:
    return [Target(workload, peer, bound, CPP), Target(workload, peer, bound)]


FFTS = ["fft 1-d", "fft 2-d", "fft 3-d"]
OF_PYOPENCL = [
    "map kernel", "map operators", "sum", "squared error", "cumulative sum", "sort", "sort rows", "uniform",
    "normal", "256 points to the host",
]  # fmt: skip
NEAR_CUDA = [
    "map kernel",
    "map operators",
    "sum",
    "squared error",
    "argmin struct",
    "mean and variance",
    "stencil",
]

# "1 s" and "1 ms" stand for a fixed time, and "isokern on CUDA" for our own time on the same card.
TARGETS = {
    "cuda": [
        *in_both_languages("map kernel", "limit", 1.03),
        *in_both_languages("map operators", "limit", 1.03),
        *in_both_languages("sum", "CUB", 1.03),
        Target("squared error", "torch.compile", 1),
        Target("argmin struct", "CuPy", 1),
        Target("argmin", "CuPy", 1),
        Target("mean and variance", "PyTorch", 1),
        Target("cumulative sum", "CUB", 1.03, CPP),
        Target("sort", "CUB", 1.25, CPP),
        Target("sort small keys", "CUB", 0.8, CPP),
        Target("sort rows", "PyTorch", 0.25),
        Target("uniform", "PyTorch", 0.65),
        Target("normal", "PyTorch", 1),
        Target("chain", "CuPy", 1.25),
        Target("chain expression", "CuPy", 1.25),
        Target("stencil", "limit", 1.1, CPP),
        Target("256 points to the host", "limit", 1.25, CPP),
        Target("256 points to the host", "PyTorch", 0.8),
        Target("transposed copy", "copy", 2),
        Target("wave step", "copy", 1.25),
        *(Target(name, "cuFFT", 1.15) for name in FFTS),
        Target("chain, cold cache", "1 s", 2),
        Target("simple kernel, cold cache", "1 s", 0.3),
        Target("simple kernel, from disk", "1 ms", 10),
    ],
    "opencl gpu": [
        *(Target(name, "PyOpenCL", 1) for name in OF_PYOPENCL),
        *(Target(name, "isokern on CUDA", 1.25) for name in NEAR_CUDA),
    ],
    "opencl": [Target(name, "PyOpenCL", 1) for name in [*OF_PYOPENCL, "chain"]],
    "cpu": [
        Target("map kernel", "Numba", 1),
        Target("map operators", "Numba", 1),
        Target("map kernel", "OpenMP", 1 / 0.9, CPP),
        Target("sum", "OpenMP", 1 / 0.9, CPP),
        Target("squared error", "Numba", 1.1),
        Target("sum", "NumPy", 1 / 2),
        Target("argmin", "NumPy", 1 / 1.3),
        Target("cumulative sum", "NumPy", 1 / 4),
        Target("uniform", "NumPy", 1 / 3),
        Target("normal", "NumPy", 1 / 6),
        Target("sort", "NumPy", 1 / 1.2),
        Target("argsort", "NumPy", 1 / 8),
        Target("chain", "NumPy", 1 / 10),
        Target("chain expression", "NumPy", 1 / 10),
        Target("256 points to the host", "NumPy", 1),
        Target("256 points to the host", "1 ms", 0.0005, CPP),
        Target("transposed copy", "copy", 2),
        Target("wave step", "NumPy", 1 / 5),
        *(Target(name, "FFTW", 1.25) for name in FFTS),
        Target("new expression, cold cache", "1 ms", 2),
        Target("new reduction, cold cache", "1 ms", 2),
        Target("40 rounds of Adam, cold cache", "1 s", 1),
        Target("simple kernel, cold cache", "1 s", 0.4),
        Target("simple kernel, from disk", "1 ms", 10),
    ],
}
