#!/usr/bin/env bash
# The hip back end on AMD's platform, up to its first launch: real hipRTC, and a stand-in for the runtime.
# shellcheck source=harness/audit/testing.sh
. harness/audit/testing.sh
need_compiler gfx942 hipRTC
mkdir "$work/lib"
cc -shared -fPIC -D__HIP_PLATFORM_AMD__ -I"${ROCM_PATH:-/opt/rocm}/include" -o "$work/lib/libamdhip64.so.7" \
    harness/audit/testdata/fake_hip.c
export LD_LIBRARY_PATH=$work/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} FAKE_VERSION=70051831
run=(run --backend hip litmus/lock/lock-across-global-gpu-relacq.litmus --seconds 0.1 --json "$work/results.json")

# The processor numbers are those of LLVM's AMDGPUUsage, "AMDGPU EF_AMDGPU_MACH Values".
for device in 'gfx90a:sramecc+:xnack- 64 0x3f' 'gfx1100 32 0x41'; do
    read -r FAKE_ARCH FAKE_LANES processor <<<"$device"
    export FAKE_ARCH FAKE_LANES
    sw 3 "${run[@]}"
    has err "code for machine 224, processor $processor"
    has err fine-grained
    lacks err coarse-grained
    has err 'whole waves'
    lacks err 'broken waves'
    json results.json ".devices[0] | .arch == \"${FAKE_ARCH%%:*}\" and .uuid == \"GPU-0123456789abcdef\"
        and (.driver | endswith(\"HIP 7.0.51831\")) and (.compiler | startswith(\"hipRTC\"))"
    json results.json '.tests[0] | .model == "cxx" and .verdict == "error" and (.reason | contains("hipErrorLaunchFailure"))'
done

# Concurrent managed access says only that there is HMM: without native host atomics, an update is not atomic.
managed=(run --backend hip litmus/host/host-rmw-managed-add.litmus --seconds 0.1 --json -)
sw 3 "${managed[@]}"
lacks out 'is not atomic'
FAKE_PCIE=1 sw 3 "${managed[@]}"
has out 'is not atomic: the host thread'

# A toolkit's own runtime comes with its compiler.
found=$(jq -r '.devices[0].toolkit' "$work/results.json")
mkdir -p "$work/rocm/lib"
ln -s "$found"/lib/* "$work/rocm/lib"
rm "$work"/rocm/lib/libamdhip64.so*
cp "$work/lib/libamdhip64.so.7" "$work/rocm/lib"
LD_LIBRARY_PATH='' sw 3 run --toolkit "$work/rocm" "${run[@]:3}"
has err 'code for machine 224'
json results.json ".devices[0].toolkit == \"$(realpath "$work/rocm")\""

sw 2 "${run[@]}" --jit
sw 77 "${run[@]}" --device 1
has err 'no HIP device 1'
FAKE_VERSION=50221153 sw 77 "${run[@]}"
has err 'ROCm 5'
