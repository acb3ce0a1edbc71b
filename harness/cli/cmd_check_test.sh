#!/usr/bin/env bash
# shellcheck source=harness/cli/testing.sh
source harness/cli/testing.sh
field=litmus/field

# The document, with the JSON alone on standard output.
sw 0 check $field/rmw-order-fixed.litmus --json -
json out '.schema == 1 and (has("devices") | not) and (.tests | length) == 1'
json out '.tests[0] | keys_unsorted == ["name", "hash", "source", "model", "allowed", "holds", "terminates", "racy",
    "hazards", "assumptions"]'
json out '.tests[0] | .model == "ptx" and .holds == false and .terminates and .racy and .allowed ==
    [{"P1:r0": 0, "P1:r1": 0}, {"P1:r0": 0, "P1:r1": 1}, {"P1:r0": 1, "P1:r1": 1}]'
has err 'rmw-order-fixed: target forbidden under ptx'
sw 0 check $field/rmw-order-broken.litmus --json "$work/broken.json"
has out 'P1:r0=1 P1:r1=0  <- target'
json broken.json '.tests[0].holds'
sw 0 check $field/rmw-order-broken.litmus --model sc --json -
json out '.tests[0] | .model == "sc" and .holds == false and .racy == false'

# Every field test, against its table.
sw 0 check $field --json -
jq -r '.tests[] | "\(.name).litmus,\(if .holds then 1 else 0 end),\(if .terminates then 1 else 0 end)"' \
    "$work/out" >"$work/answers"
while read -r row; do has answers "$row"; done < <(tail -n +2 $field/expected.csv)

sw 0 check $field/semaphore-shared-system-across.litmus
has out 'never terminates: P0 and P1 have separate copies of sem'
sw 0 check --suite core --filter 'mp-across-global-gpu-*'
has out 'tests under ptx: target allowed in'

# The gate.
sw 0 check $field/semaphore-global-device-across.litmus --expect safe
sw 0 check $field/rmw-order-fixed.litmus --expect safe
sw 1 check $field/rmw-order-broken.litmus --expect safe
sw 1 check $field/barrier-reset-broken.litmus --expect safe
has out 'may not terminate: P1 waits for ever'
sw 1 check $field/rmw-order-fixed.litmus --model cxx --expect safe
has out 'undefined: data race between'
sed 's/{ data=0; flag=0; }/{ data=0; flag=0; flag @ shared; }/' $field/rmw-order-fixed.litmus >"$work/copies.litmus"
sw 1 check "$work/copies.litmus" --expect safe
has out 'not synchronised: P0 and P1 have separate copies of flag'

# A search that was cut short decides nothing that it did not see.
cat >"$work/rounds.litmus" <<'END'
PTX rounds
{ flag=0; }
 P0@cta 0,gpu 0         | P1@cta 1,gpu 0          ;
 st.relaxed.gpu flag, 1 | LC0:                    ;
                        | add r1, r1, 1           ;
                        | ld.relaxed.gpu r0, flag ;
                        | beq r0, 0, LC0          ;
exists (P1:r1 == 1000000)
END
sw 0 check "$work/rounds.litmus" --json -
json out '.tests[0] | .holds == null and .terminates and (.incomplete | test("loop bound"))'
has err 'target undecided'
sw 1 check "$work/rounds.litmus" --expect safe

# What cannot be checked is reported, and the rest still are.
echo 'PTX bad' >"$work/bad.litmus"
sw 2 check "$work/bad.litmus" $field/rmw-order-fixed.litmus --json -
json out '.tests | length == 1'
has err 'bad.litmus:'
sw 1 check "$work/bad.litmus" $field/rmw-order-broken.litmus --expect safe
async=litmus/async/async-mbarrier-wait.litmus
sw 77 check $async --model cxx
has err 'C++ has no'
sw 0 check $async $field/semaphore-global-device-across.litmus --model cxx
has out '1 not checked'
sw 2 check $async $field/semaphore-global-device-across.litmus --model cxx --expect safe
sw 2 check
sw 2 check $field --model tso
sw 2 check $field --filter nothing-has-this-name

row() { for t in 0 1 2 3 4 5 6 7; do printf '%s%s' "${1//T/$t}" "$([ $t = 7 ] && echo ' ;' || echo ' | ')"; done && echo; }
{
    printf 'PTX vast\n{ x=0; }\n'
    row 'PT@cta T,gpu 0'
    for i in 0 1 2; do row "st.relaxed.gpu x, 1T$i" && row "ld.relaxed.gpu r$i, x"; done
    echo 'locations [P0:r0; P0:r1; P0:r2; P1:r0; P1:r1; P1:r2; P2:r0; P2:r1; P2:r2;] exists (x == 0)'
} >"$work/vast.litmus"
sw 2 check "$work/vast.litmus"
has err "vast.litmus: error: vast was not checked"
has err "the model's limit"
