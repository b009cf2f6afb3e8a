"""Macros for kernel text that both originals take."""

from isokern.compat._cluda import FOR_CUDA

CLUDA_PREAMBLE = FOR_CUDA
