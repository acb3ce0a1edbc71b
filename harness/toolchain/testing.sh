# shellcheck shell=bash
# Sourced in place of cli/testing.sh, for a stand-in driver and stand-in toolkits. They need no GPU and no CUDA.
# shellcheck source=harness/cli/testing.sh
. harness/cli/testing.sh
work=$(realpath "$work")
export SCOPEWISE_CACHE=$work/cache LD_LIBRARY_PATH=$work/system${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
unset CUDA_HOME CUDA_PATH ROCM_PATH HIP_PATH SCOPEWISE_CCCL
sw 0 devices
if grep -q "without the CUDA Toolkit's headers" "$work/out"; then skip 'the cuda back end was not built'; fi

# nvrtc FOLDER MAJOR MINOR PATCH [TAG]: put that release's libraries in FOLDER, below $work.
nvrtc() {
    local builtins=libnvrtc-builtins.so.$2.$3
    mkdir -p "$work/$1"
    cc -shared -fPIC -DMAJOR="$2" -DMINOR="$3" -DPATCH="$4" -DTAG="\"${5:-}\"" -Wl,-soname,"libnvrtc.so.$2" \
        -o "$work/$1/libnvrtc.so.$2" harness/toolchain/testdata/fake_nvrtc.c -ldl
    cc -shared -x c /dev/null -Wl,-soname,"$builtins" -o "$work/$1/$builtins"
}

nvrtc system 13 7 1
cc -shared -fPIC -o "$work/system/libcuda.so.1" harness/toolchain/testdata/fake_cuda.c
test=litmus/mp/mp-across-global-gpu-relaxed.litmus
# shellcheck disable=SC2034 # the tests use it
run=(run "$test" --seconds 0.01 --json "$work/results.json")
