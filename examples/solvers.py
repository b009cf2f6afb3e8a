"""Jacobi's iteration and LSQR, from products and linear combinations. Each device stops at the same step."""

import numpy as np
from common import check, count, devices, flags

import isokern as ik

parser = flags(__doc__, compares_devices=True)
parser.add_argument("--size", type=count, default=1000)
args = parser.parse_args()

TOLERANCE, MOST_STEPS = 1e-10, 1000


def length(x: ik.Array) -> float:
    return float(ik.norm(x))


def jacobi(a: ik.Array, b: ik.Array) -> tuple[ik.Array, int]:
    x, goal, steps = ik.zeros_like(b), TOLERANCE * length(b), 0
    while length(residual := b - a @ x) > goal and steps < MOST_STEPS:
        x += residual / a.diagonal()
        steps += 1
    return x, steps


def lsqr(a: ik.Array, b: ik.Array) -> tuple[ik.Array, int]:
    """Paige and Saunders's method: bidiagonalize, and solve the small problem by rotations."""

    def unit(x: ik.Array) -> tuple[ik.Array, float]:
        size = length(x)
        return ik.eval(x / (size or 1)), size

    u, beta = unit(b)
    v, alpha = unit(a.T @ u)
    x, w, goal, steps = ik.zeros_like(v), v.copy(), TOLERANCE * beta, 0
    residual, diagonal = beta, alpha
    while residual > goal and steps < MOST_STEPS:
        u, beta = unit(a @ v - alpha * u)
        v, alpha = unit(a.T @ u - beta * v)
        rho = float(np.hypot(diagonal, beta))
        cos, sin = diagonal / rho, beta / rho
        ik.assign((x, x + cos * residual / rho * w), (w, v - sin * alpha / rho * w))
        residual, diagonal, steps = sin * residual, -cos * alpha, steps + 1
    return x, steps


n, answers = args.size, set()
for device in devices(args):
    rng = ik.random.Philox(1, device)
    a = ik.eval(rng.uniform((n, n), ik.float64) + n * ik.eye(n, device=device))
    b = ik.eval(rng.uniform(n, ik.float64))
    for solve in (jacobi, lsqr):
        x, steps = solve(a, b)
        residual = np.linalg.norm(b.get() - a.get() @ x.get()) / np.linalg.norm(b.get())
        print(f"{device.name}: {solve.__name__} leaves {residual:.1e} in {steps} steps")
        check(residual < 2 * TOLERANCE, "that is within the tolerance")
        answers.add((solve, steps, x.get().tobytes()))
check(len(answers) == 2, "every device takes as many steps, to the same bits")
