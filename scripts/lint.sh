#!/usr/bin/env bash
# clang-format, ruff, mypy and clang-tidy. With --fix, only reformats.
set -euo pipefail
cd "$(dirname "$0")/.."
mapfile -t cpp < <(find include src cli python tests bench examples -type f -regex '.*\.\(cpp\|hpp\|h\|cu\|inc\)')

if [ "${1:-}" = --fix ]; then
  clang-format -i "${cpp[@]}"
  exec ruff format
fi
clang-format --dry-run --Werror "${cpp[@]}"
ruff format --check
ruff check
mypy

# This build is only configured: it gives clang-tidy the flags of every part.
cmake -S . -B build-lint -G Ninja --log-level=WARNING -DISOKERN_TESTS=ON -DISOKERN_EXAMPLES=ON -DISOKERN_BENCH=ON \
  -DISOKERN_PYTHON=ON -DISOKERN_FUZZ=ON -DPython_EXECUTABLE="$(command -v python)"
printf '%s\n' "${cpp[@]}" | grep '\.cpp$' |
  xargs -P "$(nproc)" -n 4 clang-tidy -p build-lint --quiet --extra-arg=-w --extra-arg=-fno-caret-diagnostics
