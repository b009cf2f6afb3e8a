#!/usr/bin/env bash
# clang-format, ruff, mypy and clang-tidy. With --fix, only reformats.
set -euo pipefail
cd "$(dirname "$0")/.."
mapfile -t cpp < <(find include src cli python tests bench examples tools -type f -regex '.*\.\(cpp\|hpp\|h\|cu\|inc\)')

if [ "${1:-}" = --fix ]; then
  clang-format -i "${cpp[@]}"
  exec ruff format
fi
clang-format --dry-run --Werror "${cpp[@]}"
ruff format --check
ruff check
mypy "${ISOKERN_BUILD:-build}/python/isokern" examples

# This build is only configured. It gives clang-tidy every part's flags, and each folder as one file, so
# that the standard headers are read once for it.
cmake -S . -B build-lint -G Ninja --log-level=WARNING -DISOKERN_TESTS=ON -DISOKERN_EXAMPLES=ON -DISOKERN_BENCH=ON \
  -DISOKERN_PYTHON=ON -DISOKERN_FUZZ=ON -DCMAKE_UNITY_BUILD=ON -DPython_EXECUTABLE="$(command -v python)"
sed -i 's/ -fno-thread-jumps//' build-lint/compile_commands.json # Only g++ knows it.
tidy=(clang-tidy --config-file=.clang-tidy --quiet --extra-arg=-w --extra-arg=-fno-caret-diagnostics)
sed -n 's/^ *"file": "\(.*\(cpp\|cxx\)\)",\?$/\1/p' build-lint/compile_commands.json |
  grep -v -e nanobind -e 'build-lint/generated/' | xargs -d '\n' -P "$(nproc)" -n 1 "${tidy[@]}" -p build-lint
"${tidy[@]}" tests/consumer/main.cpp -- -std=c++20 -Iinclude -Ibuild-lint/generated/include
