"""The release of PyOpenCL whose behaviour this follows."""

__all__ = ["VERSION", "VERSION_STATUS", "VERSION_TEXT"]

VERSION = (2026, 1)
VERSION_STATUS = ""
VERSION_TEXT = "2026.1"
