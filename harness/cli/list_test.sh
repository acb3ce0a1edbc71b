#!/usr/bin/env bash
# shellcheck source=harness/cli/testing.sh
source harness/cli/testing.sh

sw 0 list
has out 'mp-across-global-gpu-relacq  '
lacks out 'iriw'
sw 0 list --suite standard --filter 'iriw-*-gpu-relaxed' --json -
json out '.tests | length == 1 and .[0].family == "iriw" and (.[0].hash | length == 32)'
sw 2 list --filter 'nothing*'
has err "no test matches 'nothing*'"
sw 2 list --suite huge

# Folders are searched in order of name. A bad file, an empty folder and a loop of links do not stop the rest.
mine="$work/my tests"
mkdir -p "$mine/deeper" "$mine/.hidden" "$work/empty"
cp litmus/field/last-block-fixed.litmus "$mine/b file.LITMUS"
cp litmus/field/rmw-order-fixed.litmus "$mine/deeper/a.litmus"
cp litmus/field/rmw-order-broken.litmus "$mine/.hidden/c.litmus"
sed 's/acq_rel.gpu/acq_rel.gup/' litmus/field/last-block-fixed.litmus >"$mine/a.litmus"
echo notes >"$mine/notes.txt"
ln -s .. "$mine/deeper/up"
sw 2 list "$mine" "$work/empty" "$work/absent.litmus" --json -
json out '[.tests[] | "\(.family)/\(.name)"] == ["my tests/last-block-fixed", "deeper/rmw-order-fixed"]'
has err "a.litmus:6:51: error: unknown scope 'gup' in fence; did you mean 'gpu'?"
has err 'empty: error: this folder holds no .litmus file'
has err 'absent.litmus: error: cannot read'

# A name cannot drive the terminal, and one with wildcards still matches itself.
printf 'PTX a[1]\033[2J\n{}\nP0@cta 0;\nexists true\n' >"$work/odd.litmus"
sw 0 list "$work/odd.litmus" --filter $'a[1]\033[2J'
has out 'a[1]?[2J'

# The manual gives the sizes that the suites have.
for suite in core standard full conformance driver; do
    sw 0 list --suite "$suite"
    tr -d , <docs/reference/suites.md | grep -qF "| \`$suite\` | $(wc -l <"$work/out") |" || fail "docs/reference/suites.md is wrong about $suite"
done
sw 0 list --suite conformance --json -
jq -r '.tests | group_by(.family)[] | "| `\(.[0].family)` | \(length) |"' "$work/out" | while read -r row; do
    grep -qF "$row" docs/reference/conformance.md || fail "docs/reference/conformance.md lacks $row"
done
