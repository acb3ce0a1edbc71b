#!/usr/bin/env bash
# --via, and what the hip back end does without a device. The audit's tests compile what is written here.
# shellcheck source=harness/cli/testing.sh
. harness/cli/testing.sh
mp=litmus/mp/mp-across-global

# writes VIA TEST TEXT...: the bodies have each text, and no call of primitives/.
writes() {
    sw 0 emit --bodies --via "$1" "$2"
    for text in "${@:3}"; do has out "$text"; done
    for call in sw_atomic_ sw_fence _semaphore_ sw_mutex_; do
        if grep -v '^#' "$work/out" | grep -qF "$call"; then fail "--via $1 calls $call"; fi
    done
}
writes libcu++ $mp-gpu-relacq.litmus 'cuda::atomic_ref<sw_u32, cuda::thread_scope_device>(*flag_1).load(cuda::memory_order_acquire)'
writes libcu++ $mp-sys-scfence.litmus 'cuda::atomic_thread_fence(cuda::memory_order_seq_cst, cuda::thread_scope_system)'
writes libcu++ litmus/semaphore/semaphore-across-global-cta-relacq.litmus 'cuda::binary_semaphore<cuda::thread_scope_block>' sw_may_go_on
writes hip $mp-gpu-relacq.litmus '__hip_atomic_store(flag_1, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT)'
writes hip $mp-cta-fence.litmus '__builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup")'
writes legacy $mp-gpu-relacq.litmus '__threadfence();' '(sw_i32)*(volatile sw_u32 *)flag_1'
writes legacy litmus/lock/lock-across-global-sys-relacq.litmus atomicCAS_system '__threadfence_system();'
writes legacy litmus/mp/mp-within-global-cta-relacq.litmus '__threadfence_block();' '(sw_i32)*(volatile sw_u32 *)data_0'
writes legacy $mp-cta-relacq.litmus '(sw_i32)*data_0' '*(volatile sw_u32 *)data_0 = 1'

writes ptx $mp-gpu-relacq.litmus '"st.release.gpu.global.b32 [%0], %1;"' '"ld.acquire.gpu.global.b32 %0, [%1];"'
writes ptx litmus/lock/lock-across-global-sys-relacq.litmus atom.acquire.sys.global.cas.b32 sw_may_go_on
writes ptx litmus/protocols/remote-arrive-broken.litmus 'mbarrier.arrive.release.cta.shared::cluster.b64 _, [%0];'
writes ptx litmus/protocols/cluster-arrive-broken.litmus barrier.cluster.arrive.relaxed\;
writes ptx litmus/protocols/barrier-count-fixed.litmus '"bar.sync %0, %1;"'
writes libcu++ litmus/width/width-tear-b128-across-global.litmus 'cuda::atomic_ref<sw_u128, '
writes libcu++ litmus/semaphore/semaphore-within-local-cta-relacq.litmus 'SW_TEST_LOCAL_ATOMICS 1'

lacks_way() {
    sw 77 emit "${@:2}"
    has err "$1"
}
lacks_way 'no cluster scope' --via libcu++ litmus/mp/mp-cluster-global-cluster-relacq.litmus
lacks_way 'local memory' --via legacy litmus/semaphore/semaphore-within-local-cta-relacq.litmus
lacks_way 'local memory' --via ptx litmus/semaphore/semaphore-within-local-cta-relacq.litmus
lacks_way 'no vectors' --via libcu++ litmus/protocols/vector-flag-broken.litmus
lacks_way 'async proxy' --via libcu++ litmus/async/async-mbarrier-wait.litmus
lacks_way '128-bit' --via legacy litmus/width/width-tear-b128-across-global.litmus
lacks_way 'needs the cuda back end' --via libcu++ --backend hip $mp-gpu-relacq.litmus
lacks_way 'needs the hip back end' --via hip --backend cuda $mp-gpu-relacq.litmus
lacks_way 'progress on their own' --backend hip litmus/warp/warp-mp-global-cta-relacq.litmus
lacks_way 'without waiting' --backend hip litmus/barrier/barrier-block-arrive.litmus
sw 2 emit --via opencl $mp-gpu-relacq.litmus

# Two waves that wait for each other get one instance each.
sw 0 emit --bodies --backend hip litmus/lock/lock-across-global-gpu-relacq.litmus
has out 'SW_TEST_LANES 1'
sw 0 emit --bodies --backend hip litmus/semaphore/semaphore-across-global-gpu-relacq.litmus
has out 'SW_TEST_LANES 0'

for row in libcu++:cxx hip:cxx legacy:ptx; do
    sw 77 run --backend cpu --via "${row%:*}" $mp-gpu-relacq.litmus --json -
    json out ".run.via == \"${row%:*}\" and (.tests[0] | .model == \"${row#*:}\" and .verdict == \"skipped\")"
done

if [ ! -e /dev/kfd ] && [ ! -e /dev/nvidiactl ]; then
    sw 77 run --backend hip $mp-gpu-relacq.litmus --json "$work/results.json"
    grep -qE "HIP" "$work/err" || fail 'the skip gives no cause'
    sw 3 run --backend hip --require-gpu $mp-gpu-relacq.litmus --json "$work/results.json"
fi
