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
