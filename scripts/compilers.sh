#!/usr/bin/env bash
# Runs `isokern verify` and the generators with each compiler of CPU kernels: compilers.sh BUILD [NAME...]
# A name is g++, clang, clang-N, gcc-VERSION or gcc-newest (from conda-forge, by micromamba), or aarch64.
set -euo pipefail
cd "$(dirname "$0")/.."
build=$(realpath "$1")
shift
[ $# -gt 0 ] || set -- gcc-12 gcc-13.3 gcc-newest clang-14 clang-19 aarch64
tools=$PWD/build-compilers
mkdir -p "$tools"
export ISOKERN_COMPILE=always ISOKERN_TEST_DEVICES=cpu ISOKERN_CACHE_DIR=$tools/cache

conda_gcc() {
  local prefix=$tools/$1 version=${1#gcc-}
  [ "$version" != newest ] || version='*'
  if [ ! -d "$prefix/bin" ]; then
    command -v micromamba >/dev/null || { echo "compilers.sh: $1 needs micromamba on the PATH" >&2 && exit 2; }
    micromamba create -q -y -p "$prefix" -c conda-forge "gxx_impl_linux-64=$version" >&2
  fi
  echo "$prefix"/bin/*-g++
}

# The library is built for Arm too. The emulated program starts the cross compiler as a native one.
build_for_arm() {
  scripts/packages.sh aarch64
  local cross=(-G Ninja --log-level=WARNING -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64
    -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ -DCMAKE_UNITY_BUILD=ON)
  cmake -S /usr/src/googletest -B "$tools/gtest" "${cross[@]}" -DBUILD_GMOCK=OFF -DCMAKE_INSTALL_PREFIX="$tools/arm"
  cmake --build "$tools/gtest" --target install >/dev/null
  cmake -S . -B "$tools/aarch64" "${cross[@]}" -DISOKERN_TESTS=ON -DCMAKE_PREFIX_PATH="$tools/arm" \
    -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON
  cmake --build "$tools/aarch64" -j "$(nproc)" --target isokern_cli test_generated test_snippets
  printf '%s\n' '#!/usr/bin/env bash' 'exec aarch64-linux-gnu-g++ "${@/#-mcpu=native/-mcpu=neoverse-v1}"' >"$tools/arm-g++"
  chmod +x "$tools/arm-g++"
}

digests() { grep -oE '\b[0-9a-f]{16}\b' | xargs; }
recorded=$(digests <tests/cli/digests.json)
first='' table=''
for name; do
  programs=$build launcher=()
  case $name in
    g++) cxx=g++ ;;
    gcc-*) cxx=$(conda_gcc "$name") ;;
    clang | clang-*) scripts/packages.sh "$name" && cxx=${name/clang/clang++} ;;
    aarch64)
      build_for_arm
      cxx=$tools/arm-g++ programs=$tools/aarch64 launcher=(qemu-aarch64 -L /usr/aarch64-linux-gnu)
      ;;
    *) echo "compilers.sh: unknown compiler '$name'" >&2 && exit 2 ;;
  esac
  version=$("$cxx" --version | head -n 1)
  echo "== $name: $version"
  export ISOKERN_CXX=$cxx
  verified=$("${launcher[@]}" "$programs/isokern" verify --device cpu | digests)
  "${launcher[@]}" "$programs/tests/test_generated" --gtest_brief=1 | tee "$tools/log"
  "${launcher[@]}" "$programs/tests/test_snippets" --gtest_brief=1 | tee -a "$tools/log"
  generated=$(awk '/^digest of/ { print $NF }' "$tools/log" | xargs)
  table+="${verified##* } $generated  $version"$'\n'
  if [ "$verified" != "$recorded" ] || [ -z "$generated" ] || [ "$generated" != "${first:=$generated}" ]; then
    printf '%s%s gives other bits. isokern verify gives, and should give:\n%s\n%s\n' "$table" "$name" "$verified" "$recorded" >&2
    exit 1
  fi
done
printf 'All give the same digests:\n%s' "$table"
