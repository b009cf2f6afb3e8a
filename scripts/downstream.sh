#!/usr/bin/env bash
# Runs the tests of packages that are built on PyOpenCL and PyCUDA: downstream.sh BUILD [real] [NAME...]
# They run under isokern.compat on the default device, or with `real` under PyOpenCL itself.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
build=$(realpath "$1")
shift
place=${ISOKERN_DOWNSTREAM:-${XDG_CACHE_HOME:-$HOME/.cache}/isokern-downstream}
python=$place/bin/python
requirements=$root/scripts/requirements-downstream.txt

if ! cmp -s "$requirements" "$place/installed"; then
  echo "Installing $requirements into $place"
  "${PYTHON:-python3}" -m venv "$place"
  "$python" -m pip install --quiet -r "$requirements"
  # These two keep their tests out of their wheels.
  grep -E '^(loopy|boxtree)==' "$requirements" |
    xargs "$python" -m pip download --quiet --no-deps --no-binary loopy,boxtree --dest "$place/src"
  for archive in "$place"/src/*.tar.gz; do tar -xf "$archive" -C "$place/src"; done
  cp "$requirements" "$place/installed"
fi

run=("$python" -m isokern.compat)
slow=()
if [ "${1:-}" = real ]; then
  run=("$python") && shift
  slow=(-k 'not test_medfilt') # PoCL does not finish it in ten minutes.
fi
[ $# -gt 0 ] || set -- silx pyFAI compyle loopy boxtree
packages=$("$python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
export PYTHONPATH=$build/python:$root/scripts PYOPENCL_CTX=${PYOPENCL_CTX:-0} LOOPY_NO_CACHE=1
mkdir -p "$place/work" && cd "$place/work"
for name; do
  case $name in
    silx) tests=("$packages/silx/opencl") ;;
    pyFAI) tests=("$packages/pyFAI/opencl" "${slow[@]}") ;;
    compyle) tests=("$packages/compyle/tests" -k 'opencl or cuda or OpenCL or CUDA or gpu or TestKernel') ;;
    loopy) tests=("$place"/src/loopy-*/test -k 'not ExecutableC and not c_execution') ;; # Those use no OpenCL.
    boxtree) tests=("$place"/src/boxtree-*/test -k 'not test_distributed') ;;
    *) echo "downstream.sh: unknown package '$name'" >&2 && exit 2 ;;
  esac
  "${run[@]}" -m pytest -q -rfE -p no:cacheprovider -p downstream_plugin --timeout=300 --continue-on-collection-errors \
    "${tests[@]}" >"$name.log" 2>&1 || true
  echo "$name: $(tail -n 1 "$name.log") ($PWD/$name.log)"
done
