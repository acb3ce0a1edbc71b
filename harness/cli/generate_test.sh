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
# A seed gives the same test wherever it comes.
sw 0 generate --random 20 --seed 5 --out "$work/random"
sw 0 generate --random 1 --seed 24
cmp -s "$work/out" "$work/random/random/random-24.litmus" || fail "a seed's test changed"
sw 0 list "$work/random" --json -
json out '.tests | length == 20'
sw 0 generate --random 20 --baits --out "$work/baits"
sw 0 check "$work/baits" --expect safe
sw 0 generate --random 20 --seed 5 --out "$work/random"
echo '// my edit' >>"$work/random/random/random-24.litmus"
sw 2 generate --random 20 --seed 5 --out "$work/random"
has random/random/random-24.litmus 'my edit'
sw 2 generate --baits
sw 2 generate --random 0
sw 2 generate --seed 1
sw 2 generate --random 1 --suite core

sw 3 generate --out "$work/flag.litmus/below"
