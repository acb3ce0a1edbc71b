#!/usr/bin/env bash
# Compilers with planted faults, and ones whose output cannot be read.
# shellcheck source=harness/audit/testing.sh
. harness/audit/testing.sh
need_programs nvcc clang-22
need_compiler sm_90 ''
ordered=litmus/mp/mp-across-global-gpu-relacq.litmus
fenced=litmus/mp/mp-across-global-gpu-fence.litmus
record=(--json "$work/audit.json")

# weak ARCH TEST: the compiler $work/cc must be found too weak.
weak() { sw 1 audit --arch "$1" --compiler "$work/cc" "$2" "${record[@]}"; }
body='/^SW_PROBE\(/,$'

for vendor in 'sm_90 nvcc ptx sass' 'gfx942 clang-22 cu' 'gfx1100 clang-22 wgp cu'; do
    read -r arch compiler levels <<<"$vendor"
    everywhere() { for level in $levels; do flagged "$level" "$1"; done; }
    planted cc "$compiler" ''
    sw 0 audit --arch "$arch" --compiler "$work/cc" "$ordered" "$fenced"

    planted cc "$compiler" "$body s/SW_(RELEASE|ACQUIRE)/SW_RELAXED/"
    weak "$arch" "$ordered"
    everywhere 'device-scope release'
    everywhere 'device-scope acquire'
    planted cc "$compiler" "$body s/SW_DEVICE/SW_BLOCK/"
    weak "$arch" "$ordered"
    everywhere 'device-scope acquire'
    planted cc "$compiler" "$body {/sw_fence/d}"
    weak "$arch" "$fenced"
    everywhere 'device-scope release'
    planted cc "$compiler" "$body {/store_u32\\(data/{h;d};/store_u32\\(flag/G}"
    weak "$arch" "$ordered"
    everywhere 'must come before'
done

# Faults of ptxas alone: the PTX that the audit reads is right.
in_ptxas() {
    planted cc nvcc '' "$2"
    weak sm_90 "$1"
    flagged sass "$3"
    json audit.json 'all(.checks[] | select(.level == "ptx"); .verdict == "as-asked")'
}
in_ptxas litmus/mp/mp-within-global-cta-relacq.litmus 's/ld\.acquire/ld.relaxed/' 'lacks a wait'
in_ptxas litmus/sb/sb-across-global-gpu-scfence.litmus 's/fence\.sc/fence.acq_rel/' 'lacks MEMBAR.SC'
in_ptxas litmus/mp/mp-across-global-gpu-relaxed.litmus 's/relaxed\.gpu/relaxed.cta/' 'has block scope'
in_ptxas litmus/barrier/barrier-block-sync.litmus '/barrier\.sync/d' 'is missing'

# Each wait, write-back, invalidation and cache bit of each AMD target is needed. The compiler runs once a target.
system=litmus/mp/mp-across-global-sys-relacq.litmus
while read -r arch edits; do
    planted keep clang-22 '' '' "w $work/$arch.kept"
    level=(--level "$([[ $arch == gfx9* ]] && echo cu || echo wgp)")
    sw 0 audit --arch "$arch" "${level[@]}" --compiler "$work/keep" "$system"
    for edit in $edits; do
        planted cc "for f; do [[ \$f != *.s ]] || cp '$work/$arch.kept' \"\$f\"; done; true" '' '' "$edit"
        sw 1 audit --arch "$arch" "${level[@]}" --compiler "$work/cc" "$system"
    done
done <<'ROWS'
gfx90a  /buffer_wbl2/d /buffer_invl2/d /buffer_wbinvl1/d s/vmcnt\(0\)/vmcnt(1)/ s/glc//
gfx942  /buffer_wbl2/d /buffer_inv/s/sc0// /global_load/s/sc1// /global_store/s/sc0// /s_waitcnt/d
gfx1030 /buffer_gl0_inv/d /buffer_gl1_inv/d /s_waitcnt_vscnt/d s/dlc// s/gl0_inv/gl1_inv/;t;s/gl1_inv/gl0_inv/
gfx1100 /buffer_gl1_inv/d /s_waitcnt_vscnt/d s/vmcnt\(0\)/lgkmcnt(0)/ s/glc//
gfx1201 /global_wb/d /global_inv/s/SYS/DEV/ /s_wait_storecnt/d /s_wait_loadcnt/d /global_store/s/SYS/SE/
ROWS

planted cc clang-22 "$body s/SW_DEVICE/SW_SYSTEM/"
sw 0 audit --arch gfx942 --compiler "$work/cc" "$ordered" "${record[@]}"
json audit.json 'all(.checks[]; .verdict == "stronger")'

for edit in d 's/global_load_dword/global_unheard_of/' 's/s_endpgm/s_swappc_b64/' 's/ offset:[0-9]+//'; do
    planted cc clang-22 '' '' "$edit"
    sw 3 audit --arch gfx942 --compiler "$work/cc" "$ordered" "${record[@]}"
    json audit.json 'all(.checks[]; .verdict == "unreadable")'
done
