#!/usr/bin/env bash
# Runs the grid's tests under MPICH: check-mpich.sh BUILD. The build goes back to its own MPI afterwards.
set -euo pipefail
cd "$(dirname "$0")/.."
build=$1
own=$(sed -n 's/^MPI_CXX_COMPILER:[A-Z]*=//p' "$build/CMakeCache.txt")
launcher=$(sed -n 's/^MPIEXEC_EXECUTABLE:[A-Z]*=//p' "$build/CMakeCache.txt")

# use COMPILER LAUNCHER: only one small library knows MPI, so only that is built again.
use() {
  cmake -B "$build" --log-level=WARNING -U 'MPI*' -DMPI_CXX_COMPILER="$1" -DMPIEXEC_EXECUTABLE="$2"
  cmake --build "$build" --target isokern_mpi
}
trap 'use "$own" "$launcher"' EXIT
use "$(command -v mpicxx.mpich)" "$(command -v mpiexec.mpich)"
ISOKERN_TEST_DEVICES=${ISOKERN_TEST_DEVICES:-cpu} \
  ctest --test-dir "$build" --output-on-failure --no-tests=error -R '^(grid_on_.*|python/grid|python/simulations)$'
