#!/usr/bin/env bash
# A run has its files to itself, and --resume gives it all the time and checks that were asked for.
# shellcheck source=harness/cli/testing.sh
source "$(dirname "$0")/testing.sh"
[ "$(nproc)" -ge 2 ] || skip "store buffering needs two processors"
run=(run litmus/sb/sb-across-global-gpu-relaxed.litmus --backend cpu)

echo '<testsuites errors="0"/>' >"$work/r.xml"
"$scopewise" "${run[@]}" --seconds 600 --out "$work/a" --junit "$work/r.xml" >/dev/null 2>&1 &
first=$!
trap 'kill -KILL "$first" 2>/dev/null || true; rm -rf "$work"' EXIT
for _ in $(seq 1200); do if grep -qs '"verdict"' "$work/a/results.json"; then break; else sleep 0.05; fi; done
ln -s a/results.json "$work/link.json"
for same in "--out $work/a" "--json $work/link.json" "--out $work/a --json $work/b.json" "--json - --junit $work/r.xml"; do
    # shellcheck disable=SC2086
    sw 3 "${run[@]}" --seconds 0.01 $same
    has err 'another run is writing here'
done
sw 3 merge "$work/a/results.json" --json "$work/a/results.json"
has err 'another run is writing here'
kill -KILL $first
wait $first || true
trap 'rm -rf "$work"' EXIT
has r.xml 'the run is incomplete'

# The test was settled, and so written, long before its time was up. The recorded time is the default.
jq '.run.seconds = .tests[0].spent + 3' "$work/a/results.json" >"$work/r.json"
cp "$work/r.json" "$work/before.json"
sw 0 "${run[@]}" --json "$work/r.json" --resume
jq -s . "$work/before.json" "$work/r.json" >"$work/both.json"
json both.json '.[1].complete and .[1].run.seconds > 3 and .[1].tests[0].spent >= .[1].run.seconds - 0.01
    and .[1].tests[0].instances > .[0].tests[0].instances and .[1].date == .[0].date'
json r.json '.tests[0] | (.provisional | not) and .instances == ([.observed[].count] | add) + .timeouts + .filtered
    and (.observed | map(.state) | unique | length) == (.observed | length)'

# A finished run is left alone, unless more is asked of it.
more() {
    local before
    before=$(jq '.tests[0].instances' "$work/r.json")
    sw 0 "${run[@]}" --json "$work/r.json" --resume "${@:2}"
    json r.json ".complete and .tests[0].instances $1 $before"
}
sw 0 "${run[@]}" --json "$work/r.json" --seconds 0.1
more '=='
more '>' --seconds 0.3
more '>' --self-check
json r.json '.tests[0].self_checked'
more '==' --self-check

sw 0 "${run[@]}" --seconds 0.01 --out "$work/a"
[ "$(find "$work" -name 'results.json.*' -o -name 'r.json.*')" = '' ] || fail 'a lock or journal was left behind'
