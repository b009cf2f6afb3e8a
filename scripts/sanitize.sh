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
  oclgrind) # It interprets one kernel at a time, so it gets the small tests of each skeleton.
    [ $# -gt 0 ] || folders=(kernels) FILTER='*Skeletons*:*Aliases*:*Views*:*Structs*'
    build
    log=$(mktemp)
    trap 'rm -f "$log"' EXIT
    export ISOKERN_CACHE_DIR=$PWD/$build/oclgrind-cache # Its binaries depend on the options below.
    export ISOKERN_TEST_DEVICES=opencl OCLGRIND_DATA_RACES=1 OCLGRIND_UNIFORM_WRITES=1
    # It lacks intrinsics that optimising and inlining would use.
    export OCLGRIND_BUILD_OPTIONS='-cl-opt-disable -Dalways_inline=unused'
    OCL_ICD_VENDORS=$(echo /usr/lib/oclgrind/liboclgrind-rt-icd.so) run 2>"$log" || { cat "$log"; exit 1; }
    ! grep -A8 -E '^(Invalid|.*data race|Work-group divergence|OCLGRIND FATAL)' "$log"
    ;;
  compute-sanitizer)
    mapfile -t folders < <(printf '%s\n' "${folders[@]}" | grep -vx drivers) # Those tests use no GPU.
    build
    export ISOKERN_TEST_DEVICES=cuda skipped='*Fault*:*Fork*:*Soak*'
    run compute-sanitizer --tool memcheck --error-exitcode 1
    skipped+=':*Threads*' # racecheck loses track of launches from several threads.
    run compute-sanitizer --tool racecheck --error-exitcode 1
    ;;
  *)
    echo "usage: sanitize.sh address|thread|oclgrind|compute-sanitizer [FOLDER...]" >&2
    exit 2
    ;;
esac
