#!/usr/bin/env bash
# shellcheck source=harness/cli/testing.sh
source harness/cli/testing.sh

for name in flag semaphore lock; do
    sw 0 generate --template "$name"
    cp "$work/out" "$work/$name.litmus"
    sw 0 check "$work/$name.litmus" --expect safe
    sw 0 check "$work/$name.litmus" --expect safe --model cxx
    sed -i 's/\.gpu/.cta/g' "$work/$name.litmus"
    sw 1 check "$work/$name.litmus" --expect safe
done
sw 0 generate --template lock --out "$work/new"
echo '// my edit' >>"$work/new/lock.litmus"
sw 2 generate --template lock --out "$work/new"
has new/lock.litmus 'my edit'
sw 2 generate --template barrier
sw 2 generate --template lock --suite core

# What is written out is what is built in.
sw 0 generate --suite standard --out "$work/suite"
identities='[.tests[] | [.name, .family, .hash]] | sort'
sw 0 list "$work/suite" --json -
jq "$identities" "$work/out" >"$work/written"
sw 0 list --suite standard --json -
jq "$identities" "$work/out" | cmp -s - "$work/written" || fail "the written suite differs from the built-in one"

sw 0 generate --suite standard --filter wrc-across-global-gpu-relacq
has out 'exists (P1:r0 == 1 /\ P2:r0 == 1 /\ P2:r1 == 0)'
sw 3 generate --out "$work/flag.litmus/below"
