#!/usr/bin/env bash
# The pairs of testdata/pairs have the findings of their expected.csv. Each race becomes a test that `check` agrees with.
# shellcheck source=harness/vet/testing.sh
. harness/vet/testing.sh

# One file for all of them, since nvcc spends its time on the headers. Each keeps its own line numbers.
{
    grep -h '^#include' "$data"/pairs/*.cu | sort -u
    for source in "$data"/pairs/*.cu; do
        name=$(basename "$source" .cu | tr - _)
        printf '// %s\n#define kernel %s\nnamespace in_%s {\n#include "%s"\n}\n#undef kernel\n' \
            "$(cksum <"$source")" "$name" "$name" "$PWD/$source"
    done
} >"$work/all.cu"
mkdir -p "${SCOPEWISE_CACHE:-$work}/vet-pairs"
cp "$work/all.cu" "${SCOPEWISE_CACHE:-$work}/vet-pairs"
compile "${SCOPEWISE_CACHE:-$work}/vet-pairs/all.cu" all

count=0
while IFS=, read -r file kind lines _; do
    read -ra launch < <(sed -n 's|^// scopewise: ||p' "$data/pairs/$file")
    launch+=("$work/all.ptx" --kernel "$(basename "$file" .cu | tr - _)")
    for seed in $(seeds); do
        if [ "$kind" = none ]; then
            vet 0 "${launch[@]}" --seed "$seed"
            json vet.json '.findings == [] and .schedules >= 8 and .instructions > 0'
            continue
        fi
        rm -rf "$work/tests"
        vet 1 "${launch[@]}" --seed "$seed" --litmus "$work/tests"
        finds "$kind" "${lines// /,}"
        # No order, scope or barrier mends a table that is marked ready too soon.
        [ "$file" = hash-insert-broken.cu ] || json vet.json 'all(.findings[]; .fix | test("^line [0-9]+: "))'
        [ "$kind" = race ] || continue
        json vet.json 'all(.findings[]; .litmus != "")'
        sw 0 check "$work/tests" --json "$work/check.json"
        json check.json 'all(.tests[]; .racy and .holds)'
    done
    count=$((count + 1))
done < <(tail -n +2 "$data/pairs/expected.csv")
[ "$count" = 32 ] || fail "only $count kernels were tried"
