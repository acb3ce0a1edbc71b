#!/usr/bin/env bash
# A compiler that is too old or too new for the test, the card or the driver.
# shellcheck source=harness/toolchain/testing.sh
. harness/toolchain/testing.sh
nvrtc old/lib 12 2 9
wide=litmus/width/width-tear-b128-across-global.litmus
reason='128-bit accesses need CUDA 12.4 or later'

CUDA_HOME=$work/old sw 77 audit --arch sm_90 --level ptx --filter '*u128*' --json -
json out "all(.checks[]; .findings[0].text | startswith(\"$reason\"))"
CUDA_HOME=$work/old sw 77 audit --arch sm_90 --level ptx "$wide"
has out "$reason"
CUDA_HOME=$work/old sw 77 run "$wide" --json -
json out ".tests[0].reason | startswith(\"$reason\")"
sw 77 emit "$wide" --toolkit "$work/old"
has err "$reason"

# None of these may fall back to the cpu back end, and so pass.
for command in "${run[*]}" 'audit --arch sm_70 --level ptx' 'cost --json -'; do
    # shellcheck disable=SC2086 # several arguments
    FAKE_SM=70 sw 3 $command
    has err 'cannot compile for sm_70'
    has err 'Install CUDA 12'
done
FAKE_SM=70 sw 0 devices --json -
json out '[.unavailable[] | select(.reason | contains("Install CUDA 12")) | .index] == [0, 1]'
FAKE_SM=120 sw 3 "${run[@]}" --toolkit "$work/old"
has err 'Install a later CUDA'

FAKE_CUDA=12040 sw 3 "${run[@]}"
has err 'runs CUDA up to 12.4'
has err 'Update the driver, or install CUDA 12.4'
lacks err 'fake: loaded'

# Within a major release an older driver loads machine code, and not PTX.
FAKE_CUDA=13000 sw 3 "${run[@]}"
has err 'fake: loaded'
FAKE_CUDA=13000 sw 3 "${run[@]}" --jit
has err 'cannot load the PTX'
FAKE_CUDA=13070 sw 3 "${run[@]}" --jit
has err '-arch=compute_90'
