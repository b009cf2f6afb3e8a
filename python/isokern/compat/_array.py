"""What PyOpenCL's Array and PyCUDA's GPUArray share: a wrapper around one isokern array, `_a`."""

import functools
import math
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

import isokern as ik
from isokern import _core
from isokern.compat._types import DType, shown, stored

#: The lazy results that a wait for the device must first start.
pending = _core._LazySet()

Same = TypeVar("Same", bound="DeviceArray")
_OPERANDS = (int, float, complex, np.generic, np.ndarray, ik.Array)


def finish(device: ik.Device) -> None:
    pending.start()
    device.synchronize()


def host_bytes(host: Any) -> Any:
    """The bytes of a contiguous host object in the order of its memory, not copied."""
    if isinstance(host, np.ndarray) and host.flags.fnc:
        host = host.T
    return np.frombuffer(host, np.uint8)


def is_fortran(a: ik.Array) -> bool:
    """Whether it is in Fortran's order and not also in C's."""
    return not a.is_contiguous and a.T.is_contiguous


def in_memory_order(a: ik.Array) -> ik.Array:
    return a.T if is_fortran(a) else a


def core_of(value: Any) -> Any:
    return value._a if isinstance(value, DeviceArray) else value


def kernel_arguments(args: Sequence[Any]) -> list[Any]:
    """In the originals, `x[i]` counts through memory. With a strided array, all count in C order."""
    values = []
    for value in args:
        if isinstance(value, DeviceArray):
            value = value._a
            if not value.is_contiguous:
                return _in_common_order(list(map(core_of, args)))
        values.append(value)
    return values


def _in_common_order(values: list[Any]) -> list[Any]:
    if any(isinstance(v, ik.Array) and v.ndim > 1 and not in_memory_order(v).is_contiguous for v in values):
        return values
    return [in_memory_order(value) if isinstance(value, ik.Array) else value for value in values]


def keeping_order(function: Callable[..., Any], *operands: Any) -> Any:
    """An elementwise function, whose result is in Fortran's order if the first array is."""
    arrays = [x for x in operands if isinstance(x, ik.Array | np.ndarray) and x.ndim]
    if not arrays or not isinstance(arrays[0], ik.Array) or not is_fortran(arrays[0]):
        return function(*operands)
    if any(x.ndim != arrays[0].ndim for x in arrays):
        return function(*operands)
    return function(*(x.T if isinstance(x, ik.Array | np.ndarray) else x for x in operands)).T


def checked_shape(shape: Any) -> tuple[int, ...]:
    if type(shape) is int and shape >= 0:
        return (shape,)
    is_sequence = type(shape) is tuple or np.iterable(shape)
    try:
        extents = tuple(map(operator.index, shape if is_sequence else (shape,)))
    except TypeError:
        kind = ValueError if is_sequence else TypeError
        raise kind(f"a shape is an integer or a sequence of integers, not {shape!r}") from None
    if extents and min(extents) < 0:
        raise ValueError(f"negative dimensions are not allowed: {extents}")
    return extents


def strides_for(shape: tuple[int, ...], itemsize: int, order: str) -> tuple[int, ...]:
    if order not in ("C", "F", "c", "f"):
        raise ValueError(f"invalid order: {order}")
    inner = [shape[d + 1 :] if order in "Cc" else shape[:d] for d in range(len(shape))]
    return tuple(itemsize * math.prod(max(extent, 1) for extent in extents) for extents in inner)


def bytes_spanned(shape: tuple[int, ...], strides: Sequence[int], itemsize: int) -> int:
    return (
        0
        if 0 in shape
        else itemsize + sum((n - 1) * abs(step) for n, step in zip(shape, strides, strict=True))
    )


