#!/usr/bin/env bash
# shellcheck source=reports/testing.sh
. reports/testing.sh
for tool in gnuplot xmllint; do command -v $tool >/dev/null || skip "no $tool"; done

xpath() { [ "$(xmllint --xpath "$2" "$1")" = "$3" ] || fail "in $1, $2 is $(xmllint --xpath "$2" "$1"), not $3"; }
count() { find "$1" -name "$2" | wc -l; }

vary run 'edit(held; violate) | .tests[0].verdict = "error" | .tests[1].verdict = "skipped"'
sw 0 report run.json --out 'a folder'
has out 'FAILED: 1 violation and 1 error in 107 tests run'
[ "$(count 'a folder/plots' '*.svg')" = 108 ] || fail 'not every test has a plot'
[ -s 'a folder/overview.png' ] || fail 'no overview'
has 'a folder/overview.svg' 'across blocks'
has 'a folder/plots/mp-rel-acq-gpu-global-device.svg' 'forbidden, SEEN (target)'
for text in 'P1:r0=1 P1:r1=0' 'forbidden, not seen (target)' 'allowed, not seen' 'allowed, seen' 700M; do
    has 'a folder/plots/sb-rel-acq-gpu-global-device.svg' "$text"
done
has 'a folder/plots/sb-relaxed-gpu-global-device.svg' 'allowed, seen (target)'
has 'a folder/plots/sb-relaxed-gpu-shared-device.svg' '700M of 700M instances timed out'
has 'a folder/report.md' '| **violation** | mp-rel-acq-gpu-global-device | forbidden state P1:r0=1 P1:r1=0 in 3 of'
has 'a folder/report.md' '| sb | rel-acq | – | – | – | ● | ✓ | ✓ | – | – | – | ∞ | ∞ | ∞ |'
xpath 'a folder/junit.xml' 'concat(count(//testcase), " ", count(//failure), " ", count(//error), " ", count(//skipped))' '108 1 1 35'
xpath 'a folder/junit.xml' 'concat(/*/@tests, " ", /*/@failures, " ", /*/@errors, " ", /*/@skipped)' '108 1 1 35'

# A later report replaces the plots of the earlier, and nothing else. Failures are plotted first.
echo mine | tee 'a folder/plots/mine.gp' >'a folder/plots/mine.svg'
sw 0 report run.json --out 'a folder' --plots 1
has out '1 of 108 tests'
[ "$(count 'a folder/plots' '*.svg')" = 2 ] || fail 'old plots were kept, or other files removed'
has 'a folder/plots/mp-rel-acq-gpu-global-device.svg' violation

"$scopewise" report run.json --out twice >/dev/null &
sleep 0.1
sw 0 report base.json --out twice
wait $! || fail 'a second report in the folder broke the first'

vary copies 'edit(held; unexercise | .separate = "P0 and P1 have separate copies")'
sw 0 report copies.json --out copies --no-plots
has copies/report.md '| mp | rel-acq | – | – | – | ● | ≠ | ✓ |'
has copies/report.md '| ≠ unexercised | 1 |'

vary cut 'cards(2) | .complete = false | edit(held; violate)'
sw 0 report cut.json --out cut --no-plots
has cut/report.md INCOMPLETE
has cut/report.md 'on all 2 devices'
xpath cut/junit.xml 'concat(count(//testsuite), " ", count(//error))' '3 1'

# Only the fields that every results file has; no verdicts; no tests; more states than a plot has rows.
vary bare 'del(.run, .complete) | .tests |= map(select(.name == held) | {name, hash, source, model, allowed, observed, verdict})'
sw 0 report bare.json --out bare
has bare/plots/mp-rel-acq-gpu-global-device.svg 'forbidden, not seen (target)'
for filter in '.tests |= map({name, allowed})[:100]' '.tests = []' '.tests |= .[:1] | .tests[0].allowed = [range(300) | {x: .}]'; do
    vary odd "$filter"
    sw 0 report odd.json --out odd
    xmllint --noout odd/junit.xml odd/overview.svg
done
has odd/plots/mp-fence-sc-cta-global-block.svg 'rarer states'

# Hostile text in every string, and names that differ only in what a file name cannot hold.
vary hostile '.tests |= [.[0], .[0], .[0], .[0], .[0]] | .tests[0] |= violate | .tests[].allowed[0] = {(hostile): 1}
    | (.devices[0], .tool, .tests[] | .[] | strings | select(IN("violation", "unexercised") | not)) = hostile
    | .tests[2].name = "-e" | .tests[3].name = "" | .tests[2].family = "&#x1; \\U+0001 ]]>" | .tests[4].name = hostile * 50'
mkdir -p jail/a/b
sw 0 report hostile.json --out jail/a/b/out
[ "$(count . pwned)" = 0 ] || fail 'a name was run as a command'
[ "$(count jail/a/b/out/plots '*.svg')" = 5 ] || fail 'a hostile test has no plot'
[ "$(count jail '*.svg')" = 6 ] || fail 'a plot left its folder'
xmllint --noout jail/a/b/out/{junit.xml,overview.svg,plots/*.svg}
xpath jail/a/b/out/junit.xml 'substring(//testcase/@name, 1, 30)' "../../a\"b'c\`touch pwned\`\$(touc"
has jail/a/b/out/overview.svg "../../a\"b'c\`touch pwned\`"
lacks jail/a/b/out/index.html '<img'
lacks jail/a/b/out/report.md '<script'
[ "$(grep -o '</script' jail/a/b/out/index.html | wc -l)" = 3 ] || fail 'a name can end a script element'

PATH=/nonexistent "$scopewise" report run.json --out plain >out
has out 'Install gnuplot'
(cd plain && gnuplot overview.gp && [ -s overview.svg ]) || fail 'the script does not stand alone'

truncate --size 1G huge.json
sw 2 report huge.json --out unused
has err 'larger than the limit'
sw 2 report . --out unused
sw 3 report run.json --out run.json/below
[ ! -e unused ] || fail 'a refused file left a folder'
