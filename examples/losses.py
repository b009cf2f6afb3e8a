"""Squared error, cross-entropy and dropout, as a neural network's training step needs them."""

import numpy as np
from common import check, count, flags

import isokern as ik

parser = flags(__doc__)
parser.add_argument("--batch", type=count, default=100_000)
args = parser.parse_args()

CLASSES, RATIO = 10, 0.3

rng = ik.random.Philox(1, args.device)
scores = ik.eval(rng.normal((args.batch, CLASSES), sigma=3))
labels = ik.eval(rng.integers((args.batch, 1), high=CLASSES))
is_label = labels == ik.arange(CLASSES, device=args.device)

squared_error = float(ik.mean((scores - is_label) ** 2))
shifted = scores - scores.max(axis=1, keepdims=True)
log_softmax = shifted - ik.log(ik.exp(shifted).sum(axis=1, keepdims=True))
cross_entropy = -float(ik.sum(log_softmax * is_label)) / args.batch
dropped = ik.where(rng.uniform(scores.shape) >= RATIO, scores / (1 - RATIO), 0).get()
kept = dropped != 0
print(f"squared error {squared_error:.5f}, cross-entropy {cross_entropy:.5f}, kept {kept.mean():.2%}")

host, one_hot = scores.get().astype(float), np.eye(CLASSES, dtype=bool)[labels.get()[:, 0]]
check(np.isclose(squared_error, np.mean((host - one_hot) ** 2)), "NumPy has that squared error")
check(np.isclose(cross_entropy, np.mean(np.logaddexp.reduce(host, 1) - host[one_hot])), "and cross-entropy")
check(np.allclose(dropped, kept * host / (1 - RATIO)), "dropout scales what it keeps")
check(abs(kept.mean() - (1 - RATIO)) < 2 / kept.size**0.5, "and keeps its share")
