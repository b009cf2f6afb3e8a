"""PyCUDA's interface on isokern. docs/compat.md says what is supported."""

from isokern.compat._unsupported import missing_names

VERSION = (2026, 1)
VERSION_STATUS = ""
VERSION_TEXT = __version__ = "2026.1"

__getattr__ = missing_names(__name__)