def items_in(
    memory: ik.Array, shape: tuple[int, ...], dtype: DType, strides: Sequence[int], offset: int = 0
) -> ik.Array:
    """A typed view of bytes."""
    whole = memory[: memory.size // dtype.itemsize * dtype.itemsize].view(dtype)
    return ik.as_strided(whole, shape, strides, offset)


@dataclass(frozen=True)
class Flags:
    c_contiguous: bool
    f_contiguous: bool

    @property
    def forc(self) -> bool:
        return self.c_contiguous or self.f_contiguous

    def __getitem__(self, name: str) -> Any:
        return getattr(self, {"C": "c_contiguous", "F": "f_contiguous"}.get(name, name.lower()))

    def __str__(self) -> str:
        return f"  C_CONTIGUOUS : {self.c_contiguous}\n  F_CONTIGUOUS : {self.f_contiguous}"


def _operator(function: Callable[[Any, Any], Any], reflected: bool = False) -> Any:
    apply: Callable[[Any, Any], Any] = (lambda x, y: function(y, x)) if reflected else function

    def method(self: "DeviceArray", other: Any) -> Any:
        if isinstance(other, DeviceArray):
            other = other._a
        elif not isinstance(other, _OPERANDS):
            return NotImplemented
        a = self._a
        return self._result(apply(a, other) if a.is_contiguous else keeping_order(apply, a, other))

    return method


def _in_place(function: Callable[[Any, Any], Any], plain: Callable[[Any, Any], Any] | None = None) -> Any:
    """With `plain`, a real result is truncated into an integer array, as C's assignment does."""

    def method(self: "DeviceArray", other: Any) -> Any:
        other = other._a if isinstance(other, DeviceArray) else other
        self._take_turn()
        try:
            function(self._a, other)
        except TypeError:
            if plain is None or (result := plain(self._a, other)).dtype.kind == "c":
                raise
            self._a.fill(result.astype(self._a.dtype))
        self._writes += 1
        return self

    return method


def _arithmetic(name: str) -> tuple[Any, Any, Any]:
    plain, in_place = getattr(operator, f"__{name}__"), getattr(operator, f"__i{name}__")
    return _operator(plain), _operator(plain, True), _in_place(in_place, None if name == "truediv" else plain)


def _comparison(function: Callable[[Any, Any], Any]) -> Any:
    def method(self: "DeviceArray", other: Any) -> Any:
        if isinstance(other, DeviceArray):
            other = other._a
        elif not isinstance(other, _OPERANDS):
            return NotImplemented
        a, truth = self._a, self._truth_dtype()
        if a.is_contiguous:
            return self._result(function(a, other).astype(truth))
        return self._result(keeping_order(lambda x, y: function(x, y).astype(truth), a, other))

    return method


class DeviceArray:
    _a: ik.Array
    _writes = 1  # Since its events were last looked at.
    __array_priority__ = 100
    __hash__ = None  # type: ignore[assignment]

    def _result(self: Same, a: ik.Array) -> Same:
        """Wraps new items, which may be lazy."""
        raise NotImplementedError

    def _view(self: Same, a: ik.Array) -> Same:
        """Wraps a view of this array's memory."""
        raise NotImplementedError

    def _truth_dtype(self) -> Any:
        raise NotImplementedError

    def _take_turn(self) -> None:
        """Returns once work on this array may be given to the device."""

    def _mapped(self: Same, function: Callable[..., Any], *others: Any) -> Same:
        return self._result(keeping_order(function, self._a, *map(core_of, others)))

    shape: Any = property(operator.attrgetter("_a.shape"))
    size: Any = property(operator.attrgetter("_a.size"))
    ndim: Any = property(operator.attrgetter("_a.ndim"))
    itemsize: Any = property(operator.attrgetter("_a.itemsize"))
    strides: Any = property(operator.attrgetter("_a.strides"))

    @functools.cached_property
    def nbytes(self) -> int:
        """A subclass may set it."""
        return self._a.nbytes

    @property
    def dtype(self) -> DType:
        return shown(self._a.dtype)

    @property
    def flags(self) -> Flags:
        return Flags(self._a.is_contiguous, self._a.T.is_contiguous)

    def _download(self, into: Any = None) -> Any:
        self._take_turn()
        a = self._a
        if into is None:
            host = a.get() if a.is_contiguous else a.T.get().T if is_fortran(a) else a.get()
            return host.view(self.dtype) if host.dtype.names else host
        if into.size != a.size:
            raise TypeError(f"'ary' has {into.size} items, and the array has {a.size}")
        if into.dtype != self.dtype:
            raise TypeError(f"'ary' has dtype {into.dtype}, and the array has {self.dtype}")
        if into.flags.c_contiguous:
            a._read_bytes(into)
        else:
            into[...] = self._download().reshape(into.shape)
        return into

    def _upload(self, host: Any) -> None:
        self._take_turn()
        host, a = np.asarray(host), self._a
        if host.dtype is a.dtype and host.size == a.size and host.flags.c_contiguous and a.is_contiguous:
            return a._write_bytes(host)
        if host.size != self.size or host.dtype != self.dtype:
            raise AssertionError(
                f"cannot set {self.size} items of {self.dtype} from {host.size} items of {host.dtype}"
            )
        host = host.reshape(self.shape)
        if is_fortran(a):
            a, host = a.T, host.T
        a._write_bytes(np.ascontiguousarray(host))

    def _storable(self, value: Any) -> Any:
        """A value as the core must see it to store it in this array."""
        value = core_of(value)
        own = self._a.dtype
        if not own.names or (self.dtype == own and np.isscalar(value) and not isinstance(value, np.void)):
            return value
        if isinstance(value, ik.Array):
            return value.view(own) if value.dtype == own else value
        return np.asarray(value, self.dtype).view(own)

    def _fill(self, value: Any) -> None:
        self._take_turn()
        self._a.fill(self._storable(value))
        self._writes += 1

    def __getitem__(self: Same, index: Any) -> Same:
        if type(index) is slice or type(index) is int:
            return self._view(self._a[index])
        if isinstance(index, DeviceArray | list | np.ndarray):
            return self._result(self._a[core_of(index)])
        if isinstance(index, tuple) and any(
            isinstance(entry, DeviceArray | list | np.ndarray) for entry in index
        ):
            return self._result(self._a[tuple(map(core_of, index))])
        return self._view(self._a[index])

    def __setitem__(self, index: Any, value: Any) -> None:
        self._take_turn()
        self._a[tuple(map(core_of, index)) if isinstance(index, tuple) else core_of(index)] = self._storable(
            value
        )
        self._writes += 1

    def __len__(self) -> int:
        return len(self._a)

    def __iter__(self: Same) -> Iterator[Same]:
        return map(self._view, self._a)

    def __bool__(self) -> bool:
        return bool(self._a)

    def __float__(self) -> float:
        return float(self._a)

    def __int__(self) -> int:
        return int(self._a)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        if copy is False:
            raise ValueError("an array on a device cannot become a NumPy array without a copy")
        return np.asarray(self._download(), dtype)

    def __str__(self) -> str:
        return str(self._download())

    def __copy__(self: Same) -> Same:
        return self._view(self._a)

    __add__, __radd__, __iadd__ = _arithmetic("add")
    __sub__, __rsub__, __isub__ = _arithmetic("sub")
    __mul__, __rmul__, __imul__ = _arithmetic("mul")
    __truediv__, __rtruediv__, __itruediv__ = _arithmetic("truediv")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _arithmetic("floordiv")
    __mod__, __rmod__, __imod__ = _arithmetic("mod")
    __pow__, __rpow__, __ipow__ = _arithmetic("pow")
    __and__, __rand__, __iand__ = _arithmetic("and")
    __or__, __ror__, __ior__ = _arithmetic("or")
    __xor__, __rxor__, __ixor__ = _arithmetic("xor")
    __lshift__, __rlshift__, __ilshift__ = _arithmetic("lshift")
    __rshift__, __rrshift__, __irshift__ = _arithmetic("rshift")
    __div__, __rdiv__ = __truediv__, __rtruediv__
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)

    def __pos__(self: Same) -> Same:
        return self

    def __neg__(self: Same) -> Same:
        return self._mapped(operator.neg)

    def __abs__(self: Same) -> Same:
        return self._mapped(operator.abs)

    def __invert__(self: Same) -> Same:
        return self._mapped(operator.invert)

    @property
    def real(self: Same) -> Same:
        return self._mapped(lambda a: a.real.astype(a.real.dtype)) if self.dtype.kind == "c" else self

    @property
    def imag(self: Same) -> Same:
        return self._mapped(lambda a: a.imag.astype(a.real.dtype))

    def conj(self: Same) -> Same:
        return self._mapped(ik.conj) if self.dtype.kind == "c" else self

    conjugate = conj

    def _copy(self: Same) -> Same:
        return self._result(self._a.copy()) if self._a.is_contiguous else self._mapped(ik.Array.copy)

    def _astype(self: Same, dtype: Any) -> Same:
        return self._mapped(lambda a: a.astype(stored(dtype)))

    def _mul_add(self: Same, factor: Any, other: Any, other_factor: Any) -> Same:
        return self._mapped(lambda x, a, y, b: a * x + b * y, factor, other, other_factor)

    def _reverse(self: Same) -> Same:
        return self._mapped(lambda a: ik.flip(a).astype(a.dtype))

    def reshape(self: Same, *shape: Any, order: str = "C") -> Same:
        """A view where strides allow, else a copy."""
        if order in ("A", "K", "a", "k"):
            order = "F" if is_fortran(self._a) else "C"
        if order not in ("C", "F", "c", "f"):
            raise ValueError(f"order must be 'C', 'F', 'A' or 'K', not {order!r}")
        extents = tuple(shape[0]) if len(shape) == 1 and np.iterable(shape[0]) else shape
        a = self._a.reshape(extents) if order in "Cc" else self._a.T.reshape(extents[::-1]).T
        return self._view(a) if ik.may_share_memory(a, self._a) else self._result(a)

    def ravel(self: Same, order: str = "C") -> Same:
        return self.reshape(self.size, order=order)

    def view(self: Same, dtype: Any = None) -> Same:
        """The same bytes as another dtype. The contiguous axis takes up a change of item size."""
        a, to = self._a, self._a.dtype if dtype is None else stored(dtype)
        return self._view(a.T.view(to).T if is_fortran(a) else a.view(to))

    def squeeze(self: Same) -> Same:
        return self._view(self._a.squeeze())

    def transpose(self: Same, axes: Sequence[int] | None = None) -> Same:
        return self._view(self._a.transpose(axes))

    @property
    def T(self: Same) -> Same:
        return self._view(self._a.T)
