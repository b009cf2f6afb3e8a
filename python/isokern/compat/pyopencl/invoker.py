"""What generated code needs to know about setting arguments."""

from isokern.compat._unsupported import missing_names

#: The `struct` codes that `Kernel._set_arg_buf_pack_multi` takes.
BUF_PACK_TYPECHARS = list("cbBhHiIlLfd")

__getattr__ = missing_names(__name__)
