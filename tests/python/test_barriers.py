"""Kernels with barriers on the CPU: as loops over the items, as fibers, and in checked mode."""

import os

import numpy as np
import pytest

import isokern as ik

ITEMS = 24
SEED, ROUNDS = int(os.environ.get("ISOKERN_TEST_SEED", "1")), int(os.environ.get("ISOKERN_TEST_ROUNDS", "1"))
T = np.arange(ITEMS, dtype="u4")


class Run:
    """A group's state. A statement is its text, and a function of this and of the items that are at work."""

    def __init__(self):
        self.values = {
            "t": T,
            "n": np.full(ITEMS, 3, "u4"),
            "p": T * 7,
            "q": T + 1,
            "u": np.full(ITEMS, 2, "u4"),
        }
        self.left = {}

    def put(self, name, value, at_work):
        self.values[name] = np.where(at_work, value, self.values.get(name, 0)).astype("u4")


class Writer:
    def __init__(self, rng):
        self.rng, self.count, self.helpers = rng, 0, []

    def pick(self, options):
        return options[self.rng.integers(len(options))]

    def value(self, names, depth=2):
        if depth == 0 or self.rng.random() < 0.3:
            name = self.pick([*names, "n", "5"])
            return f"{name}u" if name == "5" else name, lambda run: run.values.get(name, T * 0 + 5)
        (x, first), (y, second) = self.value(names, depth - 1), self.value(names, depth - 1)
        op, function = self.pick([("+", np.add), ("^", np.bitwise_xor), ("*", np.multiply)])
        return f"({x} {op} {y})", lambda run: function(first(run), second(run))

    def test(self, names):
        if self.rng.random() < 0.2:
            op, holds = self.pick([("<", np.less), ("<=", np.less_equal), ("==", np.equal)])
            return f"t + 1 {op} u % 16", lambda run: holds(run.values["t"] + 1, run.values["u"] % 16)
        text, value = self.value(self.pick([names, ["u"]]))
        return f"{text} % 3 != 0", lambda run: value(run) % 3 != 0

    def block(self, names, depth, jumps, length=3):
        names = list(names)
        parts = [self.statement(names, depth, jumps) for _ in range(self.rng.integers(1, length + 1))]

        def act(run, at_work):
            for _, part in parts:
                at_work = part(run, at_work)
            return at_work

        return "{\n" + "\n".join(text for text, _ in parts) + "\n}", act

    def statement(self, names, depth, jumps):
        kinds = [self.assign, self.declare, self.exchange] + [self.branch, self.loop, self.jump] * (depth > 0)
        return self.pick(kinds + [self.call] * bool(self.helpers))(names, depth, jumps)

    def setting(self, text, name, value):
        return text, lambda run, at_work: run.put(name, value(run), at_work) or at_work

    def assign(self, names, depth, jumps):
        name = self.pick(["p", "q", "u"])
        text, value = self.value(["u"] if name == "u" else names)
        return self.setting(f"{name} = {text};", name, value)

    def declare(self, names, depth, jumps):
        self.count += 1
        name, (text, value) = f"v{self.count}", self.value(self.pick([names, ["t", "u"], ["u"]]))
        names.append(name)
        form = self.pick(["const uint {0} = {1};", "uint {0}; {0} = {1};"])
        return self.setting(form.format(name, text), name, value)

    def exchange(self, names, depth, jumps):
        text, value = self.value(names)

        def act(run, at_work):
            run.put("s", value(run), at_work)
            run.put("p", run.values["p"] + np.roll(run.values["s"], -1), at_work)
            return at_work

        return f"s[t] = {text}; barrier(1); p += s[(t + 1) % {ITEMS}]; barrier(1);", act

    def call(self, names, depth, jumps):
        (name, body), (text, value) = self.pick(self.helpers), self.value(names)

        def act(run, at_work):
            inner = Run()
            inner.values |= {"s": run.values["s"], "p": value(run), "u": run.values["u"]}
            body(inner, at_work)
            run.values["s"] = inner.values["s"]
            run.put("q", run.values["q"] + inner.values["p"], at_work)
            return at_work

        return f"q += {name}(s, t, n, {text}, u);", act

    def branch(self, names, depth, jumps):
        (test, holds), (yes, first) = self.test(names), self.block(names, depth - 1, jumps)
        no, second = self.block(names, depth - 1, jumps) if self.rng.random() < 0.4 else ("", lambda _, x: x)

        def act(run, at_work):
            chosen = holds(run)
            return first(run, at_work & chosen) | second(run, at_work & ~chosen)

        return f"if ({test}) {yes}" + f" else {no}" * bool(no), act

    def loop(self, names, depth, jumps):
        self.count += 1
        name, (text, bound) = f"k{self.count}", self.value(self.pick([["t"], []]))
        body, inner = self.block([*names, name], depth - 1, [*jumps, "break", "continue"])

        def act(run, at_work):
            outer, done = run.left, at_work & False
            for k in range(4):
                run.left = {}
                run.put(name, k, at_work)
                done, at_work = done | at_work & (k >= bound(run) % 4), at_work & (k < bound(run) % 4)
                at_work = inner(run, at_work) | run.left.get("continue", False)
                done = done | run.left.get("break", False)
            run.left = outer
            return done

        return f"for (uint {name} = 0; {name} < {text} % 4; ++{name}) {body}", act

    def jump(self, names, depth, jumps):
        word, (test, holds) = self.pick(jumps), self.test(names)

        def act(run, at_work):
            run.left[word] = run.left.get(word, False) | at_work & ~holds(run)
            return at_work & holds(run)

        return f"if (!({test})) {word};", act


