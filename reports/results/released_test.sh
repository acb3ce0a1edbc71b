#!/usr/bin/env bash
# Files that release 0.1.0 wrote open whole. testdata/0.1.0 is never refreshed: h100.json has twelve entries of real
# runs, and interrupted.json has one test in the file, one in its journal, and a line that a kill tore.
litmus=$PWD/litmus
# shellcheck source=reports/testing.sh
. reports/testing.sh
cp "$library"/0.1.0/* .
cases() { [ "$(grep -c '<testcase classname="scopewise[^"]*" name="[a-z0-9-]*"' junit.xml)" = "$1" ] || fail "not $1 cases"; }

sw 0 report h100.json --out . --no-plots
has out 'No violation in 12 tests run'
cases 12
sw 0 report check.json --out . --no-plots
has out 'Model check only'
cases 3
sw 0 report interrupted.json --out . --no-plots
has out INCOMPLETE
cases 2

sw 0 diff h100.json h100.json
has out '12 tests matched'
sw 0 merge h100.json --json merged.json
cmp h100.json merged.json || fail 'a merge changed or lost a field'
sw 3 merge interrupted.json --json merged.json
json merged.json '[.tests[].index] == [0, 1]'

name=mp-across-global-gpu-relacq
sw 0 replay h100.json $name --backend cpu --seconds 0.05 --json replayed.json
json replayed.json ".tests[0] | .instances > 0 and .hash == $(jq ".tests[] | select(.name == \"$name\").hash" h100.json)"

# --resume refuses another processor or compiler, so the file is given this machine's.
sw 0 devices --json here.json
vary resumed ".devices = $(jq '.devices | map(select(.backend == "cpu"))' here.json)" interrupted
mv interrupted.json.journal resumed.json.journal
sw 0 run "$litmus"/field/semaphore-{local-system,shared-system-across}.litmus "$litmus/sb/sb-across-global-gpu-relaxed.litmus" \
    --backend cpu --seconds 0.1 --json resumed.json --resume
json resumed.json ".complete and .seed == 1 and .tests[:2] == $(jq .tests merged.json) and .tests[2].instances > 0"
