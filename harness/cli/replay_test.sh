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

sw 0 bench litmus/sb/$name.litmus --backend "$backend" --seconds 1 --self-check --json -
json out '.tests[0].self_check.instances_per_second > 0'
json out '.tests[0] | .instances_per_second >= .targets_per_second and .targets_per_second >= .sightings_per_second and .instances_per_second > 0'

json again.json '.complete and .run.via == "primitives" and .run.jit == false'
jq '.run.via = "metal"' "$work/r.json" >"$work/damaged.json"
sw 2 replay "$work/damaged.json" $name
has err "unknown \"via\" 'metal'"
[ "$backend" = cpu ] || exit 0

# A compiler that stores 2 for 1 where it is not followed by a fence breaks only its controls.
cat >"$work/cc" <<'END'
#!/bin/sh
for source; do
    case $source in *.c) sed -i '/sw_atomic_store_u32(x_0, 1,/{N; /sw_fence/!s/x_0, 1,/x_0, 2,/}' "$source" ;; esac
done
exec cc "$@"
END
chmod +x "$work/cc"
export SCOPEWISE_CC=$work/cc SCOPEWISE_CACHE=$work/cache
name=sb-across-global-gpu-scfence
sw 1 run --backend cpu --filter $name --seconds 0.5 --json "$work/r.json"
json r.json ".complete and all(.tests[]; (.verdict == \"violation\") == (.control_of == \"$name\"))"
control=$(jq -r 'first(.tests[] | select(.control_of)).name' "$work/r.json")
sw 1 replay "$work/r.json" "$control" --seconds 0.2 --out "$work/control"
has control/test.litmus "PTX $control"
json control/facts.json '.replayed.test.verdict == "violation"'
sw 1 replay "$work/r.json" $name --seconds 0.2 --out "$work/guarded"
[ "$(find "$work/guarded" -name repro.c | wc -l)" -ge 2 ] || fail 'a control that failed in a replay has no reproducer'
sw 1 merge "$work/r.json" --json "$work/merged.json"
json merged.json .complete
jq 'del(.tests[] | select(.control_of))' "$work/r.json" >"$work/fixed.json"
sw 0 diff "$work/r.json" "$work/fixed.json"
has out 'no longer shows a violation'
