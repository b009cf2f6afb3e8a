"""Checks and times a CSR matrix times a vector, beside SciPy on the CPU and cuSPARSE on CUDA."""

import argparse
import importlib
import os

import numpy as np
from sides import Side, milliseconds

import isokern as ik


def race(name: str, lengths: np.ndarray, dtype: str, is_banded: bool, device: ik.Device) -> None:
    rng, rows = np.random.default_rng(0), len(lengths)
    indptr = np.cumsum([0, *lengths], dtype="i4")
    spread = rng.integers(0, 2000 if is_banded else rows, indptr[-1])
    indices = ((np.repeat(np.arange(rows), lengths) + spread) % rows).astype("i4")
    parts, x = (rng.random(indptr[-1]).astype(dtype), indices, indptr), rng.random(rows).astype(dtype)
    xp = importlib.import_module("cupy" if device.is_gpu else "numpy")
    sparse = importlib.import_module("cupyx.scipy.sparse" if device.is_gpu else "scipy.sparse")
    ours, own_x = ik.CsrMatrix(parts, (rows, rows), device), ik.asarray(x, device=device)
    theirs, their_x = sparse.csr_matrix(tuple(map(xp.asarray, parts)), (rows, rows)), xp.asarray(x)
    wait = (lambda _: xp.cuda.Device().synchronize()) if device.is_gpu else id
    sides = [
        Side(lambda: ours @ own_x, lambda _: device.synchronize()),
        Side(lambda: theirs @ their_x, wait, xp.asnumpy if device.is_gpu else np.asarray),
    ]
    got, want = (to_host(run()) for run, _, to_host in sides)
    np.testing.assert_allclose(got, want, rtol=1e-3)
    own, peer = (milliseconds(side, device.is_gpu) for side in sides)
    print(f"{name + ', ' + dtype:28}{own:9.3f} ms  {sparse.__name__:20}{peer:9.3f} ms {own / peer:6.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default=None)
    device = ik.device(parser.parse_args().device)
    os.environ.setdefault("ISOKERN_COMPILE", "always")
    rows = 1 << (20 if device.is_gpu else 18)
    skewed = np.random.default_rng(0).zipf(1.9, rows).clip(max=rows // 4)
    for dtype in ("f4", "f8"):
        race("even rows, banded", np.full(rows, 16), dtype, True, device)
        race("even rows", np.full(rows, 16), dtype, False, device)
        race("skewed rows", skewed, dtype, False, device)


if __name__ == "__main__":
    main()
