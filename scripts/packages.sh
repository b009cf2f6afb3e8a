#!/usr/bin/env bash
# Installs the Debian or Ubuntu packages that the named groups need and this machine lacks.
set -euo pipefail

wanted=()
# need PACKAGE TEST...: the package is wanted if the test fails, so tools from elsewhere count too.
need() {
  local package=$1
  shift
  "$@" >/dev/null 2>&1 || wanted+=("$package")
}
has() { command -v "$1"; }
packaged() { dpkg-query -W -f='${Status}' "$1" | grep -q 'ok installed'; }
need_packages() { for package; do need "$package" packaged "$package"; done; }

for group; do
  case $group in
    run)
      need g++ has g++
      need cmake has cmake
      need ninja-build has ninja
      need pocl-opencl-icd compgen -G '/etc/OpenCL/vendors/*.icd'
      need_packages ocl-icd-libopencl1
      ;;
    python)
      need python3-venv python3 -c 'import ensurepip'
      need python3-dev python3 -c 'import os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")'
      ;;
    test)
      need libgtest-dev test -e /usr/include/gtest/gtest.h -o -e /usr/local/include/gtest/gtest.h
      need_packages pocl-opencl-icd opencl-c-headers libmpfr-dev librandom123-dev libopenmpi-dev openmpi-bin \
        libfftw3-dev
      need_packages mpich libmpich-dev # Open MPI outranks it among the alternatives, and stays the default.
      ;;
    lint)
      need clang-format has clang-format
      need clang-tidy has clang-tidy
      ;;
    oclgrind) need oclgrind has oclgrind ;;
    clang | clang-*) need "$group" has "${group/clang/clang++}" ;;
    aarch64) need_packages g++-aarch64-linux-gnu qemu-user googletest ;;
    fuzz)
      need clang has clang++
      need libclang-rt-dev compgen -G '/usr/lib/llvm-*/lib/clang/*/lib/linux/libclang_rt.fuzzer-*'
      ;;
    *)
      echo "packages.sh: unknown group '$group'" >&2
      exit 2
      ;;
  esac
done

[ ${#wanted[@]} -gt 0 ] || exit 0
if ! has apt-get >/dev/null; then
  echo "This is not Debian or Ubuntu. Going on; if the build fails, install the like of: ${wanted[*]}"
  exit 0
fi
echo "Installing missing packages: ${wanted[*]}"
as_root=(env DEBIAN_FRONTEND=noninteractive)
[ "$(id -u)" -eq 0 ] || as_root=(sudo "${as_root[@]}")
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" apt-get install -y -qq --no-install-recommends "${wanted[@]}" >/dev/null
