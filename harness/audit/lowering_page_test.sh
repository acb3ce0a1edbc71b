#!/usr/bin/env bash
# docs/reference/lowering.md is what the audit says today, if these are the compilers that it names.
# shellcheck source=harness/audit/testing.sh
. harness/audit/testing.sh
need_compiler sm_90 NVRTC
need_compiler gfx942 hipRTC

scripts/lowering "$scopewise" >"$work/page"
has page '## gfx1201, CU mode'
has page 'buffer_wbl2 sc1'
if [ "$(grep '^Compiled by' "$work/page")" = "$(grep '^Compiled by' docs/reference/lowering.md)" ]; then
    diff docs/reference/lowering.md "$work/page" >"$work/out" || fail 'run: scripts/lowering >docs/reference/lowering.md'
fi
