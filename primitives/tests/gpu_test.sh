#!/usr/bin/env bash
# Builds the test kernels and examples for the GPU that is present, and runs them.
#   gpu_test.sh native    machine code for this GPU
#   gpu_test.sh sm_NN     PTX for an older architecture, which the driver compiles: the fallback paths
# shellcheck source=primitives/tests/testing.sh
source "$(dirname "$0")/testing.sh"
need_gpu

if [ "$1" = native ]; then
    arch=native form=cubin
else
    arch=compute_${1#sm_} form=ptx
fi
cd "$work"
build_device_runner runner &
{
    for file in "$root"/tests/kernels/*.c; do
        printf '%s\0' "-$form" "$file" "--output-file=$(basename "$file" .c).module"
    done
    for file in "$root"/examples/*.c "$root"/tests/*.cu; do
        printf '%s\0' -DSW_WAIT_LIMIT_NS=10000000000 "$file" "--output-file=$(basename "${file%.*}").program"
    done
} | xargs -0 -n 3 -P "$(nproc)" nvcc -x cu -arch="$arch" -I"$root/include"
wait $!

status=0
timeout 300 ./runner ./*.module || status=1
timeout 60 ./dependent_launch.program || status=1
for file in "$root"/examples/*.c; do
    timeout 60 "./$(basename "$file" .c).program" | tail -n 1 || status=1
done

# stops MISUSE TEXT
stops() {
    if timeout 60 ./stops.program "$1" >said 2>&1; then
        [ "$1" = mapped ] && grep -qF "native 1" said && return
        fail "the misuse '$1' did not stop the program"
    fi
    grep -F "$2" said || fail "the misuse '$1' said: $(cat said)"
}
stops grid "the launch is not cooperative"
stops local "each thread has a copy of its own"
stops mapped "no native host atomics"
grep -qF "unshared count 1" said || fail "a semaphore in ordinary host memory was refused"
exit "$status"
