#!/usr/bin/env bash
# diff passes only if the new run tested something like the old, and under --strict about as well.
# shellcheck source=reports/testing.sh
. reports/testing.sh

vary cpu '.devices[0] = {backend: "cpu", name: "a processor"}'
sw 3 diff base.json cpu.json
has out '108 tests ran on a GPU before, and now only on the cpu back end'
lacks out 'No regression'
sw 0 diff cpu.json base.json
for nothing in '.tests = [] | .run.tests = 0' '.tests[].verdict = "skipped"' '.tests[].verdict = "error"' '.tests[].instances = 0'; do
    vary nothing "$nothing"
    sw 3 diff nothing.json nothing.json
    has out 'the new run: it tested nothing'
    sw 3 diff nothing.json base.json
    has out 'the old run: it tested nothing'
done
vary other '.tests[].hash += "-other"'
echo 'missing * all retired' >known
sw 3 diff base.json other.json --known known

# The sightings of the controls of the 34 tests that held in a run of the core suite on an H100. Nine tests share
# the control with 151, which shows in some runs and not in others.
real='[5, 46, 151, 151, 151, 151, 151, 151, 151, 151, 151, 200, 257, 393, 1309, 1892, 3890, 4325, 7177, 8038, 17651, 22432,
    24013, 24461, 274614, 389190, 463314, 812866, 843151, 1293145, 4131311, 6586869, 18259929, 18259929]'
vary old "(.tests[] | select(.name == held)) as \$held | .tests = [($real | .[] as \$n | \$held | .control.sightings = \$n | .confidence = 0.999999),
    (.tests[] | select(.verdict == \"seen\"))] | grow(.tests | length)"

# strict STATUS KIND FILTER: without --strict the change passes; with it, it gives that status and kind of change.
strict() {
    vary new "$3" old
    sw 0 diff old.json new.json
    sw "$1" diff old.json new.json --strict --json diff.json
    json diff.json "[.changes | (\"no_longer_held\", \"timeouts\", \"collapsed\") as \$kind | select(.[\$kind] != []) | \$kind] | join(\" \") == \"$2\""
}
strict 0 '' '(.tests[] | select(.control and .control.sightings < 5000)) |= unexercise'
sw 0 diff new.json old.json --strict
strict 0 '' '(.tests[] | .instances, .sightings, .control.sightings | values) /= 10'
strict 0 '' '.tests[33].control.sightings = 2 | .tests[33].confidence = 0 | .tests[34] |= targets(0)'
strict 3 no_longer_held '.tests[20] |= unexercise'
has out 'held -> unexercised on device 0; its control had 17.7k sightings'
strict 3 no_longer_held '.tests[0] |= (unexercise | .verdict = "undefined")'
strict 3 'no_longer_held collapsed' '.tests[:34][] |= unexercise'
strict 3 timeouts '.tests[0] |= (.timeouts = 2 * .instances | .instances *= 3)'
strict 0 '' '.tests[0] |= (.timeouts = 2 * .instances | .instances *= 3 | .terminates = false)'
strict 0 '' '.tests[34] |= (.relation = "host" | .timeouts = 480 | .instances = 704)'
strict 3 timeouts '.tests[34:38][] |= (.relation = "host" | .timeouts = 480 | .instances = 704)'
strict 3 timeouts '.tests[34] |= (.relation = "host" | .timeouts = 0.9 * .instances)'
strict 3 collapsed '.tests[].instances /= 50'
strict 3 collapsed '.tests[0].instances = 1000'
strict 3 collapsed '(.tests[].control | values | .sightings) = 3'
strict 3 collapsed '(.tests[].confidence | values) = 0'
strict 3 collapsed '.tests[34:][] |= targets(100)'
strict 3 collapsed 'cards(4) | (.tests[] | select(.device == 2) | .instances) /= 50'
has out 'device 2: instances that ended fell 50 times'

# Many rare controls that all go, and leave nothing held, are no chance; a few are.
vary rare '(.tests[].control | values | .sightings) = 3' old
cp rare.json old.json
strict 3 collapsed '.tests[:34][] |= unexercise'
vary old '.tests |= .[25:] | grow(.tests | length)' rare
strict 0 '' '.tests[:9][] |= unexercise'
