#!/usr/bin/env bash
# shellcheck source=harness/cli/testing.sh
source "$(dirname "$0")/testing.sh"
cd "$work"

sw 0 cost --backend cpu --out "a folder"
json "a folder/cost.json" '.schema == 1 and .devices[0].backend == "cpu" and (.costs | all(.ns >= 0 and .busy_ns == null))'
json "a folder/cost.json" '[.costs[] | select(.operation == "load") | .order] == ["relaxed", "acquire", "seq_cst"]'
json "a folder/cost.json" '.costs | any(.operation == "mutex" and .order == null and .ns > 0)'
has out "ticket_lock"
if command -v gnuplot >/dev/null; then has "a folder/cost.svg" "compare_exchange"; fi

sw 0 cost --backend cpu --filter '*semaphore' --json -
json out '[.costs[].operation] == ["binary_semaphore", "semaphore"]'
[ ! -e scopewise-results ] || fail "--json - made a folder"

# With no GPU to be seen, only auto falls back, and says so.
export CUDA_VISIBLE_DEVICES="" HIP_VISIBLE_DEVICES=-1
sw 0 cost --filter latch --json -
has err "measuring the host processor"
sw 77 cost --backend cuda
sw 3 cost --require-gpu
sw 3 cost --backend cpu --require-gpu
sw 2 cost --backend cpu --filter nothing
has err "matches 'nothing'"
sw 2 cost extra
