#!/usr/bin/env bash
# run --device all, against a driver that has two GPUs and runs no kernel. campaign_test.c shows that they run at once.
# shellcheck source=harness/toolchain/testing.sh
. harness/toolchain/testing.sh
headers=$(sed -n 's/^SCOPEWISE_CUDA_INCLUDE_DIR:[A-Z]*=//p' "$(dirname "$1")/CMakeCache.txt")
# The mock takes GPU 1 for the peer of a test on GPU 0. Here it has a process of its own.
sed 's/current == contexts || contexts\[1\].reaches_peer/1/' harness/device/streams/testdata/mock_cuda.c >"$work/mock.c"
cc -shared -fPIC -I"$headers" -o "$work/system/libcuda.so.1" "$work/mock.c"
all=(run "$test" litmus/driver/event-broken.litmus --backend cuda --device all --seconds 0.1 --json "$work/r.json")

sw 0 "${all[@]}"
lacks err MISUSE
json r.json '.complete and [.devices[].index] == [0, 1] and [.tests[] | [.device, .index]] == [[0, 0], [0, 1], [1, 0], [1, 1]]'
json r.json 'all(.tests[]; .instances > 0) and (.tests[1] | .edge == "stream order" and (.variants | length) > 0)'
jq '.complete = false | del(.tests[2])' "$work/r.json" >"$work/cut.json"
mv "$work/cut.json" "$work/r.json"
sw 0 "${all[@]}" --resume
json r.json '.complete and (.tests | length) == 4'

"$scopewise" run --suite conformance --filter tearing-across-ld.b64 --backend cuda --seconds 0.01 --json - >"$work/out" 2>/dev/null || true
json out '.run.via == "ptx"'
