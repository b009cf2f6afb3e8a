"""Macros with which one kernel text serves OpenCL and CUDA."""

_WORDS = {
    "KERNEL": ("__kernel", 'extern "C" __global__'),
    "WITHIN_KERNEL": ("", "__device__"),
    "GLOBAL_MEM": ("__global", ""),
    "LOCAL_MEM": ("__local", "__shared__"),
    "LOCAL_MEM_ARG": ("__local", ""),
    "local_barrier()": ("barrier(CLK_LOCAL_MEM_FENCE);", "__syncthreads();"),
    "REQD_WG_SIZE(X, Y, Z)": (
        "__attribute__((reqd_work_group_size(X, Y, Z)))",
        "__launch_bounds__((X) * (Y) * (Z))",
    ),
}
_QUERIES = {
    "LID": ("get_local_id", "threadIdx"),
    "GID": ("get_group_id", "blockIdx"),
    "LDIM": ("get_local_size", "blockDim"),
    "GDIM": ("get_num_groups", "gridDim"),
}
_MACROS = _WORDS | {
    f"{name}_{axis}": (f"((int){query}({axis}))", f"{variable}.{letter}")
    for name, (query, variable) in _QUERIES.items()
    for axis, letter in enumerate("xyz")
}

FOR_OPENCL, FOR_CUDA = (
    "".join(f"#define {name} {texts[k]}\n" for name, texts in _MACROS.items()) for k in (0, 1)
)
