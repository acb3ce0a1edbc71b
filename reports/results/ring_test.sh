#!/usr/bin/env bash
# A store-buffering ring of the most threads that a test may have allows 65,536 states. Every command reads its results.
# shellcheck source=reports/testing.sh
. reports/testing.sh

{
    echo "PTX ring {$(printf 'x%d=0;' {0..15})}"
    for t in {0..15}; do printf 'P%d@cta %d,gpu 0|' "$t" "$t"; done | sed 's/|$/;\n/'
    printf 'st.relaxed.gpu x%d,1|' {0..15} | sed 's/|$/;\n/'
    printf 'ld.relaxed.gpu r0,x%d|' {1..15} 0 | sed 's/|$/;\n/'
    echo "exists (P0:r0==0$(printf ' /\\ P%d:r0==0' {1..15}))"
} | sed '1s/ {/\n{/' >ring.litmus

sw 0 run ring.litmus --backend cpu --seconds 0.01 --json ring.json
sw 0 run ring.litmus --backend cpu --seconds 0.01 --json ring.json --resume
sw 0 merge ring.json --json merged.json
sw 0 diff ring.json merged.json
sw 0 report merged.json --out report --no-plots
json merged.json '.tests[0].allowed | length == 65536'