def random_program(rng, kernels):
    writer, names, text, results = Writer(rng), ["t", "p", "q", "u"], "", []
    for k in range(2):
        body, act = writer.block(names, 2, ["return p"])
        text += f"uint h{k}(local uint *s, uint t, uint n, uint p, uint u) {{\n"
        text += f"uint q = t + 1; {body} return p; }}\n"
        writer.helpers.append((f"h{k}", act))
    for k in range(kernels):
        body, act = writer.block(names, 3, ["{ x[t] = p ^ q; return; }"], length=5)
        text += f"""kernel void f{k}(global uint *x, uint n) {{
          local uint s[{ITEMS}];
          const uint t = get_local_id(0);
          uint p = t * 7, q = t + 1, u = 2;
          s[t] = 0; barrier(1); {body} x[t] = p ^ q; }}\n"""
        run = Run()
        run.put("s", 0, T >= 0)
        act(run, T >= 0)
        results.append(run.values["p"] ^ run.values["q"])
    return text, results


@pytest.mark.parametrize("number", range(ROUNDS))
def test_loops_over_items_keep_a_group_in_step(number):
    text, results = random_program(np.random.default_rng([SEED, number]), 6)
    program = ik.Program(text)
    for name, want in zip(program.kernel_names, results, strict=True):
        x = ik.zeros(ITEMS, "u4", device="cpu")
        program.kernel(name)(x, 3, global_size=ITEMS, local_size=ITEMS)
        assert x.get().tolist() == want.tolist(), f"{name} of\n{text}"
    assert program.source("cpu").count("in loops between barriers") == len(results)


@pytest.mark.parametrize("step", ["s[t] += s[t + k];", "s[t].x += s[t + k].x; s[t].y = s[t].y + s[t + k].y;"])
def test_volatile_vectors_run_in_loops_and_in_step(step, device):
    program = ik.Program(f"""
        void swap(global volatile int2 *v, int i, int j) {{ const int2 a = v[i]; v[i] = v[j]; v[j] = a; }}
        kernel void total(global int2 *x) {{
          volatile local int2 s[64];
          const int t = get_local_id(0);
          volatile int2 own = x[t];
          barrier(CLK_LOCAL_MEM_FENCE);
          s[t] = own;
          barrier(CLK_LOCAL_MEM_FENCE);
          if (t < 32) for (int k = 32; k > 0; k /= 2) {{ {step} }}
          if (t == 0) x[0] = s[0], swap(x, 0, 1);
        }}""")
    host = np.arange(128, dtype="i4").reshape(64, 2) ** 2
    x = ik.asarray(host, device=device)
    program.kernel("total")(x.ravel().view(ik.vector_dtype("i4", 2)), global_size=64, local_size=64)
    assert x.get()[:2].tolist() == [host[1].tolist(), host.sum(0).tolist()]
    assert "in loops between barriers" in program.source("cpu")


