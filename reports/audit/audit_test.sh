#!/usr/bin/env bash
# diff and report on the JSON of audit. testdata/0.1.0/audit.json is a real one.
# shellcheck source=reports/testing.sh
. reports/testing.sh
cp "$library/0.1.0/audit.json" old.json

sw 0 diff old.json old.json --strict
has out "$(jq '.checks | length' old.json) checks matched by name"
vary weak '.audit.compiler = "NVRTC 99" | .audit.workarounds = false
    | .checks[0] += {verdict: "too-weak", findings: [{text: "no fence <here>", rule: null}], code: [hostile]}' old
sw 1 diff old.json weak.json
has out 'sw_fence(SW_ACQUIRE, SW_BLOCK) [ptx]: no fence <here>'
has out '-> NVRTC 99'
has out 'workarounds: true -> false'
sw 0 diff weak.json old.json
has out 'too-weak -> as-asked'
vary new '.checks[0].verdict = "stronger"' old
sw 0 diff old.json new.json --strict
has out 'as-asked -> stronger'
for change in '.checks[0].verdict = "unreadable"' '.checks[0].verdict = "skipped"' 'del(.checks[0])' '.checks = []'; do
    vary new "$change" old
    sw 3 diff old.json new.json
done
for change in '.checks[0].verdict = "fine"' '.checks[0].code = 1' 'del(.checks)'; do
    vary new "$change" old
    sw 2 report new.json --out unused
done
sw 2 diff old.json base.json
has err 'cannot be compared'
sw 2 merge old.json --json merged.json
has err "not of 'audit'"

sw 0 report weak.json --out report
has out 'FAILED: 1 too weak in'
has report/index.html '<td>too-weak</td><td>sw_fence(SW_ACQUIRE, SW_BLOCK) [ptx]</td><td>no fence &#60;here&#62;</td>'
lacks report/index.html '<script'
has report/report.md '| too-weak |'
has report/junit.xml 'failures="1" errors="0"'
sw 0 report old.json --out report
has out 'Nothing too weak'
has report/junit.xml 'failures="0" errors="0"'
