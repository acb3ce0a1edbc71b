#!/usr/bin/env bash
# The two grades of held, known violations and the sign-off table, in every report and in diff.
# shellcheck source=reports/testing.sh
. reports/testing.sh

vary second 'edit(held; .control.kind = "reordered") | edit("sb-rel-acq-gpu-global-device"; .control.kind = "split")'
PATH=/nonexistent sw 0 report second.json --out .
has out '10 held against a control, and 2 only against a reordered or split one'
has report.md '| ✓ held | 10 |'
has report.md '| ◆ held (2nd) | 2 |'
has junit.xml 'its split control had 200k sightings'
has overview.gp '2 held (2nd)'
lacks report.md Sign-off
sw 0 diff base.json second.json --json diff.json
json diff.json '[.changes.lost_coverage[].detail] == ["held against a weakened control -> against a reordered one",
    "held against a weakened control -> against a split one"]'
sw 3 diff base.json second.json --strict
has out 'held -> held (2nd) on device 0'
sw 0 diff second.json base.json --strict --json diff.json
json diff.json '.changes | (.gained_coverage | length) == 2 and .lost_coverage == []'
vary gone 'edit(held; unexercise)' second
sw 3 diff second.json gone.json --strict
has out 'held (2nd) -> unexercised'
sw 0 merge --retries second.json base.json second.json --json merged.json
json merged.json 'all(.tests[]; .control.kind == null)'

vary hazard 'edit(held; .hazards = [{kind: "race", lines: [4], message: "a plain spin"}])'
sw 0 diff base.json hazard.json --json diff.json
json diff.json '[.changes.hazards[].detail] == ["was none; now hazard (race, line 4): a plain spin"]'

vary known 'edit(held; violate | .known = "reported in May")'
sw 0 merge known.json --json merged.json
has out 'KNOWN VIOLATION  mp-rel-acq-gpu-global-device'
has out 'No new violation in 108 tests run, besides 1 known'
sw 0 report known.json --out . --no-plots
has report.md '| **known violation** | mp-rel-acq-gpu-global-device | forbidden state P1:r0=1 P1:r1=0 in 3 of 700M instances; known: reported in May |'
has junit.xml 'failures="0"'
has junit.xml '<skipped message="violation: forbidden state'
sw 0 diff base.json known.json
has out 'violation: reported in May'
vary control '.tests += [.tests[] | select(.name == held) | violate | .control_of = held | .name += "~relaxed" | .hash = "c" | del(.index)]'
echo 'violation mp-rel-acq-gpu-global-device compiler=NVRTC?13.* the same fault' >list
sw 0 diff base.json control.json --known list
sw 1 diff base.json control.json --known "$library/../known-faults.txt"
vary both  'edit(held; del(.known))' known
sw 1 merge --retries known.json both.json --json merged.json

vary signed '.requirements = [{kind: "clause", name: "coherence"}, {kind: "form", name: "multimem", untested: "no card has it"},
        {kind: "form", name: hostile}]
    | edit(held; .clauses = ["release"] | .forms = ["ld.acquire", "st.release"])
    | edit("mp-rel-acq-sys-global-device"; .forms = ["st.release"])
    | edit("mp-fence-sc-gpu-global-device"; violate | .forms = ["fence.sc", "ld.relaxed"])
    | edit("mp-fence-sc-sys-global-device"; .forms = ["fence.sc"])
    | edit("mp-rel-acq-cta-shared-block"; .forms = ["ld.shared"] | .reason = "no control was observed")
    | edit("mp-relaxed-cta-shared-block"; .forms = ["ld.shared"])
    | edit(seen; .forms = ["st.relaxed"])' second
sw 0 report signed.json --out . --no-plots
grep -E '^(\*\*Sign-off|\| [^ ]+ [a-z (2)]+ \| (clause|form) )' report.md | grep -v pwned >rows
diff -u - rows <<'ROWS' || fail 'the sign-off table differs'
**Sign-off.** 10 clauses and forms: 2 violated, 3 not covered, 2 not held, 2 held (2nd), 1 held.
| ✖ violated | form | fence.sc | 2 | 1 | 1 | 0 | mp-fence-sc-gpu-global-device: forbidden state P1:r0=1 P1:r1=0 in 3 of 700M instances |
| ✖ violated | form | ld.relaxed | 1 | 1 | 0 | 0 | mp-fence-sc-gpu-global-device: forbidden state P1:r0=1 P1:r1=0 in 3 of 700M instances |
| / not covered | clause | coherence | 0 | 0 | 0 | 0 | none of its tests is in these results |
| / not covered | form | multimem | 0 | 0 | 0 | 0 | no card has it |
| – not held | form | ld.shared | 2 | 0 | 0 | 0 | mp-rel-acq-cta-shared-block: no control was observed |
| – not held | form | st.relaxed | 1 | 0 | 0 | 0 | mp-relaxed-gpu-global-device: the model allows its target, so it tests no guarantee |
| ◆ held (2nd) | clause | release | 1 | 0 | 0 | 1 |  |
| ◆ held (2nd) | form | ld.acquire | 1 | 0 | 0 | 1 |  |
| ✓ held | form | st.release | 2 | 0 | 1 | 1 |  |
ROWS
has index.html '✖ violated</span></td><td>form</td><td>fence.sc</td><td>2</td><td>1</td><td>1</td><td>0</td>'
lacks index.html '<img'
[ "$(grep -o '<h2>[A-Za-z-]*' index.html | head -n 1)" = '<h2>Sign-off' ] || fail 'the page does not open with the sign-off'

vary edges 'edit(held; .edge = "event.wait" | .variants = ["streams", "captured-graph"] | .control += {instances: 1000, targets: 30})
    | edit("mp-rel-acq-sys-global-device"; .edge = "event.wait" | .variants = ["streams"] | .control += {instances: 10, targets: 9})
    | edit("mp-rel-acq-cta-shared-block"; .edge = hostile) | edit(seen; .edge = "event.wait")'
sw 0 report edges.json --out . --no-plots
has report.md "| event.wait | the stream waits for all that came before the event's last record | 2 held | 3% to 90% of instances went wrong | streams, captured-graph |"
has report.md '| 1 unexercised | nothing was seen, which is not safe |'
has index.html '<h2>Between kernels</h2>'
lacks index.html '<img'
