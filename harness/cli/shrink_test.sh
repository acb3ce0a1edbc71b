#!/usr/bin/env bash
# shrink on the cpu back end, with a planted fault, and with no fault but the model's.
# shellcheck source=harness/cli/testing.sh
source harness/cli/testing.sh
cd "$work"
cat >big.litmus <<'TEST'
PTX big `name` */
{ data=0; other=0; spare=5; }
 P0@cta 0,gpu 0          | P1@cta 1,gpu 0           | P2@cta 2,gpu 0                  ;
 st.relaxed.gpu other, 1 | ld.relaxed.gpu r0, other | atom.add.relaxed.gpu r0, data, 3 ;
                         |                          | fence.acq_rel.gpu               ;
                         |                          | ld.relaxed.gpu r1, spare        ;
locations [data]
filter (P2:r1 == 5)
exists (P1:r0 == 2)
TEST
# shellcheck disable=SC2016
name='big `name` */'

# This compiler adds one too many.
faulty_cc '/^[^#]*sw_atomic_add[_u0-9]*(data_[0-9], 3,/s/, 3,/, 4,/'
sw 1 run big.litmus --backend cpu --seconds 0.05 --json r.json
sw 0 shrink r.json "$name" --seconds 0.02 --out 'for vendor'
has out 'At fault: undetermined. It is the compiler or the hardware'
[ "$(tail -n +2 'for vendor/test.litmus' | tr -s ' ' | tr -d '\n')" = \
    '{ data=0; } P0@cta 0,gpu 0 ; atom.relaxed.cta.add r0, data, 3 ;exists (data == 4)' ] || fail "not the smallest: $(cat 'for vendor/test.litmus')"
has 'for vendor/report.md' 'the forbidden state showed in 8192 of 8192 instances'
json 'for vendor/facts.json' '.at_fault == "undetermined" and .shrunk.test.verdict == "violation"'
[ "$(wc -l <'for vendor/repro.c')" -lt 150 ] || fail 'the reproducer is long'
[ ! -e 'for vendor/engine' ] || fail 'the short reproducer was enough'

# With a sound compiler nothing shows: not in the reproducer, and not in shrink, which says so.
unset SCOPEWISE_CC
sh 'for vendor/build.sh'
'for vendor/repro' 0 >out || fail 'the reproducer blames a sound compiler'
has out 'showed in 0 of'
sw 3 shrink r.json "$name" --seconds 0.005 --out 'for vendor'
has err 'did not show again'
has 'for vendor/test.litmus' 'P2@cta 2'

sw 2 shrink r.json nobody
sw 0 run big.litmus --backend cpu --seconds 0.01 --json sound.json
sw 2 shrink sound.json "$name"
has err 'only a violation'
mkdir mine && echo mine >mine/build.sh
sw 2 shrink r.json "$name" --out mine
has mine/build.sh mine
jq '(.tests[].observed[].state[]) = "x"' r.json >damaged.json
sw 2 shrink damaged.json "$name" --out unused

[ "$(nproc)" -ge 2 ] || exit 0
sw 1 run --backend cpu --model sc --filter sb-across-global-gpu-relaxed --seconds 2 --json r.json
"$scopewise" shrink r.json sb-across-global-gpu-relaxed --seconds 0.1 --out sb >out 2>err || [ $? = 3 ] # on a busy machine
has out 'At fault: model.'
