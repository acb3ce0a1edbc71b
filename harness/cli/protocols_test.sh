#!/usr/bin/env bash
# The protocols' verdicts, --expect race-free and --progress.
# shellcheck source=harness/cli/testing.sh
source harness/cli/testing.sh

while IFS=, read -r file safe; do
    sw $((1 - safe)) check --expect safe "litmus/protocols/$file"
done < <(tail -n +2 litmus/protocols/expected.csv)

sw 0 check litmus/protocols --json -
json out '[.tests[] | select(.hazards != []) | [.name, .hazards[0].kind]] == [["cluster-exit-broken", "lifetime"],
    ["nc-load-broken", "non-coherent"], ["plain-spin-broken", "race"]]'

# A reader that loads the data whatever the flag says races, though it cannot be misled.
printf '%s\n' 'PTX eager' '{x=0; f=0} P0@cta 0 | P1@cta 1; st x, 1 | ld.acquire.gpu r0, f; st.release.gpu f, 1 | ld r1, x;' \
    'exists (P1:r0 == 1 /\ P1:r1 == 0)' >"$work/eager.litmus"
sw 0 check --expect safe "$work/eager.litmus"
sw 1 check --expect race-free "$work/eager.litmus"
sw 0 check --expect race-free harness/model/testdata/pipeline-two-stage.litmus
sw 1 check --expect race-free litmus/protocols/tile-refill-broken.litmus

printf '%s\n' 'PTX lanes' '{m=0} P0@warp 0,cta 0 | P1@warp 0,cta 0; lock.cta m | lock.cta m; unlock.cta m | unlock.cta m;' \
    'exists (m == 1)' >"$work/lanes.litmus"
sw 0 check --expect safe "$work/lanes.litmus" --progress launch
sw 1 check --expect safe "$work/lanes.litmus" --progress lockstep --json -
json out '.progress == "lockstep" and .tests[0].terminates == false'
sw 0 explain "$work/lanes.litmus" --progress lockstep
has out 'lane'
sw 2 check "$work/lanes.litmus" --progress fair
has err 'resident'
