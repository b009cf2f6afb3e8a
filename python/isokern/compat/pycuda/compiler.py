"""Modules from CUDA C."""

import os
from collections.abc import Sequence
from typing import Any

import isokern as ik
from isokern.compat._unsupported import missing_names, refuse
from isokern.compat.pycuda._contexts import current_device
from isokern.compat.pycuda._errors import DEVICE_FAULTS, LogicError, translated
from isokern.compat.pycuda._functions import Function
from isokern.compat.pycuda._memory import DeviceAllocation

DEFAULT_NVCC_FLAGS: list[str] = os.environ.get("PYCUDA_DEFAULT_NVCC_FLAGS", "").split()


def build_options(options: Sequence[str] | None) -> list[str]:
    """Without those that nvcc passes on to its assembler and the host's compiler."""
    words = list(DEFAULT_NVCC_FLAGS if options is None else options)
    passed_on = ("-Xptxas", "-Xcompiler", "--compiler-options", "-ccbin")
    return [
        word
        for word, before in zip(words, ["", *words], strict=False)
        if not word.startswith(passed_on) and before not in passed_on
    ]


class SourceModule:
    """It compiles at once, for the current device."""

    def __init__(
        self,
        source: object,
        nvcc: str = "nvcc",
        options: Sequence[str] | None = None,
        keep: bool = False,
        no_extern_c: bool = False,
        arch: str | None = None,
        code: str | None = None,
        cache_dir: Any = None,
        include_dirs: Sequence[Any] = (),
    ) -> None:
        words = build_options(options) + [
            word for folder in include_dirs for word in ("-I", os.fsdecode(folder))
        ]
        self._device = current_device()
        try:
            self._program = ik.Program(
                source.decode() if isinstance(source, bytes) else str(source), words, language="cuda"
            ).build(self._device)
        except DEVICE_FAULTS as error:
            raise translated(error) from None

    def get_function(self, name: str) -> Function:
        try:
            return Function(self._program.kernel(name), self._device)
        except ValueError as error:
            raise LogicError(f"cuModuleGetFunction failed: {error}") from None

    def get_global(self, name: str) -> tuple[DeviceAllocation, int]:
        try:
            memory = self._program.get_global(name, self._device).reshape(-1).view(ik.uint8)
        except ValueError as error:
            raise LogicError(f"cuModuleGetGlobal failed: {error}") from None
        return DeviceAllocation(memory), memory.size

    def __getattr__(self, name: str) -> Any:
        refuse(f"pycuda.compiler.SourceModule.{name}")


__getattr__ = missing_names(__name__, "DynamicModule DynamicSourceModule compile")