def test_what_loops_cannot_do_runs_as_fibers_and_says_why():
    body = "x[t] = t; __syncthreads(); const int v = x[7 - t]; __syncthreads(); x[t] = v + kept[1];"
    for start, reason in [
        ("int kept[2] = {}; goto on; on:", "there is a goto (line 2)"),
        ("int kept[] = {0, 0};", "its types do not allow loops"),
    ]:
        program = ik.Program(f"__global__ void f(int *x) {{\n const int t = threadIdx.x; {start} {body} }}")
        x = ik.zeros(8, "i4", device="cpu")
        program.kernel("f")(x, grid=1, block=8)
        assert x.get().tolist() == [7, 6, 5, 4, 3, 2, 1, 0]
        assert f"as fibers, because {reason}" in program.source("cpu")


CHECKED = '''
import isokern as ik
program = ik.Program("""__global__ void f(int *x, int how) {
  __shared__ int s[64], flag;
  const int t = threadIdx.x;
  int *p = x + t, own[2];
  s[t] = t, flag = 1;
  if (how == 1) x[t] = s[(t + 1) % 64];
  if (how == 2) flag = t;
  if (how == 3 && t < 16) __syncthreads();
  if (how == 4) *(p + 100) = 1;
  if (how == 5) atomicAdd(&x[t + 1], 1);
  if (how == 6) x[t] = vload4(t, x).x;
  if (how == 7) *(own + t) = 0;
  __syncwarp();
  *p = s[t ^ 1];
  __syncthreads();
  if (t > 40) return;
  if (how == 8) s[t] += s[t + 1];
  if (how == 9 && t > 0) __syncthreads();
}
__global__ void g(int *x, int how) {
  if (threadIdx.x > 40) return;
  __syncthreads();
}""")
for name, how in [*(("f", how) for how in range(10)), ("g", 0)]:
    try:
        program.kernel(name)(ik.zeros(64, "i4", device="cpu"), how, grid=2, block=64)
        print("fine")
    except ValueError as error:
        print(str(error).splitlines()[0])
'''


def test_checked_mode_finds_races_missed_barriers_and_stray_pointers(python):
    wanted = [
        "fine",
        "5:3: a race on s: item 1 writes what item 0 read",
        "5:13: a race on flag: item 1 overwrites what item 0 wrote",
        "is at this barrier, and others at another",
        "9:17: index 100 is outside x, which has 64 items",
        "10:17: index 64 is outside x",
        "11:24: index 67 is outside x",
        "12:17: index 2 is outside own, which has 2 items",
        "17:17: a race on s: item 1 writes what item 0 read",
        "18:26: only 40 of the group's 64 items reach this barrier",
        "fine",
    ]
    for line, want in zip(python("-c", CHECKED, ISOKERN_CHECK=1).splitlines(), wanted, strict=True):
        assert want in line


def test_an_idle_item_passes_a_pointer_in_a_text_with_vectors(device):
    program = ik.Program("""
        float4 turned(global float4 *row, local float4 *tile) {
          tile[get_local_id(0)] = row[get_local_id(0)];
          barrier(CLK_LOCAL_MEM_FENCE);
          return tile[2 - get_local_id(0)];
        }
        kernel void turn(global float4 *x) {
          local float4 tile[4];
          if (get_local_id(0) == 3) return;
          x[get_global_id(0)] = turned(&x[4 * get_group_id(0)], tile);
        }""")
    x = ik.arange(32, dtype="f4", device=device)
    program.kernel("turn")(x, global_size=8, local_size=4)
    assert x.get()[::4].tolist() == [8, 4, 0, 12, 24, 20, 16, 28]
