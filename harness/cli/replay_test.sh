#!/usr/bin/env bash
# Store buffering judged by sc is a violation on any real processor, so the whole path to a vendor's reproducer
# can be tried. The argument after the command, if any, is the back end.
# shellcheck source=harness/cli/testing.sh
source "$(dirname "$0")/testing.sh"
backend=${2:-cpu}
name=sb-across-global-gpu-relaxed
[ "$(nproc)" -ge 2 ] || skip "store buffering needs two processors"
"$scopewise" devices --json - | jq -e "any(.devices[]; .backend == \"$backend\")" >/dev/null || skip "no $backend device"

sw 1 run --backend "$backend" --model sc --filter $name --seconds 2 --json "$work/r.json"
json r.json '.tests[0] | .verdict == "violation" and any(.observed[]; .target and (.allowed | not))'
sw 1 replay "$work/r.json" $name --out "$work/for vendor" --json "$work/again.json"
[ "$(jq -c '.tests[0] | [.hash, .stress]' "$work/r.json")" = "$(jq -c '.tests[0] | [.hash, .stress]' "$work/again.json")" ] ||
    fail "replay used another test or other settings"
json 'for vendor/facts.json' '.recorded.device.driver != "" and .replayed.test.verdict == "violation"'

sh "$work/for vendor/build.sh" >"$work/out" 2>&1 || fail "the reproducer does not build"
(cd "$work/for vendor" && ./repro 1 >"$work/out") && fail "the reproducer saw nothing"
has out 'P0:r0=0 P1:r0=0  FORBIDDEN'
[ "$(grep -c FORBIDDEN "$work/out")" = 1 ] || fail "the reproducer forbids an allowed state"

sw 2 replay "$work/r.json" nobody
jq '.tests[0].stress.blocks = -1' "$work/r.json" >"$work/damaged.json"
sw 2 replay "$work/damaged.json" $name

sw 0 bench litmus/sb/$name.litmus --backend "$backend" --seconds 1 --json -
json out '.tests[0] | .instances_per_second >= .targets_per_second and .targets_per_second >= .sightings_per_second and .instances_per_second > 0'
