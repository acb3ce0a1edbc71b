#!/usr/bin/env bash
# Two slices of one card are two devices, or a merge would take their results for one's.
# shellcheck source=harness/toolchain/testing.sh
. harness/toolchain/testing.sh

sw 0 devices --json -
json out '[.devices[] | select(.backend == "cuda") | .uuid] ==
    ["GPU-11111111-1111-1111-1111-111111111111", "GPU-22222222-2222-2222-2222-222222222222"]'
