#!/usr/bin/env bash
# compile_test.sh c|nvcc|nvrtc|hip|amd_code|old_ptx: a copy of the headers compiles there with no warning, and
# refuses impossible orders.
# shellcheck source=primitives/tests/testing.sh
source "$(dirname "$0")/testing.sh"
cp -r "$root/include" "$root/tests/user_file.c" "$work"
cd "$work"
strict=(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wundef -Werror -Iinclude)

# accepts COMMAND...: it compiles, and says nothing.
accepts() {
    "$@" >output 2>said || fail "$*: $(head -n 30 said)"
    [ ! -s said ] || fail "$*: $(head -n 30 said)"
}

# refuses COMMAND...: the same command fails on each impossible order.
refuses() {
    local call
    for call in "sw_atomic_load_u32(p, SW_RELEASE, SW_DEVICE)" "sw_atomic_store_u8((sw_u8 *)p, 1, SW_ACQUIRE, SW_BLOCK)" \
        "sw_reduce_add_u32(p, 1, (SW_ACQ_REL), SW_DEVICE)" "sw_atomic_wait_u32(p, 0, SW_ACQ_REL, SW_DEVICE)"; do
        echo "#define IMPOSSIBLE $call" | cat - user_file.c >impossible.c
        if "${@/user_file.c/impossible.c}" >output 2>said; then fail "$1 compiled $call"; fi
        grep -qF "impossible order" said || fail "$1 on $call: $(head said)"
    done
}

both() {
    accepts "$@"
    refuses "$@"
}

