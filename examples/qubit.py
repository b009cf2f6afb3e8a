"""The probability that each qubit of a register reads 0, from its complex amplitudes."""

import numpy as np
from common import check, count, flags

import isokern as ik

parser = flags(__doc__)
parser.add_argument("--qubits", type=count, default=20)
args = parser.parse_args()

size = 2**args.qubits
index = ik.arange(size, device=args.device)
state = ik.random.Philox(1, args.device).normal(size, ik.complex64) * index.astype(ik.float32)
state /= ik.norm(state)

found = [float(ik.where(index >> t & 1, 0, abs(state) ** 2).sum()) for t in range(args.qubits)]
for t, probability in enumerate(found):
    print(f"qubit {t:2} reads 0 with probability {probability:.6f}")

weights = abs(state.get().astype(complex)) ** 2
expected = [weights.reshape(-1, 2, 2**t)[:, 0].sum() for t in range(args.qubits)]
check(np.allclose(found, expected, rtol=1e-5) and np.isclose(weights.sum(), 1), "NumPy agrees")
