"""Random numbers, from isokern's own streams."""

import functools
import random
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

import isokern as ik
from isokern.compat._array import checked_shape
from isokern.compat._types import stored
from isokern.compat._unsupported import missing_names
from isokern.compat.pyopencl._array import Allocator, Array, Queue, wrap
from isokern.compat.pyopencl._platforms import Context
from isokern.compat.pyopencl._queue import CommandQueue, Event


class Random123GeneratorBase:
    """With no key, counter or seed, its numbers differ from run to run."""

    _engine: Any
    key_length: int

    def __init__(
        self,
        context: Context,
        key: Sequence[int] | None = None,
        counter: Sequence[int] | None = None,
        seed: Any = None,
    ) -> None:
        if key is not None or counter is not None:
            seed = repr(
                [seed, *(None if words is None else [int(w) for w in words] for words in (key, counter))]
            )
        if not isinstance(seed, int | np.integer) or not 0 <= seed < 2**64:
            seed = random.Random(int(seed) if isinstance(seed, np.integer) else seed).getrandbits(64)
        self.context, self.key, self.counter = context, key, counter
        self._generator: ik.random.Generator = self._engine(seed, context._core)

    def _uniform(self, shape: Any, dtype: Any, a: Any, b: Any) -> ik.Array:
        dtype = stored(dtype)
        if (dtype[0] if dtype.names else dtype).kind in "iu":
            return self._generator.integers(shape, dtype, int(a), int(b))
        return self._generator.uniform(shape, dtype, float(a), float(b))

    def fill_uniform(self, ary: Array, a: Any = 0, b: Any = 1, queue: Queue = None) -> Event:
        return ary._some_queue(queue)._run(lambda: ary._fill(self._uniform(ary.shape, ary.dtype, a, b)))[1]

    def fill_normal(self, ary: Array, mu: Any = 0, sigma: Any = 1, queue: Queue = None) -> Event:
        draw = self._generator.normal(ary.shape, ary.dtype, float(mu), float(sigma))
        return ary._some_queue(queue)._run(lambda: ary._fill(draw))[1]

    def uniform(
        self,
        cq: Any,
        shape: Any,
        dtype: Any,
        order: str = "C",
        allocator: Allocator = None,
        *,
        a: Any = 0,
        b: Any = 1,
    ) -> Array:
        """In [a, b)."""
        return _new(self._uniform(_drawn_shape(shape, order), dtype, a, b), cq, order, allocator)

    def normal(
        self,
        cq: Any,
        shape: Any,
        dtype: Any,
        order: str = "C",
        allocator: Allocator = None,
        *,
        mu: Any = 0,
        sigma: Any = 1,
    ) -> Array:
        draw = self._generator.normal(_drawn_shape(shape, order), stored(dtype), float(mu), float(sigma))
        return _new(draw, cq, order, allocator)


def _drawn_shape(shape: Any, order: str) -> tuple[int, ...]:
    return checked_shape(shape)[::-1] if order == "F" else checked_shape(shape)


def _new(draw: ik.Array, cq: Any, order: str, allocator: Allocator) -> Array:
    context, queue = (cq, None) if isinstance(cq, Context) else (cq.context, cq)
    return wrap(draw.T if order == "F" else draw, context, queue, allocator)


class PhiloxGenerator(Random123GeneratorBase):
    _engine, key_length = ik.random.Philox, 2


class ThreefryGenerator(Random123GeneratorBase):
    _engine, key_length = ik.random.Threefry, 4


class RanluxGenerator(PhiloxGenerator):
    """Retired: Philox under the old constructor."""

    def __init__(
        self,
        queue: CommandQueue,
        num_work_items: int | None = None,
        luxury: int | None = None,
        seed: Any = None,
        no_warmup: bool = False,
        use_legacy_init: bool = False,
        max_work_items: int | None = None,
    ) -> None:
        warnings.warn("RanluxGenerator is retired: this is PhiloxGenerator", DeprecationWarning, stacklevel=2)
        super().__init__(queue.context, seed=seed)

    def synchronize(self, queue: CommandQueue) -> None:
        """Philox has no state on the device to bring up to date."""


@functools.lru_cache(maxsize=16)
def _generator_of(context: Context) -> PhiloxGenerator:
    return PhiloxGenerator(context)


def fill_rand(result: Array, queue: Queue = None, a: Any = 0, b: Any = 1, luxury: int | None = None) -> None:
    _generator_of(result.context).fill_uniform(result, a, b, queue)


def rand(
    queue: CommandQueue, shape: Any, dtype: Any, luxury: int | None = None, a: Any = 0, b: Any = 1
) -> Array:
    """Uniform in [a, b)."""
    return _generator_of(queue.context).uniform(queue, shape, dtype, a=a, b=b)


__getattr__ = missing_names(__name__)
