#!/usr/bin/env bash
# shellcheck source=harness/cli/testing.sh
source harness/cli/testing.sh

# Each broken test from the field either gets fixes that check confirms, or cannot be mended by orders.
for file in litmus/field/*-broken.litmus litmus/field/semaphore-global-block-across.litmus; do
    sw 0 advise "$file" --json -
    cp "$work/out" "$work/advice.json"
    case $file in
    *barrier-reset* | *leader-publishes* | *warp-handoff*) json advice.json '.answer == "unfixable" and .fixes == []' ;;
    *) json advice.json '.answer == "fixable" and .complete and (.fixes | length > 0 and . == sort_by(.cost))' ;;
    esac
    for ((i = 0; i < $(jq '.fixes | length' "$work/advice.json"); i++)); do
        jq -r ".fixes[$i].source" "$work/advice.json" >"$work/fix.litmus"
        sw 0 check "$work/fix.litmus" --expect safe
        jq -r ".fixes[$i].cxx.source" "$work/advice.json" >"$work/fix.litmus"
        sw 0 check "$work/fix.litmus" --expect safe --model cxx
    done
done

sw 0 advise litmus/field/look-back-scan-broken.litmus --limit 1 --json "$work/advice.json"
has out 'Layout assumed: P0 in block 0; P1 in block 1.'
has out 'sw_atomic_store_u32(&status, 1, SW_RELEASE, SW_DEVICE);'
has out 'not enough for C++: it has a data race'
has out 'P1: ld.weak r1, prefix becomes ld.relaxed.gpu r1, prefix'
lacks out 'Fix 2'
json advice.json '[.layouts[] | "\(.relation) \(.answer) \(.scope)"] ==
    ["block safe cta", "cluster fixable cluster", "device fixable gpu", "host fixable sys"]'

# The calls that it prints exist.
{
    echo '#include <scopewise/sync.h>'
    echo 'sw_u32 prefix, status, r0, r1; void both(void) {'
    jq -r '.fixes[0].primitives' "$work/advice.json"
    echo '}'
} >"$work/fix.c"
"${CC:-cc}" -std=gnu11 -Werror=implicit-function-declaration -fsyntax-only -Iprimitives/include "$work/fix.c" ||
    fail "the printed calls do not compile"

# A semaphore between the host and a device is one that runs without native host atomics.
sed 's/\.sys /.gpu /g' litmus/semaphore/semaphore-tohost-mapped-sys-relacq.litmus >"$work/host.litmus"
sw 0 advise "$work/host.litmus" --json -
{
    printf '%s\n' '#include <scopewise/sync.h>' 'sw_u32 data, r0; sw_handoff sem; int main(void) {'
    jq -r '.fixes[0].primitives' "$work/out"
    echo 'return r0 != 1; }'
} >"$work/host.c"
"${CC:-cc}" -std=gnu11 -Werror -DSW_NATIVE_HOST_ATOMICS=0 -pthread -Iprimitives/include "$work/host.c" -o "$work/host"
"$work/host" || fail "the printed semaphore does not work"

# changes FILE TEXT: the cheapest fix says so.
changes() {
    sw 0 advise "litmus/$1-broken.litmus" --json -
    jq -r '(.fixes + .alternatives)[0] | .changes[], .calls[][]' "$work/out" >"$work/changes"
    for text in "${@:2}"; do has changes "$text"; done
}
changes protocols/barrier-count 'becomes bar.cta.sync 1, 64'
changes protocols/bulk-publish 'wait_group.read 0 becomes cp.async.bulk.wait_group 0'
changes protocols/cluster-arrive 'becomes barrier.cluster.arrive.release'
changes protocols/cluster-exit 'P0: add bar.cluster.sync before exit' 'P1: add bar.cluster.sync before exit'
changes protocols/cp-async-wait 'becomes cp.async.wait_group 1'
changes protocols/mbarrier-phase 'parity r9, [full], 0'
changes protocols/nc-load 'becomes ld.weak r0, data'
changes protocols/plain-spin 'becomes ld.relaxed.gpu r0, word' 'becomes st.relaxed.gpu word, 7'
changes protocols/remote-arrive 'becomes mbarrier.arrive.release.cluster'
changes protocols/tile-refill 'after ld.weak r0, [tile+4]' 'add fence.proxy.async.shared::cta'
changes protocols/vector-flag 'st.relaxed.gpu.b64'
changes protocols/warp-mask 'becomes bar.warp.sync 0x3'
changes field/barrier-reset 'remove st.relaxed.gpu arrived, 0'
changes driver/copy-back 'cudaStreamSynchronize(s0);' 'hipStreamSynchronize(s0);'
changes driver/dependent-launch 'add griddepcontrol.wait before ld.weak' 'cudaGridDependencySynchronize();'
changes driver/event 'cudaStreamWaitEvent(s1, e, 0);' 'hipStreamWaitEvent(s1, e, 0);'
changes driver/same-stream 'becomes launch b, s0' 'b<<<grid, block, 0, s0>>>();'
changes driver/stream-value 'move stream.write flag, 1, s0 after launch a, s0' 'cuStreamWriteValue32(s0'

# A word that holds its own flag still needs a scope that includes its reader.
sw 0 advise litmus/protocols/plain-spin-fixed.litmus --json -
json out '.weakenings == [] and [.layouts[].scope] == ["cta", "cluster", "gpu", "sys"]'

# A fix that has the shape of a compiler's fault says so.
printf '%s\n' 'PTX reload' '{} P0@cta 0 | P1@cta 1; st x, 1 | ld r0, x; st.release.gpu f, 1 | ld.relaxed.gpu r1, f;' \
    '| ld r2, x; locations [P1:r0] exists (P1:r1 == 1 /\ P1:r2 == 0)' >"$work/reload.litmus"
sw 0 advise "$work/reload.litmus" --json -
json out '.warnings == [] and [.fixes[] | any(.warnings[]; test("reload-across-acquire"))] == [true, false]'

sw 0 advise litmus/field/rmw-order-fixed.litmus --json -
json out '.layouts[3].caveat != null and .layouts[2].caveat == null'

sw 0 advise litmus/field/semaphore-shared-system-across.litmus --json -
has err 'no scope will help'
json out '.fixes == [] and .weakenings == [] and .alternatives[0].changes == ["move sem to global memory"]'

sw 0 advise litmus/field/semaphore-shared-system-within.litmus
has out 'sem.release.sys sem becomes sem.release.cta sem'
has out 'In CUDA C++:'

sw 0 advise litmus/field/last-block-fixed.litmus --model cxx --json -
json out '.answer == "fixable" and .fixes[0].cxx.safe'

sw 77 advise litmus/async/async-mbarrier-wait.litmus --model cxx
sw 2 advise "$work/missing.litmus"
sw 2 advise litmus/field/last-block-fixed.litmus --limit 0
sw 2 advise

# The worked example of the manual says what the command does.
sed -n '/^PTX handoff/,/^exists/p' docs/guide/from-cuda.md >"$work/handoff.litmus"
sw 0 advise "$work/handoff.litmus" --limit 1 --json "$work/advice.json"
while IFS= read -r line; do has out "$line"; done < <(grep -E '^(Fix 1|  - P)' docs/guide/from-cuda.md)
jq -r '.fixes[0].cxx.source' "$work/advice.json" >"$work/handoff.litmus"
sw 0 advise "$work/handoff.litmus" --limit 1
has out 'cuda::atomic_thread_fence(cuda::memory_order_release, cuda::thread_scope_device);'
lacks out 'thread_scope_system'