case $1 in
c)
    both "${CC:-cc}" -std=c11 -O2 "${strict[@]}" -c user_file.c
    accepts "${CC:-cc}" -std=c11 -DSW_DEBUG=1 -DSW_ATOMIC_MINIMAL "${strict[@]}" -c user_file.c
    if command -v c++ >/dev/null; then both c++ -std=c++11 "${strict[@]}" -x c++ -c user_file.c; fi
    for header in include/scopewise/*.h; do
        echo "#include <${header#include/}>" >alone.c
        accepts "${CC:-cc}" -std=c11 "${strict[@]}" -fsyntax-only alone.c
    done
    ;;
nvcc)
    command -v nvcc >/dev/null || skip "nvcc is not on the PATH"
    accepts nvcc -x cu -arch=sm_90 -Iinclude -Xcompiler -Wall,-Wextra -c user_file.c
    accepts nvcc -arch=sm_90 -Iinclude -Xcompiler -Wall,-Wextra -c "$root/tests/dependent_launch.cu"
    refuses nvcc -x cu -arch=sm_75 -Iinclude -ptx user_file.c
    ;;
nvrtc)
    find_nvrtc
    both ./nvrtc_compile user_file.c -arch=sm_90 -Iinclude
    accepts ./nvrtc_compile user_file.c -arch=sm_75 -Iinclude -DSW_DEBUG=1 -DSW_ATOMIC_MINIMAL
    for file in "$root"/tests/kernels/*.c; do
        accepts ./nvrtc_compile "$file" -arch=compute_90 -Iinclude -I"$root/tests/kernels"
    done
    for arch in sm_75 sm_80 sm_90; do
        accepts ./nvrtc_compile "$root/tests/kernels/async.c" -arch=$arch -Iinclude -I"$root/tests/kernels"
    done
    ;;
hip)
    find_clang
    hip=("$clang" -x hip -nogpuinc -nogpulib --cuda-device-only -O1 -S "${strict[@]}")
    both "${hip[@]}" --offload-arch=gfx90a user_file.c
    for arch in gfx90a gfx1100; do
        for file in "$root"/tests/kernels/*.c; do accepts "${hip[@]}" --offload-arch=$arch "$file"; done
    done
    accepts "${hip[@]}" --offload-arch=gfx1201 -mwavefrontsize64 "$root/tests/kernels/threads.c"

    # In CU mode a workgroup release must wait for earlier stores, whether or not the compiler remembers to.
    printf '%s\n' '#include <scopewise/atomic.h>' '__attribute__((global)) void k(sw_u32 *p)' \
        '{ p[1] = 1; sw_atomic_store_u32(p, 2, SW_RELEASE, SW_BLOCK); }' >release.c
    release=("${hip[@]}" --offload-arch=gfx1100 -mcumode -o - release.c)
    accepts "${release[@]}"
    [ "$(grep -oE 'global_store|s_waitcnt_vscnt' output | uniq | xargs)" = "global_store s_waitcnt_vscnt global_store" ] ||
        fail "no wait between the stores in CU mode"
    accepts "${release[@]}" -DSW_AMD_CU_MODE_WORKAROUND=0
    if [ "$clang" = clang-19 ] && grep -q s_waitcnt_vscnt output; then fail "the workaround cannot be turned off"; fi
    ;;
amd_code) # What the vendor's documents ask for. None of it has run on AMD hardware.
    find_clang
    # code ARCH STATEMENTS [OPTION]
    code() {
        printf '%s\n' 'extern "C" __attribute__((device)) int printf(const char *, ...);' '#include <scopewise/sync.h>' \
            "__attribute__((global)) void k(void *p, sw_u32 n) { (void)n; $2; }" >code.c
        accepts "$clang" -x hip -nogpuinc -nogpulib --cuda-device-only -O1 -S -Iinclude -o - --offload-arch="$1" "${@:3}" code.c
    }
    updates() { grep -oP '^\s*(global|flat)_atomic_\K[a-z]+' output | sort -u | xargs; }
    calls=''
    for call in {atomic,reduce}_{{and,or,xor,min,max}_u{32,64},{min,max}_i{32,64},add_f{32,64}} atomic_{inc,dec}_u32; do
        type=sw_${call##*_} type=${type/sw_f32/float} type=${type/sw_f64/double}
        calls+="sw_$call(($type *)p, ($type)n, SW_RELAXED, SCOPE);"
    done
    for arch in gfx90a gfx942 gfx1030 gfx1100 gfx1201; do
        code $arch "$calls" -DSCOPE=SW_SYSTEM
        [ "$(updates)" = cmpswap ] || fail "$arch: PCIe does not carry all of: $(updates)"
        code $arch "$calls" -DSCOPE=SW_DEVICE
        [[ $(updates) == *and*dec*inc*or*xor ]] || fail "$arch: device scope has only: $(updates)"
        code $arch '*(sw_u64 *)p = sw_clock_cycles()'
        if grep 'SHADER_CYCLES, 0, 20' output; then fail "$arch: the cycle counter has 20 bits"; fi
    done
    code gfx1100 'sw_grid_sync((sw_grid_barrier *)p)' -DSW_DEBUG=1 -DHIP_INCLUDE_HIP_HIP_RUNTIME_H -emit-llvm
    grep -q 'llvm\.trap' output || fail "a misuse does not stop the kernel"
    if grep -E -m 1 '@[a-z_]*printf' output; then fail "a kernel can reach printf"; fi
    if grep -m 1 'amdgcn\.icmp' output || grep -r uicmp include; then fail "a deprecated builtin is used"; fi
    ;;
old_ptx) # CUDA 13 has dropped the architectures below sm_70, and clang has not.
    find_clang
    accepts "$clang" -x cuda --cuda-device-only -nocudainc -nocudalib --cuda-gpu-arch=sm_60 --cuda-feature=+ptx63 \
        -Wno-unknown-cuda-version -O1 -S -o - "${strict[@]}" user_file.c
    grep -q 'membar\.gl' output || fail "no membar on sm_60"
    if grep -E '^\s*fence\.|\.(acquire|release|relaxed)\.|nanosleep' output; then fail "sm_60 lacks those"; fi
    ;;
*) fail "unknown compiler $1" ;;
esac
