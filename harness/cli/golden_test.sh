#!/usr/bin/env bash
# What check, explain, advise and emit print for tests that have every instruction between them.
# shellcheck source=harness/cli/testing.sh
source harness/cli/testing.sh

folder=harness/cli/testdata/golden
tests=("$folder"/*.litmus harness/codegen/testdata/{arithmetic,arrive}.litmus
    litmus/async/async-{group-result-waitread,group-reuse-nowait,mbarrier-wait,store-after-write-nofence}.litmus
    litmus/barrier/barrier-cluster-shared.litmus litmus/warp/warp-exchange-shared-{,no}barrier.litmus
    litmus/field/{barrier-reset,last-block,relaxed-lock,signal-host}-broken.litmus
    litmus/host/host-semaphore-tohost-managed-sys-relacq.litmus litmus/lock/lock-across-shared-sys-relacq.litmus
    litmus/width/width-tear-b128-across-global.litmus)

# show ARGUMENT...: the command with its last argument shortened, both streams, and the exit status.
show() {
    local status=0
    echo "\$ scopewise ${*:1:$#-1} $(basename "${*: -1}")"
    "$scopewise" "$@" 2>&1 | sed -E 's|^[a-z/]*/([^/]*\.litmus:)|\1|; s|^#include "[a-z]*/kernel/|#include "kernel/|' ||
        status=$?
    echo "exit $status"
}

for test in "${tests[@]}"; do
    for model in ptx cxx; do
        show check --model $model "$test" >>"$work/check.txt"
        show explain --model $model "$test" >>"$work/explain.txt"
    done
    "$scopewise" check --json - "$test" 2>/dev/null | jq -c '.tests[]' >>"$work/check.txt"
    show advise --seconds 600 --limit 1 "$test" >>"$work/advise.txt"
    "$scopewise" advise --seconds 600 --limit 1 --json - "$test" 2>/dev/null |
        jq -r '.. | .hip? // empty' >>"$work/advise.txt"
    for flag in --backend={cuda,hip,cpu} --via={libcu++,hip,legacy}; do
        show emit --bodies "$flag" "$test" >>"$work/emit.txt"
    done
done
for command in check explain advise emit; do golden "$command.txt" "$folder/$command.txt"; done
