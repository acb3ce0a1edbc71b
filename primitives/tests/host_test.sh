#!/usr/bin/env bash
# host_test.sh races            the kernels and examples, under ThreadSanitizer
# host_test.sh outside PROGRAM  a barrier outside the launcher stops launch_test with a message
# shellcheck source=primitives/tests/testing.sh
source "$(dirname "$0")/testing.sh"
cd "$work"

if [ "$1" = outside ]; then
    if "$2" outside 2>said; then fail "it went on"; fi
    grep -F "not started by sw_host_launch()" said
    exit
fi

build() { "${CC:-cc}" -std=c11 -g1 -fno-strict-aliasing -fsanitize=thread -pthread "$@"; }

# Older run-time libraries cannot start with the address randomisation of newer kernels.
run=(env TSAN_OPTIONS=halt_on_error=1)
if setarch -R true 2>/dev/null; then run+=(setarch -R); fi
echo 'int main(void) { return 0; }' >empty.c
{ build empty.c -o empty && "${run[@]}" ./empty; } || skip "ThreadSanitizer does not work here"

build -I"$root/include" "$root"/tests/{cases,host_runner}.c "$root"/tests/kernels/*.c -o runner
"${run[@]}" ./runner
for file in "$root"/examples/*.c; do
    build -I"$root/include" "$file" -o example
    "${run[@]}" ./example | tail -n 1
done

# The controls. reported HEADER EDIT EXAMPLE [SECONDS]: with that edit, the example has a race, or hangs for so long.
reported() {
    rm -rf weak && cp -r "$root/include" weak
    sed -i "$2" "weak/scopewise/$1"
    build -Iweak "$root/examples/$3" -o example
    local status=0
    timeout "${4:-0}" "${run[@]}" ./example >said 2>&1 || status=$?
    [ "$status" = 124 ] || grep -m 1 "data race" said || fail "$2 in $1 was not reported"
}
reported semaphore.h s/SW_ACQUIRE/SW_RELAXED/ print_in_turn.c
reported mbarrier.h s/SW_ACQUIRE/SW_RELAXED/ tile_pipeline.c
reported mbarrier.h s/SW_ACQ_REL/SW_RELEASE/ tile_pipeline.c
# A producer that never waits may finish before any consumer looks, and they then wait for a phase that has passed.
reported pipeline.h 's/impl_lap > 0/impl_lap > 2/' tile_pipeline.c 30
