#!/usr/bin/env bash
# Builds, tests and benchmarks with what this host has. It needs no network.
# Steps can be named: gpu-host.sh [test] [huge] [bench]
set -euo pipefail
cd "$(dirname "$0")/.."
python=$(command -v python3)
cmake -S . -B build -G Ninja --log-level=WARNING -DISOKERN_TESTS=ON -DISOKERN_EXAMPLES=ON -DISOKERN_BENCH=ON \
  -DISOKERN_PYTHON=ON -DCMAKE_UNITY_BUILD=ON -DPython_EXECUTABLE="$python"
cmake --build build
build/isokern devices
[ $# -gt 0 ] || set -- test huge bench
for step; do
  case $step in
    test) ctest --test-dir build -j "$(nproc)" --output-on-failure -LE huge ;;
    huge) ctest --test-dir build --output-on-failure -L huge ;;
    bench) PYTHONPATH=build/python${PYTHONPATH:+:$PYTHONPATH} "$python" bench/run.py --build build ;;
    *) echo "gpu-host.sh: unknown step '$step'" >&2 && exit 2 ;;
  esac
done
