#!/usr/bin/env bash
# shrink with no GPU: a finding of the audit at each level, and a violation that the audit must judge alone.
# shellcheck source=harness/cli/testing.sh
source harness/cli/testing.sh
export CUDA_VISIBLE_DEVICES=''
cp litmus/mp/mp-across-global-gpu-relacq.litmus "$work/mp.litmus"
cd "$work"
"$scopewise" audit mp.litmus --arch sm_90 --level ptx >/dev/null 2>&1 || skip 'no NVRTC'
printf '#!/usr/bin/env -S sed -f\ns/ld.acquire/ld.relaxed/\n' >fault
chmod +x fault
export SCOPEWISE_PTX_FILTER=$work/fault
"$scopewise" emit mp.litmus --ptx >/dev/null 2>&1 || skip 'no ptxas'
check='mp-across-global-gpu-relacq P1'

sw 1 audit mp.litmus --arch sm_90 --level ptx --json audit.json
sw 0 shrink audit.json "$check" --out front
has out 'At fault: PTX.'
has front/report.md 'ld.relaxed.gpu'
sw 2 shrink audit.json 'mp-across-global-gpu-relacq P0' --out unused
jq '.checks[].level = "sass"' audit.json >sass.json
sw 0 shrink sass.json "$check [sass]" --out back
has out 'At fault: assembler.'
[ "$(cat back/repro.ptx front/repro.cu | wc -l)" -lt 150 ] || fail 'the reproducers are long'
jq '.audit.arch = "sm_90; touch pwned"' audit.json >hostile.json
sw 2 shrink hostile.json "$check" --out unused
jq 'del(.checks[].statements)' audit.json >old.json
sw 2 shrink old.json "$check" --out unused

# The entry is made up: the cpu back end's, with a GPU's name and a forbidden state.
cat >big.litmus <<'TEST'
PTX big
{ data=0; flag=0; other=0; }
 P0@cta 0,gpu 0         | P1@cta 1,gpu 0          | P2@cta 2,gpu 0          ;
 st.relaxed.gpu data, 1 | ld.acquire.gpu r0, flag | st.relaxed.gpu other, 1 ;
 st.release.gpu flag, 1 | ld.relaxed.gpu r1, data |                         ;
exists (P1:r0 == 1 /\ P1:r1 == 0)
TEST
sw 0 run big.litmus --backend cpu --seconds 0.001 --json cpu.json
jq '.devices = [{backend: "cuda", name: "made up", arch: "sm_90", sms: 132}]
    | .tests[0].observed += [{state: {"P1:r0": 1, "P1:r1": 0}, count: 1, allowed: false}]' cpu.json >gpu.json
sw 0 shrink gpu.json big --out small
has out 'At fault: PTX.'
lacks small/test.litmus other
has small/test.litmus 'st.release.gpu flag, 1'
has small/repro.cu 'ld.acquire.gpu'
has small/report.md 'not run: there was no device'

if sh front/build.sh 2>err; then
    has front/listing.txt ld.acquire.gpu
    sh back/build.sh >out || fail 'the PTX does not assemble'
    has small/report.md 'It was compiled'
else
    has err 'has no nvcc'
fi
