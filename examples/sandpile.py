"""Drop sand on one cell. A cell with four grains gives one to each neighbour, until nothing moves."""

import math
from collections import Counter

from common import check, count, flags, picture

import isokern as ik

parser = flags(__doc__, draws=True)
parser.add_argument("--grains", type=count, default=6000)
args = parser.parse_args()

middle = math.isqrt(args.grains) * 2 // 5 + 3  # The pile never reaches the border.
table = ik.zeros((2 * middle + 1, 2 * middle + 1), ik.int32, device=args.device)
table[middle, middle] = args.grains
pile, neighbours = table[1:-1, 1:-1], [table[:-2, 1:-1], table[2:, 1:-1], table[1:-1, :-2], table[1:-1, 2:]]

sweeps = 0
while ik.count_nonzero((toppled := pile % 4 + sum(cells // 4 for cells in neighbours)) != pile):
    pile[...] = toppled
    sweeps += 1
print(f"{args.grains} grains settle in {sweeps} sweeps")

if args.picture:
    with picture(args.picture, f"A sandpile of {args.grains:,} grains") as axes:
        axes.figure.colorbar(axes.imshow(pile.get(), cmap="magma"), ticks=range(4), label="grains")

# The order of toppling does not matter, so a plain loop must end with the same pile.
plain, unstable = Counter({(middle, middle): args.grains}), {(middle, middle)}
while unstable:
    row, column = cell = unstable.pop()
    share, plain[cell] = divmod(plain[cell], 4)
    for other in (row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1):
        plain[other] += share
        if plain[other] >= 4:
            unstable.add(other)
cells = range(len(table))
check(table.tolist() == [[plain[row, column] for column in cells] for row in cells], "a plain loop agrees")
