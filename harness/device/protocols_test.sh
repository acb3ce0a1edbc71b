#!/usr/bin/env bash
# Arrays, floats, copies, gates and aliases on the cpu back end, with the harness checking itself.
# shellcheck source=harness/cli/testing.sh
. harness/cli/testing.sh
data=harness/device/testdata

sw 0 run --backend cpu --self-check --seconds 0.3 --json - $data/{values,copies,multicast,gated-cluster,alias-fixed}.litmus
json out '.tests | length == 5 and all(.verdict == "held" or .verdict == "unexercised")'
# On a busy machine threads that wait for each other may all time out, but one alone cannot.
json out '[.tests[] | select(.name == "values" or .name == "alias-fixed") | .instances > 0 and .timeouts == 0] == [true, true]'

# An index that a compiler got wrong gives a wrong state, and touches no other instance.
faulty_cc 's/sw_clamp_offset((sw_u64)r/sw_clamp_offset(0x7fffffff0001 + (sw_u64)r/'
sw 1 run --backend cpu --self-check --seconds 0.01 --json - $data/values.litmus
json out '.tests[0] | .verdict == "violation" and (.observed | length == 1)'

sw 77 emit --backend cpu $data/tensor.litmus
has err 'tensor maps, which host threads lack'
sw 77 emit --backend hip $data/copies.litmus
has err 'which HIP lacks'
