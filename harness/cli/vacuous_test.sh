#!/usr/bin/env bash
# A target that is out of reach by mistake is not a pass.
# shellcheck source=harness/cli/testing.sh
source harness/cli/testing.sh
folder=harness/model/testdata/vacuous

sw 1 check --expect safe $folder/empty-filter.litmus --json -
json out '.tests[0] | .holds == false and .terminates and .assumptions == [] and
    (.hazards | map([.kind, .lines]) == [["vacuous", [6]]])'
sw 1 check --expect safe $folder/misspelt-location.litmus
has out "hazard (vacuous, line 5): the target depends on Data, which is read but neither declared nor written; did you mean 'data'?"
sw 0 check $folder --json -
has err '2 with a hazard'
jq -r '.tests[1].source' "$work/out" >"$work/printed.litmus"
sw 1 check --expect safe "$work/printed.litmus"
sw 0 explain $folder/empty-filter.litmus
has out 'Hazard (vacuous, line 6): no execution passes the filter'
sw 0 advise $folder/misspelt-location.litmus --json -
json out '.answer != "safe" and .fixes == [] and any(.hazards[]; .kind == "vacuous")'

# one STATUS TEXT: `check --expect safe` of a test with one thread.
one() {
    printf 'PTX t\n%s\n' "$2" >"$work/t.litmus"
    sw "$1" check --expect safe "$work/t.litmus"
}
one 1 '{} P0@cta 0; ld r0, x; add r1, r0, 1; st y, r1; exists (y == 2)'
one 1 '{} P0@cta 0; ld r0, x; beq r0, 0, L; st y, 2; L:; exists (y == 2)'
one 0 '{x=0} P0@cta 0; ld r0, x; exists (P0:r0 == 2)'
one 0 '{} P0@cta 0; ld r0, x; st y, 1; exists (y == 2)'

for question in 'locations [x]' 'forall true' 'exists false'; do
    one 0 "{} P0@cta 0; st x, 1; $question"
    has out 'warning: the test asks no question, so only termination was checked'
    lacks out 'forbidden'
done
