"""Time and memory of what isokern parses or accumulates, at a usual size and at ten times that."""

import os
import subprocess
import sys
import tempfile

# Each is a size, what prepares it, and what is measured.
CASES = {
    "CSV rows": (
        10**6,
        "with open('d.csv', 'w') as f:\n f.write('t,x,y\\n')\n"
        " for k in range(n // 1000): f.write(f'{k},0.{k * 7919:08},-1.{k * 31:06}e-3\\n' * 1000)",
        "ik.load_csv('d.csv', 'x')",
    ),
    ".npy items": (10**7, "np.lib.format.open_memmap('a.npy', 'w+', '>f4', (n,))", "ik.load('a.npy')"),
    "lines of kernel text": (
        4000,
        "text = ''.join(f'float f{k}(float x) {{ return x * {k} + 1; }}\\n' for k in range(n))",
        "ik.ElementwiseKernel('float *x', 'x[i] = f0(x[i])', text).source(x)",
    ),
    "kernel arguments": (
        100,
        "text = ''.join(f', float s{k}' for k in range(n))",
        "ik.ElementwiseKernel('float *x' + text, 'x[i] = s0').source(x, *range(n))",
    ),
    "lazy updates": (10**5, "", "for k in range(n): x = x * 0.5 + 1\nx.get()"),
}
PROGRAM = """
import os, resource, time, numpy as np, isokern as ik
ik.set_default_device("cpu")
n, x = {size}, ik.asarray([1.0], ik.float32)
{prepare}
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
before, start = peak(), time.perf_counter()
{work}
seconds, size = time.perf_counter() - start, sum(map(os.path.getsize, os.listdir())) / 1e6
rate = f", {{size / seconds:.0f}} MB/s" if size else ""
print(f"{{1e3 * seconds:.0f}} ms, {{peak() - before:.0f}} MiB{{rate}}")
"""


def measured(size: int, prepare: str, work: str) -> str:
    """The second of two runs, so that no kernel is compiled."""
    command = [sys.executable, "-c", PROGRAM.format(size=size, prepare=prepare, work=work)]
    env = {**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    with tempfile.TemporaryDirectory() as folder:
        return [subprocess.check_output(command, cwd=folder, env=env, text=True).strip() for _ in range(2)][1]


print("| what | size | at that size | at ten times |\n| --- | --- | --- | --- |")
for name, (size, *code) in CASES.items():
    print(f"| {name} | {size:,} | {measured(size, *code)} | {measured(10 * size, *code)} |", flush=True)
