#!/usr/bin/env bash
# One planted fault that the core suite has the instruction for, and one that it lacks.
# shellcheck source=harness/cli/testing.sh
source harness/cli/testing.sh
export CUDA_VISIBLE_DEVICES=''
"$scopewise" emit litmus/mp/mp-across-global-gpu-relacq.litmus --ptx >/dev/null 2>&1 || skip 'no NVRTC'
plant() { scripts/plant-faults "$scopewise" "$1" core >"$work/out" 2>"$work/err"; }

plant load-order || { [ $? = 77 ] && skip 'no ptxas'; } || fail 'a dropped acquire was not caught'
has out 'assembles  caught  not run'
has out 'caught 1 of 1'
plant access-order-128 && fail 'a fault that changes no kernel counted as caught'
has out '0  unchanged'
