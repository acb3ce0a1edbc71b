#!/usr/bin/env bash
# The CUDA calls behind every variant, and two GPUs, against a driver that checks each call and runs no kernel.
# shellcheck source=harness/toolchain/testing.sh
. harness/toolchain/testing.sh

headers=$(sed -n 's/^SCOPEWISE_CUDA_INCLUDE_DIR:[A-Z]*=//p' "$(dirname "$1")/CMakeCache.txt")
cc -shared -fPIC -I"$headers" -o "$work/system/libcuda.so.1" harness/device/streams/testdata/mock_cuda.c

# calls TEST... -- CALL...: running those tests makes those calls, and breaks no rule.
calls() {
    local tests=()
    while [ "$1" != -- ]; do tests+=("$work/driver/$1.litmus") && shift; done
    sw 0 run "${tests[@]}" --backend cuda --seconds 0.3 --no-plots --out "$work/results"
    lacks err MISUSE
    json results/results.json 'all(.tests[]; .instances > 0)'
    for call in "${@:2}"; do has err "mock: $call"; done
}

sw 0 generate --suite driver --out "$work/driver"
mv "$work"/driver/*/*.litmus "$work/driver"
cp litmus/gpus/*.litmus "$work/driver"

calls event-fixed -- cuStreamWaitEvent cuStreamEndCapture "a graph's edge" cuGraphLaunch 'an urgent stream' \
    'in the remote domain' cuMemAllocAsync cuMemMap cuIpcOpenMemHandle cuIpcOpenEventHandle
calls copy-back-fixed raw-memset-kernel-global-value -- cuMemcpyAsync write-combined cuMemHostRegister cuMemsetD32Async \
    cuStreamWriteValue32 cuStreamWaitValue32
json results/results.json '.tests[1].variants | index("virtual-memory") and (index("stream-ordered-memory") | not)'
calls dependent-launch-fixed cooperative-grid-barrier raw-kernel-kernel-global-tolegacy -- programmatic cooperative \
    'in the legacy stream' 'a blocking stream'
calls raw-callback-host-mapped-streamquery raw-kernel-host-managed-devicesync -- cuLaunchHostFunc cuStreamQuery \
    cuCtxSynchronize 'prefetch to the host' 'prefetch to the device'
calls gpus-event -- cuCtxEnablePeerAccess 'on GPU 1' "a wait for the other GPU's event"

# A trial of many launches goes as one graph, and each is counted once. One that needs host threads does not.
# Nor is it ever placed, so its run spares the probe of L2.
quick=(--backend cuda --seconds 0.002 --fresh --seed 1 --json "$work/quick.json")
MOCK_QUICK=1 sw 0 run harness/cli/assets/bench/throughput-mp.litmus "${quick[@]}"
lacks err MISUSE
for call in cuGraphExecUpdate cuGraphLaunch cuGraphExecDestroy sw_probe_latencies; do has err "mock: $call"; done
json quick.json '.tests[0] | .launches > 200 and .instances == 32 * .launches'
MOCK_QUICK=1 sw 0 run harness/cli/assets/bench/throughput-to-host.litmus "${quick[@]}" --confidence 0.9
lacks err cuGraph
lacks err sw_probe_latencies

# The wrapper of faulty_driver.sh drops a test's calls, and not the harness's own.
cc -O2 -shared -fPIC -o "$work/dropping.so" harness/device/streams/testdata/dropping_driver.c -ldl
export ASAN_OPTIONS=verify_asan_link_order=0
DROP=graph-edge LD_PRELOAD=$work/dropping.so calls same-stream-fixed -- cuGraphAddChildGraphNode
lacks err "a graph's edge"
DROP=event-wait LD_PRELOAD=$work/dropping.so calls gpus-event -- cuEventSynchronize
lacks err "the other GPU's event"

MOCK_NO_PEER=1 sw 77 run litmus/gpus/gpus-event.litmus --backend cuda --no-plots --out "$work/results"
json results/results.json '.tests[0].verdict == "skipped" and (.tests[0].reason | contains("second GPU"))'
