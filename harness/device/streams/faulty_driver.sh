#!/usr/bin/env bash
# On an NVIDIA GPU: a driver that drops one kind of call is caught, and a run that is killed leaves the card usable.
# shellcheck source=harness/cli/testing.sh
. harness/cli/testing.sh

run=(run --suite driver --backend cuda --no-plots --out "$work/results")
"$scopewise" "${run[@]}" --filter event-fixed --seconds 1 >"$work/out" 2>"$work/err" || case $? in
    77) skip 'there is no NVIDIA GPU' ;;
    *) fail 'event-fixed does not run' ;;
esac
json results/results.json '.tests[0].verdict == "held"'

cc -O2 -shared -fPIC -o "$work/dropping.so" harness/device/streams/testdata/dropping_driver.c -ldl
while read -r kind test; do
    DROP=$kind LD_PRELOAD=$work/dropping.so sw 1 "${run[@]}" --filter "$test" --seconds 2
    json results/results.json '.tests[0].verdict == "violation"'
    echo "without $kind: $test is violated"
done <<'ROWS'
event-wait event-fixed
stream-wait stream-value-fixed
stream-sync copy-back-fixed
event-sync raw-kernel-host-mapped-eventsync
device-sync raw-kernel-kernel-global-devicesync
graph-edge same-stream-fixed
ROWS

# In the foreground, timeout kills only the run, whose workers must end by themselves, and waits until it is gone.
for tests in '*-value' '*signals*' 'dependent-*' '*-callback-*'; do
    timeout --foreground -s KILL 3 "$scopewise" "${run[@]}" --filter "$tests" --seconds 30 >/dev/null 2>&1 || true
    sw 0 "${run[@]}" --filter stream-value-fixed --seconds 0.5 --min-held 1
done
