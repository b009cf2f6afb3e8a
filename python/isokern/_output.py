"""Time series and snapshots in an HDF5 file. Rank 0 keeps its structure, and each writes its points."""

import contextlib
import os
import pickle
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from isokern import _core, _xdmf
from isokern._core import Array
from isokern._creation import asarray
from isokern._grid import Grid, _broadcast, _write_into
from isokern._typing import ArrayLike

Result = TypeVar("Result")
_SNAPSHOTS = "snapshots"
_CHUNK_BYTES = 1 << 14


class Output:
    """An HDF5 file for a grid's results. It needs h5py, and is closed between calls. All is collective.

    It starts a new file, unless `resume` is a time: the file then keeps its records up to and with that.
    """

    __module__ = "isokern.grid"

    def __init__(
        self,
        path: str | os.PathLike[str],
        grid: Grid,
        *,
        resume: float | None = None,
        attributes: Mapping[str, Any] | None = None,
    ) -> None:
        if not isinstance(grid, Grid):
            raise TypeError(f"Output: grid must be a Grid, not {type(grid).__name__}")
        self.path, self.grid = Path(path), grid
        self._on_root(self._start, None if resume is None else float(resume), dict(attributes or {}))

    def append(self, series: str, time: float, /, **values: ArrayLike) -> None:
        """Add a row to the datasets `series/time` and `series/NAME`. Every rank holds the values whole."""
        if not isinstance(series, str) or series.strip("/").partition("/")[0] in ("", _SNAPSHOTS):
            raise ValueError(f"Output.append: a series cannot be named {series!r}")
        if "time" in values:
            raise ValueError("Output.append: the name 'time' is taken")
        _core.eval([x for x in values.values() if isinstance(x, Array)])
        row = {name: x.get() if isinstance(x, Array) else np.asarray(x) for name, x in values.items()}
        if self.grid.communicator.size > 1:
            self._check_whole({name: row[name] for name, x in values.items() if isinstance(x, Array)})
        self._on_root(self._append, series, {"time": np.asarray(float(time)), **row})

    def snapshot(self, time: float, /, **fields: ArrayLike) -> None:
        """Write values at the points as `snapshots/NUMBER/NAME`, and a .xdmf file for ParaView."""
        arrays = {name: asarray(values, device=self.grid.device) for name, values in fields.items()}
        ndim = self.grid.ndim
        forms = {name: (x.shape[:-ndim] + self.grid.shape, x.dtype) for name, x in arrays.items()}
        number, starts = self._on_root(self._reserve, forms)
        for name, array in arrays.items():
            if (start := starts[name]) is not None:  # An empty dataset has no place.
                _write_into(self.path, start, self.grid, array)
        self._on_root(self._complete, number, float(time))

    def _check_whole(self, arrays: dict[str, Any]) -> None:
        """Host values are rank 0's, so that they may be timings."""
        own = {name: (x.shape, x.tobytes()) for name, x in arrays.items()}
        roots = self._on_root(lambda: own)
        marks = [k + 1 for k, name in enumerate(roots) if own.get(name) != roots[name]]
        if mark := int(self.grid.max(max(marks, default=0))):
            raise ValueError(
                f"Output.append: '{list(roots)[mark - 1]}' differs between the ranks. Reduce it over the "
                "grid, or write a snapshot"
            )

    def _on_root(self, work: Callable[..., Result], *arguments: Any) -> Result:
        """Its result or its error, on every rank."""
        outcome: tuple[Any, Exception | None] = None, None
        if self.grid.rank == 0:
            try:
                outcome = work(*arguments), None
            except Exception as error:
                outcome = None, error
        if self.grid.communicator.size > 1:
            outcome = pickle.loads(_broadcast(self.grid.communicator, pickle.dumps(outcome)))
        if outcome[1]:
            raise outcome[1]
        result: Result = outcome[0]
        return result

    @contextlib.contextmanager
    def _opened(self, mode: str = "r+") -> Iterator[Any]:
        try:
            import h5py
        except ImportError:
            raise ImportError("HDF5 output needs h5py: pip install 'isokern[hdf5]'") from None
        with h5py.File(self.path, mode) as file:
            yield file

    def _start(self, resume: float | None, attributes: dict[str, Any]) -> None:
        with self._opened("w" if resume is None else "a") as file:
            if tuple(file.attrs.get("shape", self.grid.shape)) != self.grid.shape:
                shape = tuple(file.attrs["shape"].tolist())
                raise ValueError(f"Output: '{self.path}' is for a grid of {shape}, not {self.grid.shape}")
            file.attrs.update(attributes, shape=self.grid.shape, box=self.grid.box)
            groups: list[Any] = []
            file.visititems(lambda _, item: groups.append(item) if item.attrs.get("is_series") else None)
            for group in groups:
                rows = int((group["time"][...] <= resume).sum())
                for dataset in _datasets_of(group).values():
                    dataset.resize(rows, 0)
            for name, group in list(file.get(_SNAPSHOTS, {}).items()):
                if not group.attrs.get("time", np.inf) <= resume:
                    del file[_SNAPSHOTS][name]
            self._describe(file)

    def _append(self, series: str, row: dict[str, Any]) -> None:
        with self._opened() as file:
            known = _datasets_of(file.get(series, {}))
            if known and set(known) != set(row):
                raise ValueError(
                    f"Output.append: '{series}' has {sorted(known)}, but {sorted(row)} are given"
                )
            for name, x in row.items():
                shape, dtype = (known[name].shape[1:], known[name].dtype) if known else (x.shape, x.dtype)
                if x.shape != shape or x.dtype.kind not in "biufc" or not np.can_cast(x.dtype, dtype):
                    raise ValueError(
                        f"Output.append: '{series}/{name}' cannot take {x.dtype} of shape {x.shape}"
                        + (f": its rows are {dtype} of shape {shape}" if known else "")
                    )
            group = file.require_group(series)
            group.attrs["is_series"] = True
            for name, x in row.items():
                if not known:
                    chunks = (max(1, _CHUNK_BYTES // max(1, x.nbytes)), *(n or 1 for n in x.shape))
                    group.create_dataset(
                        name, (0, *x.shape), x.dtype, maxshape=[None] * len(chunks), chunks=chunks
                    )
                group[name].resize(len(group[name]) + 1, 0)
                group[name][-1] = x

    def _reserve(self, forms: dict[str, tuple[tuple[int, ...], Any]]) -> tuple[str, dict[str, int | None]]:
        with self._opened() as file:
            import h5py

            snapshots = file.require_group(_SNAPSHOTS)
            number = f"{sum('time' in group.attrs for group in snapshots.values()):06}"
            snapshots.pop(number, None)  # It was never completed.
            group, starts = snapshots.create_group(number), {}
            for name, (shape, dtype) in forms.items():
                at_once = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
                at_once.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)
                dataset = group.create_dataset(name, shape, dtype, dcpl=at_once, fill_time="never")
                starts[name] = dataset.id.get_offset()
            return number, starts

    def _complete(self, number: str, time: float) -> None:
        with self._opened() as file:
            file[_SNAPSHOTS][number].attrs["time"] = time
            self._describe(file)

    def _describe(self, file: Any) -> None:
        description = self.path.with_name(self.path.name.removesuffix(".h5") + ".xdmf")
        if file.get(_SNAPSHOTS):
            description.write_bytes(_xdmf.describe(self.path.name, self.grid, file[_SNAPSHOTS].values()))
        else:
            description.unlink(missing_ok=True)


def _datasets_of(group: Any) -> dict[str, Any]:
    return {name: item for name, item in group.items() if hasattr(item, "dtype")}
