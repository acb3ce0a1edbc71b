# shellcheck shell=bash
# What the tests of reports/ share: made-up results in $work/base.json, and ways to vary them.
# shellcheck source=harness/cli/testing.sh
. harness/cli/testing.sh
jq -n -f reports/testdata/fixture.jq >"$work/base.json"
library=$PWD/reports/testdata
cd "$work" || exit

# vary NAME FILTER [FROM]: NAME.json is FROM.json (base.json) after a filter, which may use testdata/edits.jq.
vary() { jq -L "$library" "include \"edits\"; $2" "${3:-base}.json" >"$1.json"; }
