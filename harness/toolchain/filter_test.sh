#!/usr/bin/env bash
# SCOPEWISE_PTX_FILTER: what it prints is what is assembled, the results name it, and its failure is an error.
# shellcheck source=harness/cli/testing.sh
. harness/cli/testing.sh
mp=litmus/mp/mp-across-global-gpu-relacq.litmus
export SCOPEWISE_PTX_FILTER=$work/plant
filter() { printf '#!/bin/sh\n%s\n' "$1" >"$SCOPEWISE_PTX_FILTER" && chmod +x "$SCOPEWISE_PTX_FILTER"; }

filter 'exec cat'
status=0
"$scopewise" audit --arch sm_90 $mp --json - >"$work/out" 2>"$work/err" || status=$?
[ $status != 77 ] || skip 'the audit cannot run'
[ $status = 0 ] || fail "the audit exited $status"
has out ', filtered by plant'

# The same name with other contents must not meet the first one's kernels in the cache.
filter 'exec sed s/st.release/st.relaxed/'
sw 1 audit --arch sm_90 $mp
sw 0 emit --ptx --via ptx $mp
has out ld.acquire.gpu.global.b32
lacks out st.release

filter 'echo no such fault >&2; exit 1'
sw 3 emit --ptx $mp
has err 'SCOPEWISE_PTX_FILTER'
has err 'no such fault'
sw 2 emit --ptx --backend cpu $mp
