#!/usr/bin/env bash
# Which toolkit is used, while a newer one is on the system's path. The stand-in driver fails every launch, so a run
# that gets that far exits 3.
# shellcheck source=harness/toolchain/testing.sh
. harness/toolchain/testing.sh
odd='c [u]{d,a}* 12'
nvrtc root/lib64 12 91 2
nvrtc conda/targets/x86_64-linux/lib 12 92 3
nvrtc "$odd" 12 93 4

# used VERSION FOLDER: it compiled the test and the counter, and the results say so.
used() {
    json results.json ".devices[0] | .compiler == \"NVRTC $1\" and .toolkit == \"$work/$2\""
    [ "$(grep -c "fake: loaded // stand-in, V$1 " "$work/err")" -ge 2 ] || fail "V$1 did not make the kernels"
    if grep 'fake: loaded' "$work/err" | grep -qv "V$1 "; then fail 'another toolkit made a kernel'; fi
}

sw 3 "${run[@]}"
used 13.7.1 system
CUDA_HOME=$work/root sw 3 "${run[@]}"
used 12.91.2 root
lacks err warning
CUDA_PATH=$work/conda sw 3 "${run[@]}"
used 12.92.3 conda
CUDA_HOME=$work/root sw 3 "${run[@]}" --toolkit "$work/$odd"
used 12.93.4 "$odd"
mkdir "$work/empty"
CUDA_HOME=$work/empty sw 3 "${run[@]}"
used 13.7.1 system
[ "$(grep -c "warning: CUDA_HOME is $work/empty" "$work/err")" = 1 ] || fail 'there is not just one warning'

jq '.tests[0].stress = {blocks: 1}' "$work/results.json" >"$work/recorded.json"
replay=(replay "$work/recorded.json" "$(basename "$test" .litmus)")
sw 3 "${replay[@]}" --toolkit "$work/root" --json "$work/results.json"
used 12.91.2 root
for command in "bench $test --seconds 0.01" "cost --filter mutex --json -"; do
    # shellcheck disable=SC2086 # several arguments
    sw 3 $command --toolkit "$work/root"
    has err V12.91.2
    lacks err V13
done
sw 3 audit --arch sm_90 --level ptx --toolkit "$work/root" "$test" --json -
json out '.audit.compiler == "NVRTC 12.91.2"'

# A library that was patched, and kept its version, gets nothing from the cache.
nvrtc root/lib64 12 91 2 patched
sw 3 "${run[@]}" --toolkit "$work/root"
[ "$(grep -c 'V12.91.2 patched' "$work/err")" -ge 2 ] || fail 'the cache gave code of the old library'

# Headers come from the compiler's toolkit or not at all.
mkdir -p "$work/conda/targets/x86_64-linux/include/cuda"
touch "$work/conda/targets/x86_64-linux/include/cuda/atomic"
CUDA_HOME=$work/root sw 3 "${run[@]}" --toolkit "$work/conda" --via libcu++
has err " -I$work/conda/targets/x86_64-linux/include "
CUDA_HOME=$work/conda sw 3 "${run[@]}" --toolkit "$work/root" --via libcu++
json results.json ".tests[0].reason | contains(\"headers are not in $work/root\")"
CUDA_HOME=$work/root sw 77 "${run[@]}" --via libcu++
SCOPEWISE_CCCL=$work/conda sw 0 emit "$test" --toolkit "$work/root" --via libcu++

CUDA_HOME=$work/root CUDA_PATH=$work/conda sw 0 devices --json "$work/devices.json"
has out "cuda *  $work/root: NVRTC 12.91.2"
json devices.json '[.toolkits[:3][] | [.compiler, .in_use]] ==
    [["NVRTC 12.91.2", true], ["NVRTC 12.92.3", false], ["NVRTC 13.7.1", false]]'

# A folder that cannot be used is named, and nothing runs in its place.
mkdir "$work/damaged"
echo text >"$work/damaged/libnvrtc.so.12"
nvrtc no-builtins 12 94 5
rm "$work"/no-builtins/*builtins*
for folder in absent empty damaged no-builtins results.json; do
    for command in "run $test --out $work/folder" "bench $test" "emit $test" 'audit --arch sm_90' "${replay[*]}" \
        'cost --json -' devices; do
        # shellcheck disable=SC2086 # several arguments
        sw 2 $command --toolkit "$work/$folder"
        has err "$work/$folder"
        lacks err 'fake: loaded'
    done
done
for other in '--backend cpu' '--backend hip'; do
    # shellcheck disable=SC2086 # several arguments
    sw 2 "${run[@]}" $other --toolkit "$work/root"
    has err "$work/root"
done
sw 2 audit --arch sm_90 --compiler true --toolkit "$work/root"
sw 77 "${run[@]}" --device 2 --toolkit "$work/root"
has err "$work/root was not used"

# With no driver, `auto` must not turn to the cpu back end.
echo text >"$work/system/libcuda.so.1"
sw 77 "${run[@]}" --toolkit "$work/root"
has err "$work/root was not used"
