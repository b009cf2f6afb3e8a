"""A European call by Monte Carlo. Each path draws its own random numbers inside the kernel."""

import math
from statistics import NormalDist

from common import check, count, flags

import isokern as ik

parser = flags(__doc__)
parser.add_argument("--paths", type=count, default=1_000_000)
parser.add_argument("--steps", type=count, default=100)
args = parser.parse_args()

SPOT, STRIKE, RATE, VOLATILITY, YEARS = 100, 105, 0.05, 0.2, 1

simulate = ik.ElementwiseKernel(
    "float *payoff, ulong seed, int steps, float spot, float strike, float drift, float spread",
    """
    float price = spot;
    for (int step = 0; step < steps; ++step) price *= exp(drift + spread * philox_normal(seed, step, i));
    payoff[i] = max(price - strike, 0.f)
    """,
)
dt = YEARS / args.steps
payoff = ik.empty(args.paths, ik.float32, device=args.device)
simulate(payoff, 1, args.steps, SPOT, STRIKE, (RATE - VOLATILITY**2 / 2) * dt, VOLATILITY * math.sqrt(dt))

discount = math.exp(-RATE * YEARS)
found = ik.statistics(discount * payoff)
price, error = float(found.mean), math.sqrt(float(found.variance) / args.paths)

spread = VOLATILITY * math.sqrt(YEARS)
d = math.log(SPOT / (STRIKE * discount)) / spread + spread / 2
exact = SPOT * NormalDist().cdf(d) - STRIKE * discount * NormalDist().cdf(d - spread)
print(f"price {price:.5f} +- {error:.5f}; Black-Scholes gives {exact:.5f}")
check(abs(price - exact) < 4 * error, "they agree within four standard errors")
