#!/usr/bin/env bash
# How every command reads its flags and operands.
# shellcheck source=harness/cli/testing.sh
source harness/cli/testing.sh
cp litmus/mp/mp-across-global-gpu-relacq.litmus "$work/a.litmus"
cp litmus/mp/mp-across-global-cta-relacq.litmus "$work/--b.litmus"
cd "$work" || exit

sw 0 check --json=- a.litmus --model cxx --model=sc -- --b.litmus
json out '[.tests[] | .model, .name] == ["sc", "mp-across-global-gpu-relacq", "sc", "mp-across-global-cta-relacq"]'
POSIXLY_CORRECT=1 sw 0 check a.litmus --json -
json out '.tests | length == 1'
sw 0 check a.litmus --json=--odd
json ./--odd '.tests | length == 1'
sw 0 check a.litmus --json -odd
json ./-odd '.tests | length == 1'
sw 0 vet --help
has out '[OPTIONS] [-- COMPILER FLAGS]'
for flag in -h --help; do
    sw 0 check a.litmus "$flag" --nonsense
    has out 'usage: scopewise check'
done

while IFS='|' read -r line message; do
    read -ra words <<<"$line"
    sw 2 "${words[@]}"
    has err "$message"
done <<'ROWS'
check a.litmus --mod ptx|unknown option '--mod'; see 'scopewise check --help'
check a.litmus --mod=ptx|unknown option '--mod'
check a.litmus --mod|unknown option '--mod'
check a.litmus --models ptx|unknown option '--models'
check a.litmus -model ptx|unknown option '-model'
check a.litmus --hel|unknown option '--hel'
check a.litmus --help=x|unknown option '--help'
check a.litmus -hx|unknown option '-hx'
check a.litmus -é|unknown option '-é'
check a.litmus --=x|unknown option '--'
run --se 1|unknown option '--se'
run --res|unknown option '--res'
run --resume=yes|--resume takes no value
run --resume=|--resume takes no value
run --json|--json needs a value: FILE
run --json=|--json needs a value: FILE
run --json --resume|--json needs a value: FILE
run --json -- a.litmus|--json needs a value: FILE
run --seed -1|--seed takes a whole number
check a.litmus --model pt|not 'pt'
emit a.litmus -- --bodies|unexpected argument '--bodies'
diff a.json|diff needs OLD NEW
ROWS
