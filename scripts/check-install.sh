#!/usr/bin/env bash
# Tries isokern as a new user would, outside the checkout: check-install.sh BUILD [WAY...]
# The ways are wheel, find_package (the default two), sdist, git, add_subdirectory, clang, cuda and cuda12.
set -euo pipefail
cd "$(dirname "$0")/.."
source=$PWD build=$(realpath "$1") python=${PYTHON:-python3}
shift
[ $# -gt 0 ] || set -- wheel find_package
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset PYTHONPATH

# try_package WHAT: installs it into a new environment, and runs the main job there.
try_package() (
  cd "$(mktemp -d -p "$work")"
  "$python" -m venv env
  env/bin/pip install --quiet --no-compile --disable-pip-version-check "$1"
  env/bin/python -c "import numpy as np; np.save('a.npy', np.linspace(0, 1, 999, dtype='f4'))"
  env/bin/isokern run 'c[i] = exp(a[i]) * sin(b[i])' --in a=a.npy --in b=a.npy --out c=c.npy
  env/bin/python -c "
import numpy as np, isokern as ik
a = ik.load('a.npy')
assert np.array_equal((np.exp(a) * np.sin(a)).get(), np.load('c.npy'))
assert np.allclose(np.load('c.npy'), np.exp(a.get()) * np.sin(a.get()))
assert float(ik.grid.Grid(4).sum(1.0)) == 64"
  grep -q '^def sin(x: ArrayLike' env/lib/*/site-packages/isokern/_core.pyi
  grep -q '^class Grid' env/lib/*/site-packages/isokern/_grid.pyi
)

# try_project CMAKE_FLAG...: builds and runs a CMake project of its own.
try_project() {
  local folder
  folder=$(mktemp -d -p "$work")
  cp -r tests/consumer "$folder/source"
  cmake -S "$folder/source" -B "$folder/build" -G Ninja --log-level=WARNING "$@"
  cmake --build "$folder/build" --target consumer
  "$folder/build/consumer"
}

# try_cuda EXTRA: the wheel and NVIDIA's packages give a CUDA device, with every toolkit hidden. Without a GPU,
# the tests' stand-in plays the driver: kernels are then compiled but not run.
try_cuda() (
  cd "$(mktemp -d -p "$work")"
  "$python" -m venv env
  env/bin/pip install --quiet --no-compile --disable-pip-version-check "$(echo "$work"/wheel/*)[$1]"
  unset CUDA_HOME
  "$build/isokern" devices | grep -q '^cuda:' || export LD_LIBRARY_PATH=$build/tests/stand_ins/driver STAND_IN=1
  ISOKERN_CACHE_DIR=$PWD/cache unshare --map-root-user --mount bash -ec '
    for folder in /usr/local/cuda*/; do [ ! -d "$folder" ] || mount -t tmpfs none "$folder"; done
    env/lib/*/site-packages/isokern/bin/isokern devices | grep "^cuda:0"
    env/bin/python -c "$0"' "
import os, sys, isokern as ik
total = ik.arange(100, device='cuda').sum().item()
assert total == 4950 or 'STAND_IN' in os.environ
used = {line.split()[-1] for line in open('/proc/self/maps') if 'libnvrtc' in line}
assert len(used) == 2 and all(path.startswith(os.path.realpath(sys.prefix)) for path in used), used"
)

# make_package KIND: builds the wheel or the sdist, once.
make_package() {
  [ -d "$work/$1" ] || "$python" -m build --"$1" --outdir "$work/$1" >"$work/log" 2>&1 || { cat "$work/log" && exit 1; }
}

for way; do
  echo "== $way"
  case $way in
    wheel | sdist)
      make_package "$way"
      try_package "$work/$way"/*
      ;;
    cuda | cuda12)
      make_package wheel
      try_cuda "$way"
      ;;
    git) try_package "git+file://$source" ;;
    find_package)
      cmake --install "$build" --prefix "$work/prefix" >/dev/null
      "$work/prefix/bin/isokern" devices
      try_project -DCMAKE_PREFIX_PATH="$work/prefix"
      ;;
    add_subdirectory) try_project -DISOKERN_SOURCE="$source" ;;
    clang)
      cmake -S . -B "$work/clang" -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_UNITY_BUILD=ON
      cmake --build "$work/clang" --target isokern_cli isokern_grid
      ISOKERN_CXX=clang++ "$work/clang/isokern" verify --device cpu --json >"$work/digests"
      ISOKERN_CXX=g++ "$build/isokern" verify --device cpu --json | diff - "$work/digests"
      ;;
    *) echo "check-install.sh: unknown way '$way'" >&2 && exit 2 ;;
  esac
done
