#!/usr/bin/env bash
# All of primitives/, and every core test that AMD can express, through hipRTC for each target and mode.
# shellcheck source=harness/audit/testing.sh
. harness/audit/testing.sh
need_compiler gfx942 hipRTC

for target in gfx90a:1 gfx942:1 gfx1030:2 gfx1100:2 gfx1201:2; do
    sw 0 audit --backend hip --arch "${target%:*}" --json "$work/audit.json"
    json audit.json ".checks | group_by(.level) | length == ${target#*:} and all(length > 500)"
    sw 0 audit --backend hip --arch "${target%:*}" --suite core --json "$work/audit.json"
    json audit.json 'all(.checks[]; (.verdict == "skipped") == (.name | contains("-cluster-")))'
done
sw 0 audit --arch gfx1100 --wave 64 --filter 'sw_[!ar]*'
sw 0 audit --arch gfx942 litmus/barrier litmus/field litmus/lock litmus/width
