#!/usr/bin/env bash
# run on the cpu back end. Nothing here needs a weak state to appear.
# shellcheck source=harness/cli/testing.sh
source "$(dirname "$0")/testing.sh"
export CUDA_VISIBLE_DEVICES='' HIP_VISIBLE_DEVICES=''
quick=(--backend cpu --seconds 0.2)
sb=litmus/sb/sb-across-global-gpu-relaxed.litmus

# Repeat a command until it succeeds, for at most a minute.
await() {
    for _ in $(seq 1200); do
        "$@" && return
        sleep 0.05
    done
    fail "never came true: $*"
}

# The emitted code computes what the model does, and the harness passes its own checks.
sw 0 run harness/codegen/testdata litmus/field/semaphore-{local-system,shared-system-across,global-device-across}.litmus \
    litmus/field/{warp-handoff-fixed,barrier-reset-fixed}.litmus "${quick[@]}" --self-check --json -
json out '.complete and all(.tests[]; .instances == ([.observed[].count] | add // 0) + .timeouts + .filtered)'
json out '.tests[] | select(.name == "arithmetic") | .verdict == "seen" and [.observed[].state] == .allowed'
json out '[.tests[] | select(.verdict == "deadlock" and .timeouts > 0 and (.reason | test("separate copies")))] | length == 2'
json out '.tests[] | select(.name == "semaphore-global-device-across") | .observed[0].count > 0'

# Exit statuses, and which comes first.
echo 'PTX bad' >"$work/bad.litmus"
sw 2 run "$work/bad.litmus" "$sb" "${quick[@]}" --json "$work/r.json"
has err bad.litmus:
json r.json '.tests | length == 1'
sw 3 run "$work/bad.litmus" "$sb" "${quick[@]}" --min-held 1 --json -
sw 1 run "$work/bad.litmus" "$sb" "${quick[@]}" --min-held 1 --expect safe --json -
sw 77 run "$sb" --via ptx "${quick[@]}" --json -
json out 'all(.tests[]; .verdict == "skipped" and (.reason | test("is for GPUs")))'
sw 0 run --suite conformance --filter tearing-across-ld.b64 "${quick[@]}" --json -
json out '.run.via == "primitives" and .tests[0].instances > 0 and (.tests[0].forms - [.requirements[].name]) == []'
sw 77 run --backend cuda --json -
sw 3 run --require-gpu --json -
sw 3 run --backend cpu --require-gpu --json -
sw 0 run "$sb" --seconds 0.05 --out "$work/folder"
has err 'Using the cpu back end'
has out folder/results.json
for bad in '--shard 2/2' '--shard 1' '--seconds 0' '--seconds nan' '--seed -1' '--device x' '--filter nothing' '--backend metal'; do
    # shellcheck disable=SC2086
    sw 2 run $bad --json -
done

# A compiler that fails is an error, with its words.
# shellcheck disable=SC2016
printf '#!/bin/sh\n[ "$1" = --version ] && echo broken && exit\necho no luck; exit 1\n' >"$work/cc"
chmod +x "$work/cc"
SCOPEWISE_CC=$work/cc sw 3 run "$sb" "${quick[@]}" --json -
json out '.tests[0] | .verdict == "error" and (.reason | test("no luck"))'

# A damaged cache entry is rebuilt, and a cache that cannot be written is done without.
export SCOPEWISE_CACHE=$work/cache
sw 0 run "$sb" "${quick[@]}" --json -
entry=$(echo "$work"/cache/kernels/*)
size=$(stat -c %s "$entry")
truncate -s 1000 "$entry"
sw 0 run "$sb" "${quick[@]}" --json -
[ "$(stat -c %s "$entry")" = "$size" ] || fail "the damaged entry was not rebuilt"
SCOPEWISE_CACHE=/dev/null/cache sw 0 run "$sb" "${quick[@]}" --json -
has err 'without saving to the cache'

# A worker that stops answering costs one test, and the other goes on.
two=("$sb" litmus/mp/mp-across-global-gpu-relaxed.litmus)
SCOPEWISE_WATCHDOG=4 "$scopewise" run "${two[@]}" --backend cpu --seconds 3 --json "$work/r.json" >"$work/out" 2>"$work/err" &
await grep -q Running "$work/err"
pkill -STOP -P $! -f internal-worker
wait $! && fail "a stuck device passed"
json r.json '.complete and ([.tests[] | select(.verdict == "error" and (.reason | test("no answer")))] | length == 1)'
json r.json '[.tests[] | select(.verdict != "error" and .instances > 0)] | length == 1'

# SIGTERM keeps what is settled, and --resume adds the rest, but only to the same run.
three=(litmus/field/semaphore-local-system.litmus "${two[@]}" --backend cpu --json "$work/t.json")
"$scopewise" run "${three[@]}" --seconds 600 >"$work/out" 2>"$work/err" &
await grep -qs deadlock "$work"/t.json{,.journal}
kill -TERM $!
wait $! && fail "an interrupted run passed"
json t.json '.complete == false and .tests[0].verdict == "deadlock"'
sw 2 run "${three[@]}" --resume --model sc
sw 2 run "${three[@]}" --resume --filter 'mp*'
sw 0 run "${three[@]}" --resume --seconds 0.2
json t.json '.complete and [.tests[].index] == [0, 1, 2]'
