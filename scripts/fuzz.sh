#!/usr/bin/env bash
# Runs each fuzzer of tests/fuzz for some seconds. Corpora and findings stay in build-fuzz.
set -euo pipefail
cd "$(dirname "$0")/.."
CXX=clang++ cmake -S . -B build-fuzz -G Ninja --log-level=WARNING -DISOKERN_FUZZ=ON -DCMAKE_UNITY_BUILD=ON \
  -DISOKERN_SANITIZE=address,undefined -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG=-O1
for source in tests/fuzz/*.cpp; do
  name=$(basename "$source" .cpp)
  cmake --build build-fuzz --target "fuzz_$name"
  mkdir -p "build-fuzz/corpus/$name"
  seeds=tests/fuzz/seeds/$name
  [ -d "$seeds" ] || seeds=tests/language/kernels
  "build-fuzz/fuzz_$name" -max_total_time="$1" -timeout=10 -rss_limit_mb=2048 -verbosity=0 -print_final_stats=1 \
    -artifact_prefix="build-fuzz/$name-" "build-fuzz/corpus/$name" "$seeds"
done
