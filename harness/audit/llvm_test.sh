#!/usr/bin/env bash
# Faults that released compilers have: flagged in their own code, and gone with the workarounds of primitives/.
# shellcheck source=harness/audit/testing.sh
. harness/audit/testing.sh
need_programs clang-19 clang-22
block=litmus/mp/mp-within-global-cta-relacq.litmus
record=(--json "$work/audit.json")

for arch in gfx1030 gfx1100 gfx1201; do
    sw 1 audit --arch "$arch" --compiler clang-19 --no-workarounds "$block" "${record[@]}"
    flagged cu 'block-scope release'
    has out 161638
    json audit.json 'all(.checks[] | select(.level == "wgp"); .verdict != "too-weak")'
    sw 0 audit --arch "$arch" --compiler clang-22 --no-workarounds "$block"
    sw 0 audit --arch "$arch" --compiler clang-19 "$block"
done
sw 1 audit --arch gfx1100 --compiler clang-19 --via hip --level cu "$block"
sw 0 audit --arch gfx1100 --compiler clang-22 --via hip

# An ordered builtin on shared memory orders only shared memory.
sw 1 audit --arch gfx1100 --compiler clang-19 --via hip --level wgp --filter 'st.release.cta x, 1 (shared)'

narrow='sw_atomic_compare_exchange_u8(SW_RELEASE, SW_SYSTEM)'
sw 1 audit --arch gfx942 --compiler clang-19 --no-workarounds --exhaustive --filter "$narrow" "${record[@]}"
flagged cu 'a wait for the write-back'
sw 0 audit --arch gfx942 --compiler clang-19 --exhaustive --filter "$narrow"

printf 'PTX idle\n{ x=0; }\nP0@cta 0,gpu 0 ;\natom.release.gpu.add r0, x, 0 ;\nexists (x == 0)\n' >"$work/idle.litmus"
sw 1 audit --arch gfx942 --compiler clang-19 --no-workarounds "$work/idle.litmus" "${record[@]}"
flagged cu 'is missing'
sw 0 audit --arch gfx942 --compiler clang-19 "$work/idle.litmus"

# PCIe carries add, swap and compare-and-swap. The builtins leave any other update bare, even at system scope.
update() { printf 'PTX %s\n{ x=0; }\nP0@cta 0,gpu 0 ;\natom.relaxed.%s r0, x, 5 ;\nexists (x == 0)\n' "$1"{,} >"$work/$1.litmus"; }
for name in sys.{and,or,xor,min,max,add,exch} gpu.or; do update "$name"; done
for arch in gfx90a gfx1100; do
    sw 1 audit --arch "$arch" --compiler clang-22 --via hip "$work"/{sys,gpu}.*.litmus "${record[@]}"
    flagged cu 'over PCIe'
    json audit.json '[.checks[] | select(.verdict == "too-weak") | .findings[0].text | split(" ")[0] | split(".")[2:] | join(".")]
        | unique == ["sys.and", "sys.max", "sys.min", "sys.or", "sys.xor"]'
    sw 0 audit --arch "$arch" --compiler clang-22 "$work"/sys.*.litmus
done
