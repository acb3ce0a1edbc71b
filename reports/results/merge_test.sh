#!/usr/bin/env bash
# shellcheck source=reports/testing.sh
. reports/testing.sh

# refuses MESSAGE FILE...
refuses() {
    sw 2 merge "${@:2}" --json refused.json
    has err "$1"
    [ ! -e refused.json ] || fail 'a refused merge wrote its file'
}

for i in 0 1 2; do vary "s$i" "shard($i; 3)"; done
sw 0 merge s2.json s0.json s1.json --json all.json
[ "$(jq -S . all.json)" = "$(jq -S . base.json)" ] || fail 'the shards do not merge to the whole run'

refuses 'missing shard 1/3' s0.json s2.json
refuses 'missing shards 0/3, 1/3' s2.json
refuses 'twice for one device' s0.json s1.json s2.json s1.json
for change in '.run.suite = "other"' '.run.jit = true' '.run.via = "legacy"' '.tests[].model = "sc"'; do
    vary other "$change" s1
    refuses 'other.json: error: mismatched suites' s0.json other.json s2.json
done
vary other '.devices[0].backend = "cpu"' s1
refuses "missing shard 1/3 of the run on back end 'cuda'" s0.json other.json s2.json
vary bare 'del(.run, .tests[].index)'
vary other 'card(2) | .tests[0].hash = "edited"' bare
refuses 'mismatched suites: the hash of test' bare.json other.json
sw 2 merge s0.json
has err 'needs --json'

# Shards on different cards, one with another seed.
vary other 'card(2) | .seed = 9' s1
sw 0 merge s0.json other.json s2.json --json -
json out '.complete and (.devices | length) == 2 and ([.tests[] | select(.device == 1) | [.index % 3, .seed]] | unique) == [[1, 9]]'

# A shard that was cut short after a violation, and its clean retry.
vary cut '.complete = false | .tests |= .[:4]' s1
sw 3 merge s0.json cut.json s2.json --json all.json
json all.json '.complete == false and (.tests | length) == 76'
vary bad '.tests[0] |= (violate | .instances = 3)' cut
refuses --retries s0.json bad.json s1.json s2.json
for attempts in 'bad.json s1.json' 's1.json bad.json' 'bad.json other.json'; do
    # shellcheck disable=SC2086
    sw 1 merge --retries s0.json $attempts s2.json --json all.json
    json all.json '.complete and ([.tests[] | select(.verdict == "violation")] | length) == 1'
done
vary faulted '.tests[0].verdict = "error"' s1
sw 3 merge s0.json faulted.json s2.json --json all.json
sw 0 merge --retries s0.json faulted.json s1.json s2.json --json all.json
vary short 'del(.tests[0])' s1
sw 3 merge s0.json short.json s2.json --json all.json

# The whole suite on each of two cards.
vary other 'card(2) | edit(held; violate)'
sw 1 merge base.json other.json --json all.json
has out 'on 1 of 2 devices: device 1 (Test card, node2, GPU-2)'
json all.json '(.tests | length) == 216'
vary none '.tests[].verdict = "skipped"'
sw 77 merge none.json --json all.json
has out 'Nothing ran'
