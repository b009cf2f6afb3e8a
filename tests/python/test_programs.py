"""Random programs of views, writes and expressions, run on isokern and on NumPy side by side.

ISOKERN_TEST_PROGRAMS sets how many. A failure prints the program.
"""

import os
import random

import numpy as np
import pytest
from checks import assert_same

import isokern as ik

COUNT = int(os.environ.get("ISOKERN_TEST_PROGRAMS", 6))


class Program:
    """Writes each line from the NumPy side's shapes, and runs it on both sides."""

    def __init__(self, source, device):
        self.source, self.lines = source, []
        self.host = {"xp": np, "new": np.array, "start": lambda *arrays: None}
        self.ours = {"xp": ik, "new": lambda *given: ik.array(*given, device=device), "start": ik.eval}
        self.names = []
        self.dtype = source.choice(["i4", "f4", "f8", "u1", "i8"])

    def run(self, line):
        self.lines.append(line)
        try:
            with np.errstate(all="ignore"):
                exec(line, self.host)
        except (ValueError, TypeError, IndexError) as error:
            kind = next(kind for kind in (IndexError, TypeError, ValueError) if isinstance(error, kind))
            with pytest.raises(kind):
                exec(line, self.ours)
            return False
        exec(line, self.ours)
        return True

    def define(self, text):
        name = f"v{len(self.names)}"
        # NumPy gives a scalar, which is a copy, where isokern gives a 0-d array.
        if self.run(f"{name} = xp.asarray({text})"):
            self.names.append(name)

    def pick(self):
        name = self.source.choice(self.names)
        return name, self.host[name].shape

    def basic_index(self, shape):
        parts = []
        for extent in shape:
            kind, bound = self.source.randrange(8), lambda n=extent: self.source.randint(-n - 1, n + 1)
            if kind == 0 and extent:
                parts.append(str(self.source.randrange(-extent, extent)))
            elif kind == 1:
                parts.append(f"{bound()}:{bound()}")
            else:
                parts.append(["1:", ":-1", "::-1", "::2", ":", "None, :"][kind - 2])
        return ", ".join([*parts, "..."])

    def array_index(self, name, shape):
        if not shape or 0 in shape or self.source.random() < 0.3:
            return f"{name} > {self.source.randrange(20)}"
        parts = [
            self.source.choice([":", "0", "::-1", str([self.source.randrange(-n, n) for _ in range(3)])])
            for n in shape
        ]
        parts[self.source.randrange(len(shape))] = self.source.choice(["[0, -1, 0]", "[[0], [-1]]"])
        return ", ".join(parts)

    def operand(self, shape):
        """Text for a value that broadcasts to the shape, often a view of what is being written."""
        for _ in range(20):
            name, own = self.pick()
            text = self.source.choice([name, f"{name}.T", f"{name}[{self.basic_index(own)}]"])
            found = eval(text, self.host).shape
            if len(found) <= len(shape) and all(
                a in (1, b) for a, b in zip(found[::-1], shape[::-1], strict=False)
            ):
                return text
        return str(self.source.randint(1, 5))

    def expression(self, shape):
        a, b = self.operand(shape), self.operand(shape)
        return self.source.choice([a, f"({a} + {b})", f"({a} * 3 + 1)", f"({a} * {b})"])

    def view(self, name, shape):
        self.define(
            self.source.choice(
                [f"{name}[{self.basic_index(shape)}]"] * 3
                + [f"{name}.T", f"{name}.copy().reshape(-1)", f"xp.broadcast_to({name}, {(2, *shape)})"]
                + [f"xp.squeeze({name})", f"xp.moveaxis({name}, 0, -1)"]
            )
        )

    def compute(self, name, shape):
        other = self.expression(shape)
        axis = self.source.randrange(len(shape)) if shape else None
        self.define(
            self.source.choice(
                [f"{name} - {other}", f"xp.maximum({name}, {other})", f"{name} * {name} + {other}"]
                + [f"xp.where({name} > {other}, {name}, 2)", f"{name}.max({axis})", f"{name}.copy()"]
                + [f"({name} > 3).sum({axis}).astype('{self.dtype}')", f"xp.roll({name}, 1, {axis})"]
                + [f"{name}[{self.array_index(name, shape)}].copy()"]
            )
        )

    def write(self, name, shape):
        if not self.host[name].flags.writeable:
            return
        target = f"{name}[{self.basic_index(shape)}]"
        value = self.expression(eval(target, self.host).shape)
        # NumPy's plain assignment is itself wrong for some overlaps.
        self.host["safe"], self.ours["safe"] = np.copy, lambda value: value
        self.run(
            self.source.choice([f"{target} = safe({value})", f"{target} += {value}", f"{target} *= {value}"])
        )

    def scatter(self, name, shape):
        if not self.host[name].flags.writeable:
            return
        target = f"{name}[{self.array_index(name, shape)}]"
        try:
            value = self.expression(eval(target, self.host).shape if ">" not in target else ())
        except IndexError:
            value = "1"
        self.host["safe"], self.ours["safe"] = np.copy, lambda value: value
        self.run(f"{target} = safe({value})")

    def start(self, name, shape):
        self.run(f"start({name}, {self.pick()[0]})")

    def check(self):
        shape = tuple(self.source.choice([4, 4, 1, 5]) for _ in range(self.source.randint(1, 3)))
        items = np.arange(np.prod(shape)).reshape(shape)
        try:
            self.define(f"new({items.tolist()}, '{self.dtype}')")
            self.define(f"new({(items * 7 % 11).tolist()}, '{self.dtype}')")
            for _ in range(self.source.randint(4, 10)):
                steps = [self.view] * 3 + [self.compute] * 3 + [self.write] * 4 + [self.scatter, self.start]
                self.source.choice(steps)(*self.pick())
            for name in self.names:
                assert_same(self.ours[name], self.host[name], name)
        except BaseException:
            print("\n".join(self.lines))
            raise


def test_seeded_programs(device):
    for seed in range(COUNT if device.kind == "cpu" or device.is_gpu else max(1, COUNT // 3)):
        Program(random.Random(seed), device).check()


def test_programs_from_hypothesis(main_device):
    hypothesis = pytest.importorskip("hypothesis")

    @hypothesis.settings(
        max_examples=COUNT,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(hypothesis.strategies.randoms(use_true_random=False))
    def check(source):
        Program(source, main_device).check()

    check()
