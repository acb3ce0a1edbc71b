#!/usr/bin/env bash
# The verdicts of the driver's tests, and what their answers assume.
# shellcheck source=harness/cli/testing.sh
source harness/cli/testing.sh

while IFS=, read -r file safe; do
    sw $((1 - safe)) check --expect safe "litmus/driver/$file"
done < <(tail -n +2 litmus/driver/expected.csv)

sw 0 check --expect safe --model cxx litmus/driver/{event,copy-back,dependent-launch,stream-value}-fixed.litmus

sw 0 check litmus/driver/*-{broken,fixed}.litmus --json -
json out '[.tests[] | select(.assumptions != []) | [.name, .assumptions[0].kind]] ==
    [["stream-value-broken", "stream-memory"], ["stream-value-fixed", "stream-memory"]]'

printf '%s\n' 'PTX never' '{f=0} P0@host; stream.wait f, 1, s0;' 'exists (f == 1)' >"$work/never.litmus"
sw 1 check --expect safe "$work/never.litmus" --json -
json out '.tests[0].terminates == false'
