#!/usr/bin/env bash
# shellcheck source=reports/testing.sh
. reports/testing.sh

# changes STATUS KINDS OLD NEW [OPTION...]: the diff exits so, and finds exactly these kinds of change.
changes() {
    sw "$1" diff "$3.json" "$4.json" --json diff.json "${@:5}"
    json diff.json "[.changes | to_entries[] | select(.value != []) | .key] | join(\" \") == \"$2\""
}
# after STATUS KINDS FILTER: the same, from base.json to what the filter makes of it.
after() {
    vary new "$3"
    changes "$1" "$2" base new
}

after 0 '' '.tests |= (reverse | map(.name += "-renamed"))'
has out 'No regression.'
has out 'same machine'

after 1 'new_violations lost_coverage' '.devices[0].driver = "2.0" | edit(held; violate) | edit("sb-rel-acq-gpu-global-device"; unexercise)'
[ "$(head -n 1 out)" = 'NEW VIOLATIONS (1)' ] || fail 'violations do not come first'
has out 'mp-rel-acq-gpu-global-device: forbidden state P1:r0=1 P1:r1=0 in 3 of'
has out 'driver: 1.0 -> 2.0'
lacks out 'No regression'
vary bad 'edit(held; violate)'
changes 0 still_failing bad bad
changes 0 fixed bad base
after 1 'new_violations added' '.tests += [.tests[0] | .hash = "new" | violate]'
after 1 'new_violations missing' 'edit(held; violate) | .complete = false | del(.tests[0])'

after 3 missing 'del(.tests[0])'
after 3 'missing added' '.tests[0].hash = "edited"'
has out 'another hash'
after 3 new_errors 'edit(held; .verdict = "error" | .reason = "the kernel faulted")'
has out 'the kernel faulted'
after 3 new_skips 'edit(held; .verdict = "skipped")'
changes 0 '' new new
after 3 '' '.complete = false'
has out INCOMPLETE
changes 3 '' new base

# Noise: rates that move by less than the factor, and rare states and controls that come and go.
after 0 '' '.seed = 2 | edit(seen; targets(60000))'
changes 0 rates base new --noise 10
after 0 rates 'edit(seen; targets(5000))'
has out '1k times fewer'
after 0 vanished 'edit(seen; targets(0))'
changes 0 appeared new base
vary rare 'edit(seen; targets(40))'
changes 0 noise rare new
after 0 noise 'edit(seen; targets(0) | .seconds /= 1000)'
vary faint '(.tests[].control | values | .sightings) = 3'
vary new 'edit(held; unexercise)' faint
changes 0 noise faint new
changes 0 gained_coverage new faint
vary new '(.tests[] | select(.verdict == "held")) |= unexercise' faint
changes 0 lost_coverage faint new
has out '12 tests lost coverage'

# One card or all.
vary fleet 'cards(3)'
vary one 'edit(held; if .device == 1 then violate else . end)' fleet
vary all 'edit(held; violate)' fleet
changes 1 new_violations fleet one
has out 'on 1 of 3 devices: device 1 (Test card, node2, GPU-2)'
changes 1 new_violations one all
has out 'on all 3 devices'
changes 0 still_failing all one

printf '\xef\xbb\xbf# comment\r\n\r\nViolation\tmp-rel-acq-gpu-*  vendor bug 7\rerror\xc2\xa0sb-* flaky node\nmissing gone retired' >known
changes 0 'known stale_known' base bad --known known
has out 'violation: vendor bug 7'
has out 'line 4 (error: flaky node) no longer fails'
has out 'line 5 (missing: retired) matches no test'
changes 0 stale_known base base --known known
has out 'line 3 (violation: vendor bug 7) no longer fails: now 1 deadlock, 1 held, 2 unexercised'
echo 'error mp-* an error excuses no violation' >known
changes 1 'new_violations stale_known' base bad --known known
echo 'violation hash-mp-rel-acq-gpu-global-device device=node2 bad card' >known
changes 0 known fleet one --known known
changes 1 'new_violations known' fleet all --known known
printf '\nviolation mp-*\n' >known
sw 2 diff base.json bad.json --known known
has err 'known:2: error: a known failure needs a test and a reason'
echo 'mp-* some reason' >known
sw 2 diff base.json bad.json --known known
has err 'KIND is violation'

vary new 'edit(held; violate | .name = hostile)'
sw 1 diff base.json new.json --json -
json out '.regression and .matched == 108'
lacks err $'\e'
vary new 'del(.tests[].verdict)'
sw 2 diff base.json new.json
has err "not of 'check'"
sw 2 diff base.json absent.json
has err 'absent.json: error: cannot read'

# As other programs save a results file.
sed -E 's/("(device|index)": [0-9]+)/\1.0/; s/$/\r/' one.json | iconv -f UTF-8 -t UTF-16 >saved.json
changes 1 new_violations fleet saved
has out 'on 1 of 3 devices: device 1 (Test card, node2, GPU-2)'
