# shellcheck shell=bash
# Sourced by the scripts that test the layer. Gives $root (the primitives folder) and a scratch folder $work.
set -euo pipefail
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

skip() {
    echo "skipped: $*"
    exit 77
}

# Skips, or fails under SCOPEWISE_REQUIRE_GPU, unless there are an NVIDIA GPU and nvcc. Picks the GPU that CTest gave.
need_gpu() {
    local missing="" slot=${CTEST_RESOURCE_GROUP_0_GPUS:-} visible=()
    command -v nvcc >/dev/null || missing="nvcc is not on the PATH"
    [[ $(nvidia-smi -L 2>/dev/null) == GPU* && ${CUDA_VISIBLE_DEVICES-0} != "" ]] || missing="there is no NVIDIA GPU"
    if [ -n "$missing" ]; then
        case ${SCOPEWISE_REQUIRE_GPU:-0} in 0 | OFF) skip "$missing" ;; *) fail "$missing" ;; esac
    fi
    if [[ $slot =~ ^id:([0-9]+) ]]; then
        IFS=, read -ra visible <<<"${CUDA_VISIBLE_DEVICES:-}"
        export CUDA_VISIBLE_DEVICES=${visible[BASH_REMATCH[1]]:-${BASH_REMATCH[1]}}
    fi
}

# build_device_runner OUTPUT
build_device_runner() {
    nvcc -O1 -cudart none -Xcompiler -std=gnu11,-fno-strict-aliasing -I"$root/include" -o "$1" \
        "$root"/tests/{device_runner,cases}.c "$root"/tests/kernels/*.c -lcuda -lpthread
}

# The first clang that knows the AMD targets.
find_clang() {
    for clang in clang-19 clang-20 clang-21 clang-22 clang; do
        [[ $("$clang" -dumpversion 2>/dev/null) =~ ^(19|[2-9][0-9]) ]] && return
    done
    skip "clang 19 or later is not on the PATH"
}

# Builds $work/nvrtc_compile.
find_nvrtc() {
    command -v nvcc >/dev/null || skip "nvcc is not on the PATH"
    local libraries
    libraries=$(dirname "$(realpath "$(command -v nvcc)")")/../lib64
    nvcc -cudart none "$root/tests/nvrtc_compile.c" -lnvrtc -Xlinker -rpath="$libraries" -o "$work/nvrtc_compile"
}
