#!/usr/bin/env bash
# Runs the C++ suite under one checker: sanitize.sh CHECKER [FOLDER...], where a folder is one of tests/.
set -euo pipefail
cd "$(dirname "$0")/.."
checker=$1
shift
folders=("$@")
[ $# -gt 0 ] || mapfile -t folders < <(find tests -name '*_test.cpp' -printf '%h\n' | cut -d/ -f2 | sort -u)

build() {
  cmake -S . -B "$build" -G Ninja --log-level=WARNING -DISOKERN_TESTS=ON -DCMAKE_UNITY_BUILD=ON "$@"
  cmake --build "$build" --target "${folders[@]/#/test_}"
}
# run [LAUNCHER...]
run() {
  for folder in "${folders[@]}"; do
    echo "== $checker: $folder"
    "$@" "$build/tests/test_$folder" --gtest_brief=1 --gtest_filter="${FILTER:-*}-*Huge*:$skipped"
  done
}

build=build skipped=''
case $checker in
  address) # With UBSan. The generated CPU kernels are instrumented too.
    build=build-address
    build -DISOKERN_SANITIZE=address,undefined -DCMAKE_BUILD_TYPE=Debug
    export ISOKERN_TEST_DEVICES=cpu ISOKERN_CXXFLAGS='-O1 -fsanitize=address,undefined -fno-sanitize-recover=all'
    export LSAN_OPTIONS=suppressions=$PWD/tests/support/leaks.txt:print_suppressions=0
    run
    ;;
  thread)
    build=build-thread skipped='*Fork*'
    build -DISOKERN_SANITIZE=thread -DCMAKE_BUILD_TYPE=Debug
    export ISOKERN_TEST_DEVICES=cpu ISOKERN_THREADS=4 TSAN_OPTIONS=halt_on_error=1
    run setarch -R
    ;;
  oclgrind)
    build
    log=$(mktemp)
    trap 'rm -f "$log"' EXIT
    export ISOKERN_TEST_DEVICES=opencl OCLGRIND_DATA_RACES=1 OCLGRIND_UNIFORM_WRITES=1
    OCL_ICD_VENDORS=$(echo /usr/lib/oclgrind/liboclgrind-rt-icd.so) run 2>"$log" || { cat "$log"; exit 1; }
    ! grep -A8 -E '^(Invalid|.*data race|Work-group divergence|OCLGRIND FATAL)' "$log"
    ;;
  compute-sanitizer)
    build
    export ISOKERN_TEST_DEVICES=cuda skipped='*Fault*:*Fork*:*Soak*'
    for tool in memcheck racecheck; do run compute-sanitizer --tool $tool --error-exitcode 1; done
    ;;
  *)
    echo "usage: sanitize.sh address|thread|oclgrind|compute-sanitizer [FOLDER...]" >&2
    exit 2
    ;;
esac
