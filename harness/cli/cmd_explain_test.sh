#!/usr/bin/env bash
# shellcheck source=harness/cli/testing.sh
source harness/cli/testing.sh

# says TEST TEXT...: the explanation of a file, or of a test in litmus/, has each text.
says() {
    if [ -f "$1" ]; then sw 0 explain "$1"; else sw 0 explain litmus --filter "$1"; fi
    for text in "${@:2}"; do has out "$text"; done
}

says semaphore-global-block-across "P1's acquire has block scope, and P0 is in another block" 'Witness execution'
says signal-host-broken "P0's fence has device scope, and P1 is on the host"
lacks out "P1's acquire"
says last-block-broken "P1's atomic on done does not acquire (it is relaxed)"
lacks out "Missing link: P0"
says sb-across-global-gpu-relacq 'P0 has no fence.sc between its store of x and its load of y'
says sb-across-global-cta-scfence "P0's sc fence has block scope, and P1 is in another block"
says leader-publishes-broken 'it takes a barrier'
says async-store-after-write-nofence 'lacks a fence.proxy.async'
says look-back-scan-fixed 'by the Causality axiom (PTX ISA 8.10.6)' 'synchronizes with' 'where the cycle began'
says sb-across-global-gpu-scfence 'comes in Fence-SC order before'
says barrier-reset-broken 'P1 waits for ever at' 'arrived stays 0'
says semaphore-local-system 'P0 and P1 have separate copies of sem' 'No order or scope will help' 'never terminates'
sw 0 explain litmus/field/rmw-order-fixed.litmus --model cxx
has out 'by the Read coherence axiom (C++20 [intro.races])'
has out 'The behaviour is undefined'

cat >"$work/air.litmus" <<'END'
PTX "]; x -> y [label="\N &amp; <b> \
{ x=0; y=0; }
 P0@cta 0,gpu 0       | P1@cta 1,gpu 0       ;
 ld.relaxed.gpu r0, x | ld.relaxed.gpu r0, y ;
 st.relaxed.gpu y, r0 | st.relaxed.gpu x, r0 ;
exists (P0:r0 == 42)
END
says "$work/air.litmus" 'No Thin Air axiom (PTX ISA 8.10.4)' 'reads 42 from P1' 'decides the value'

cat >"$work/corr.litmus" <<'END'
PTX corr
{ x=0; }
 P0@cta 0,gpu 0      | P1@cta 1,gpu 0       ;
 st.relaxed.gpu x, 1 | ld.relaxed.gpu r0, x ;
                     | ld.relaxed.gpu r1, x ;
exists (P1:r0 == 1 /\ P1:r1 == 0)
END
says "$work/corr.litmus" 'Sequential Consistency Per Location axiom (PTX ISA 8.10.5)'

cat >"$work/crossed.litmus" <<'END'
PTX crossed
{ x=0; }
 P0@cta 0,gpu 0 | P1@cta 0,gpu 0 ;
 bar.cta.sync 0 | bar.cta.sync 1 ;
 bar.cta.sync 1 | bar.cta.sync 0 ;
exists (x == 0)
END
says "$work/crossed.litmus" 'for P1, which does not arrive' 'for P0, which does not arrive'

says bulk-publish-broken 'has read its source, and not until it has written: drop .read'
says cluster-arrive-broken "\`barrier.cluster.arrive.relaxed\` releases nothing"
says cluster-exit-broken 'put a cluster barrier between the last use' 'P1: exit  <- hazard'
says cp-async-wait-broken 'the count must be at most 1'
says mbarrier-phase-broken 'succeeds at once on a new mbarrier' 'ends the phase, and leaves full at (parity 1'
says nc-load-broken 'drop .nc'
lacks out 'fence.proxy'
says plain-spin-broken 'To remove the race hazard, make both accesses relaxed'
says tile-refill-broken 'a signal or barrier must follow the access' 'writes {2, 2} at tile+8'
says vector-flag-broken 'one access for each element, in no order'
says warp-mask-broken 'have different masks'
says copy-back-broken "the host does not wait for P1's \`memcpy result, data, s0\`"
says dependent-launch-broken 'no griddepcontrol.wait comes before'
says event-broken 's1 does not wait for the event e'
says event-fixed 'P2: event.wait e, s1' 'in the order of streams and events'
says stream-value-broken "\`stream.write flag, 1, s0\` comes before P2's \`launch a, s0\` in their stream"

sw 2 explain
sw 2 explain "$work/absent.litmus"
sw 2 explain litmus/field --dot -
sw 77 explain litmus/async/async-mbarrier-wait.litmus --model cxx

# The graph is alone on standard output, and a test's name stays text in it.
sw 0 explain "$work/air.litmus" --dot "$work/air.dot"
has out 'No Thin Air'
sw 0 explain "$work/air.litmus" --dot -
cmp "$work/out" "$work/air.dot" || fail 'the two graphs differ'
command -v dot >/dev/null || skip 'Graphviz is absent, so no graph was rendered'
dot -Tsvg "$work/air.dot" >"$work/air.svg"
has air.svg '&quot;]; x &#45;&gt; y [label=&quot;\N &amp;amp; &lt;b&gt; '
[ "$(grep -c 'class="node"' "$work/air.svg")" = 4 ] || fail 'the graph does not have one node an event'
sw 0 explain litmus/protocols/cluster-exit-broken.litmus --dot -
has out 'exit\lHAZARD'
sw 0 explain litmus/driver/event-broken.litmus --dot -
has out 'block 1, grid b'
[ "$(grep -c 'API order' "$work/out")" = 3 ] || fail 'the graph does not have just the direct edges of the driver'
for file in litmus/{field,protocols,driver}/*.litmus "$work/crossed.litmus"; do
    sw 0 explain "$file" --dot -
    cat "$work/out"
done | dot -Tplain >"$work/plain" 2>"$work/warnings"
[ ! -s "$work/warnings" ] || fail "dot complained: $(cat "$work/warnings")"
