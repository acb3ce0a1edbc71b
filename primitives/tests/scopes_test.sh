#!/usr/bin/env bash
# scopes_test.sh [INCLUDE]: every atomic and fence inside a lock or barrier has the scope that its caller gave, on
# each path. Hopper performs a global atomic in L2 at any scope, so no run would show a narrower one.
# shellcheck source=primitives/tests/testing.sh
source "$(dirname "$0")/testing.sh"
include=$(realpath "${1:-$root/include}")
command -v nvcc >/dev/null || skip "nvcc is not on the PATH"
cd "$work"

calls=('sw_binary_semaphore_'{acquire,release}'((sw_binary_semaphore *)p, SCOPE)'
    'sw_semaphore_'{acquire,release}'((sw_semaphore *)p, SCOPE)' 'sw_mutex_'{lock,unlock}'((sw_mutex *)p, SCOPE)'
    'sw_ticket_lock_'{acquire,try_acquire,release}'((sw_ticket_lock *)p, SCOPE)'
    'sw_latch_arrive_and_wait((sw_latch *)p, SCOPE)' 'sw_barrier_arrive_and_wait((sw_barrier *)p, SCOPE)'
    'sw_handoff_'{acquire,release}'((sw_handoff *)p, SCOPE)')

# kernel NAME CALL...
kernel() {
    echo "extern \"C\" __global__ void $1(char *p, sw_u64 ns) {"
    printf '%s;\n' "${@:2}"
    echo '}'
}
{
    echo '#include <scopewise/sync.h>'
    kernel gpu "${calls[@]/SCOPE/SW_DEVICE}" 'sw_grid_sync_for((sw_grid_barrier *)p, ns)'
    kernel sys "${calls[@]/SCOPE/SW_SYSTEM}" 'sw_bridge_mutex_'{lock,unlock}'((sw_bridge_mutex *)p, SW_THIS_SIDE)'
} >calls.cu
nvcc -arch=sm_90 -ptx -w -I"$include" calls.cu
awk '$2 == ".entry" { scope = $3; sub(/\(.*/, "", scope) }
     $1 ~ /^(ld|st|atom|red|fence)\..*\.(cta|cluster|gpu|sys)[.;]/ {
         count[scope]++
         if ($1 !~ "\\." scope "[.;]") { print "at " scope " scope: " $1; wrong++ }
     }
     END { print count["gpu"] " and " count["sys"] " instructions"; exit wrong || count["gpu"] < 20 || count["sys"] < 20 }' calls.ptx ||
    fail "an instruction has another scope than its call"
