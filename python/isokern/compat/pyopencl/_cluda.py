"""Macros for kernel text that is shared with PyCUDA."""

__all__ = ["CLUDA_PREAMBLE"]

_QUERIES = {"LID": "get_local_id", "GID": "get_group_id", "LDIM": "get_local_size", "GDIM": "get_num_groups"}
_MACROS = {
    "KERNEL": "__kernel",
    "WITHIN_KERNEL": "",
    "GLOBAL_MEM": "__global",
    "LOCAL_MEM": "__local",
    "LOCAL_MEM_ARG": "__local",
    "local_barrier()": "barrier(CLK_LOCAL_MEM_FENCE);",
    "REQD_WG_SIZE(X, Y, Z)": "__attribute__((reqd_work_group_size(X, Y, Z)))",
    **{f"{name}_{axis}": f"((int){query}({axis}))" for name, query in _QUERIES.items() for axis in range(3)},
}

CLUDA_PREAMBLE = "".join(f"#define {name} {text}\n" for name, text in _MACROS.items())
