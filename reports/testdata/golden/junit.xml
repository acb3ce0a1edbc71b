<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="scopewise" tests="8" failures="1" errors="3" skipped="3" time="0.490">
  <testsuite name="NVIDIA H100 80GB HBM3 (cuda, sm_90, driver 580.178.04)" hostname="node1" tests="4" failures="0" errors="1" skipped="2" time="0.245">
    <testcase classname="scopewise.host.device0" name="host-rmw-mapped-add" time="0.081">
      <skipped message="undefined: P0&#39;s `atom.relaxed.sys.add r0, count, 1` is not atomic: the host thread P1 also writes count, which is in mapped memory, and this device has no native host atomics; 239001 of 1662208 instances ended in a state that the model does not allow, such as count=1"></skipped>
    </testcase>
    <testcase classname="scopewise.mp.device0" name="mp-across-global-gpu-fence" time="0.081">
      <error message="error: a &#60;fault&#62; &#38; its | words">PTX mp-across-global-gpu-fence&#10;&#34;Message passing across blocks, in global memory, with acq_rel fences at device scope.&#34;&#10;{ data=0; flag=0; }&#10; P0@cta 0,gpu 0         | P1@cta 1,gpu 0          ;&#10; st.relaxed.gpu data, 1 | ld.relaxed.gpu r0, flag ;&#10; fence.acq_rel.gpu      | fence.acq_rel.gpu       ;&#10; st.relaxed.gpu flag, 1 | ld.relaxed.gpu r1, data ;&#10;exists (P1:r0 == 1 /\ P1:r1 == 0)&#10;</error>
    </testcase>
    <testcase classname="scopewise.mp.device0" name="mp-across-global-gpu-relacq" time="0.083">
      <system-out>held: target in 0 of 976M instances; its control had 843k sightings, confidence over 99.9%</system-out>
    </testcase>
    <testcase classname="scopewise.semaphore.device0" name="semaphore-across-local-gpu-relacq" time="0.000">
      <skipped message="skipped: P0 and P1 have separate copies of sem: it is in local memory, so each thread has its own"></skipped>
    </testcase>
  </testsuite>
  <testsuite name="NVIDIA H100 80GB HBM3 (cuda, sm_90, driver 590.1)" hostname="node2" tests="3" failures="1" errors="1" skipped="1" time="0.245">
    <testcase classname="scopewise.host.device1" name="host-rmw-mapped-add" time="0.081">
      <skipped message="undefined: P0&#39;s `atom.relaxed.sys.add r0, count, 1` is not atomic: the host thread P1 also writes count, which is in mapped memory, and this device has no native host atomics; 239001 of 1662208 instances ended in a state that the model does not allow, such as count=1"></skipped>
    </testcase>
    <testcase classname="scopewise.mp.device1" name="mp-across-global-gpu-fence" time="0.081">
      <error message="error: a &#60;fault&#62; &#38; its | words">PTX mp-across-global-gpu-fence&#10;&#34;Message passing across blocks, in global memory, with acq_rel fences at device scope.&#34;&#10;{ data=0; flag=0; }&#10; P0@cta 0,gpu 0         | P1@cta 1,gpu 0          ;&#10; st.relaxed.gpu data, 1 | ld.relaxed.gpu r0, flag ;&#10; fence.acq_rel.gpu      | fence.acq_rel.gpu       ;&#10; st.relaxed.gpu flag, 1 | ld.relaxed.gpu r1, data ;&#10;exists (P1:r0 == 1 /\ P1:r1 == 0)&#10;</error>
    </testcase>
    <testcase classname="scopewise.mp.device1" name="mp-across-global-gpu-relacq" time="0.083">
      <failure message="violation: forbidden state P1:r0=1 P1:r1=0 in 3 of 976M instances">PTX mp-across-global-gpu-relacq&#10;&#34;Message passing across blocks, in global memory, with release and acquire at device scope.&#34;&#10;{ data=0; flag=0; }&#10; P0@cta 0,gpu 0         | P1@cta 1,gpu 0          ;&#10; st.relaxed.gpu data, 1 | ld.acquire.gpu r0, flag ;&#10; st.release.gpu flag, 1 | ld.relaxed.gpu r1, data ;&#10;exists (P1:r0 == 1 /\ P1:r1 == 0)&#10;</failure>
    </testcase>
  </testsuite>
  <testsuite name="run" tests="1" failures="0" errors="1" skipped="0" time="0.000">
    <testcase classname="scopewise" name="run is complete">
      <error message="the run is incomplete"/>
    </testcase>
  </testsuite>
</testsuites>
