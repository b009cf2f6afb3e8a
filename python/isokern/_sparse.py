"""Sparse matrices."""

from typing import Any

import numpy as np

from isokern import _core
from isokern._core import Array, Device
from isokern._creation import asarray, beside, index_array
from isokern._typing import ArrayLike, DeviceLike, ShapeLike


class CsrMatrix:
    """A sparse matrix by compressed rows. A product sums each row by the tree.

    It is made from any of SciPy's sparse matrices, or from `(data, indices, indptr)` and a shape.
    """

    __array_ufunc__ = None  # NumPy's `@` then leaves the product to this class.

    def __init__(self, matrix: Any, shape: ShapeLike | None = None, device: DeviceLike = None) -> None:
        if hasattr(matrix, "tocsr"):
            matrix = matrix.tocsr()
            matrix, shape = (
                (matrix.data, matrix.indices, matrix.indptr),
                matrix.shape if shape is None else shape,
            )
        if not isinstance(matrix, tuple | list) or len(matrix) != 3:
            raise TypeError(
                f"CsrMatrix: give a SciPy matrix or (data, indices, indptr), not {type(matrix).__name__}"
            )
        near = next((part.device for part in matrix if isinstance(part, Array)), None)
        data = asarray(matrix[0], device=device or near)
        indices, indptr = (index_array(part, data.device).to_device(data.device) for part in matrix[1:])
        if shape is None:
            shape = indptr.size - 1, int(indices.max()) + 1 if indices.size else 0
        self._matrix = _core._CsrMatrix(data, indices, indptr, shape)

    @property
    def data(self) -> Array:
        """The entries. They may be changed in place."""
        return self._matrix.data

    @property
    def indices(self) -> Array:
        """A copy of each entry's column."""
        return self._matrix.indices()

    @property
    def indptr(self) -> Array:
        """A copy of where each row's entries start, and where the last row's end."""
        return self._matrix.indptr()

    @property
    def shape(self) -> tuple[int, ...]:
        """Rows and columns."""
        return self._matrix.shape

    @property
    def dtype(self) -> np.dtype[Any]:
        """That of the entries."""
        return self.data.dtype

    @property
    def device(self) -> Device:
        """That of the entries."""
        return self.data.device

    @property
    def nnz(self) -> int:
        """The number of entries."""
        return self.data.size

    @property
    def T(self) -> "CsrMatrix":
        """The transpose, with entries of its own. Making it takes a sort."""
        result = CsrMatrix.__new__(CsrMatrix)
        result._matrix = self._matrix.transpose()
        return result

    def toarray(self) -> Array:
        """The dense matrix."""
        return self._matrix.to_dense()

    def __matmul__(self, x: ArrayLike) -> Array:
        return self._matrix.matmul(beside(x, self.data))

    def __rmatmul__(self, x: ArrayLike) -> Array:
        return (self.T @ beside(x, self.data).T).T

    def __reduce__(self) -> tuple[Any, ...]:
        return CsrMatrix, ((self.data, self.indices, self.indptr), self.shape)

    def __repr__(self) -> str:
        return f"CsrMatrix(shape={self.shape}, nnz={self.nnz}, dtype={self.dtype}, device='{self.device}')"
