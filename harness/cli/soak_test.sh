#!/usr/bin/env bash
# run --soak on the cpu back end.
# shellcheck source=harness/cli/testing.sh
source harness/cli/testing.sh
printf 'PTX one-load\n{x=0;}\nP0@cta 0,gpu 0;\nld.relaxed.gpu r0, x;\nexists (P0:r0 == 0)\n' >"$work/t.litmus"
cd "$work"
quick=(run t.litmus --backend cpu --seconds 0.01 --seed 1 --json r.json)

for bad in 0 -1 8x 1h30m 1e3 0x10 inf 400d; do
    sw 2 "${quick[@]}" --soak "$bad"
    has err '--soak takes a time'
done

# It ends on time, and goes on under --resume only for what is left.
sw 0 "${quick[@]}" --soak 0.5s
json r.json '.complete and .soak.seconds >= 0.5 and (.tests | length) == 1'
has out 'Soak: '
sw 0 "${quick[@]}" --soak 0.4 --resume
lacks err Soaking
sw 0 merge r.json r.json --retries --json merged.json
json merged.json '.soak.seconds >= 1'

# Every register that a thread reports is wrong. Failures are kept at once, and a signal leaves complete results.
sw 0 "${quick[@]}"
faulty_cc 's/^\( *sw_report(in, [0-9]*, [0-9]*, r[0-9]*\));/\1 + 77);/'
export SCOPEWISE_CC=$work/cc-for-soak
# shellcheck disable=SC2016
printf '#!/bin/sh\n[ "$1" = --version ] && exec cc "$1"\nexec %q "$@"\n' "$work/faulty-cc" >"$SCOPEWISE_CC"
chmod +x "$SCOPEWISE_CC"
"$scopewise" "${quick[@]}" --resume --soak 1h >out 2>err &
for _ in $(seq 3000); do
    grep -qs '"soak":true' r.json r.json.journal && break
    sleep 0.1
done
kill -TERM $!
status=0
wait $! || status=$?
[ $status = 1 ] || fail "a soak with violations exited $status"
lacks err Interrupted
json r.json '.complete and .soak.violations > 0 and .soak.violations == ([.tests[] | select(.soak and .index == null)] | length)'
name=$(jq -r 'first(.tests[] | select(.soak)).name' r.json)
sw 1 replay r.json "$name" --seconds 0.05 --out reproducer
sw 1 merge r.json --json merged.json
json merged.json '.complete'
