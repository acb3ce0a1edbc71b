#!/usr/bin/env bash
# What audit does before any real compiler runs. harness/audit/ has the rest.
# shellcheck source=harness/cli/testing.sh
. harness/cli/testing.sh
test=litmus/mp/mp-across-global-gpu-relacq.litmus

refused() {
    sw 2 audit "${@:2}"
    has err "$1"
}
refused 'needs --arch' "$test"
refused 'no rules' --arch gfx803
refused 'no rules' --arch sm_60
refused 'no rules' --arch 'sm_90 -O0'
refused 'not a target of the cuda' --backend cuda --arch gfx942
refused 'no level wgp' --arch gfx942 --level wgp
refused 'no waves of 32' --arch gfx942 --wave 32
refused '32 or 64' --arch gfx1100 --wave 48
refused 'nothing to audit matches' --arch sm_90 --filter nothing
refused '--compiler' --arch gfx942 --compiler "$work/absent" "$test"
refused 'absent.litmus' --arch sm_90 "$work/absent.litmus"

# A compiler that succeeds and writes nothing passes nothing.
for arch in 'gfx1100' 'sm_90 --level ptx'; do
    # shellcheck disable=SC2086 # several arguments
    sw 3 audit --arch $arch --compiler true "$test" --json -
    json out '.schema == 1 and (.checks | length >= 2 and all(.verdict == "unreadable"))'
done
sw 3 audit --arch gfx1100 --compiler true "$test" "$work/absent.litmus" --json -
json out '(.date | test("^20.*Z$")) and (.problems | length == 1 and (tostring | contains("absent.litmus")))'
sw 77 audit --arch gfx942 --compiler true litmus/mp/mp-cluster-global-cluster-relacq.litmus
has out 'which HIP lacks'
sw 77 audit --arch sm_90 --via hip
