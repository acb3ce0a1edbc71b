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

# The control: with its acquire taken away, the semaphore must be reported.
cp -r "$root/include" weak
sed -i s/SW_ACQUIRE/SW_RELAXED/ weak/scopewise/semaphore.h
build -Iweak "$root/examples/print_in_turn.c" -o example
if "${run[@]}" ./example >said 2>&1; then fail "a relaxed lock was not reported"; fi
grep -m 1 "data race" said
