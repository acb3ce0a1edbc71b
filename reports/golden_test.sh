#!/usr/bin/env bash
# What report, diff and merge write, for entries that an H100 gave and for edits of them.
# shellcheck source=reports/testing.sh
. reports/testing.sh
cp "$library/0.1.0/h100.json" h100.json
name=mp-across-global-gpu-relacq

# show ARGUMENT...: the command, both streams and the exit status, added to the file `shown`.
show() {
    local status=0
    echo "\$ scopewise $*"
    "$scopewise" "$@" 2>&1 || status=$?
    echo "exit $status"
} >>shown
pin() { golden "$1" "$library/golden/$2" && rm "$1"; }

vary broken "cards(2) | .devices[1].driver = \"590.1\" | .tests |= map(select(.device == 0 or .index < 6))
    | edit(\"$name\"; if .device == 1 then violate else . end)
    | edit(\"mp-across-global-gpu-fence\"; .verdict = \"error\" | .reason = \"a <fault> & its | words\")
    | edit(\"mp-across-global-cta-acquire\"; targets(0)) | edit(\"mp-across-global-cta-fence\"; targets(900))
    | .tests[11].verdict = \"skipped\" | .complete = false" h100
vary one "shard(0; 1) | .run.tests = 1 | .tests |= map(select(.name == \"$name\") | .index = 0)" h100
vary large '.tests[0].verdict = "skipped" | .tests[0].reason = "no clusters" | edit(held; violate)'
for run in h100 broken one large; do show merge $run.json --json merged.json; done
pin shown summary.txt

for i in 0 1; do vary "s$i" ".run.tests = 3 | .tests |= .[:3] | shard($i; 2) | card($i) | .seed = $i" h100; done
sw 0 merge s1.json s0.json --json merged.json
pin merged.json merged.json

printf 'error *-fence flaky\nviolation gone old\n' >known
show diff h100.json broken.json
show diff broken.json h100.json --known known
show diff h100.json one.json
show diff h100.json h100.json
pin shown diff.txt
sw 1 diff h100.json broken.json --json diff.json
pin diff.json diff.json

vary few '.tests |= map(select(.index == 0 or .index == 4 or .index == 5 or .index == 11))' broken
PATH=/nonexistent sw 0 report few.json --out .
pin report.md report.md
pin junit.xml junit.xml
pin overview.gp overview.gp
cat plots/*.device1.gp >states.gp
pin states.gp states.gp
sed -n '/<script id="index"/,/^<\/script>/p; /<h1>/,/<p>/p' index.html >page.txt
pin page.txt page.txt
