#!/usr/bin/env bash
# Tries isokern as a new user would, outside the checkout: check-install.sh BUILD [WAY...]
# The ways are wheel, find_package (the default two), sdist, git, add_subdirectory and clang.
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

for way; do
  echo "== $way"
  case $way in
    wheel | sdist)
      "$python" -m build --"$way" --outdir "$work/$way" >"$work/log" 2>&1 || { cat "$work/log" && exit 1; }
      try_package "$work/$way"/*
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
