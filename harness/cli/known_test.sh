#!/usr/bin/env bash
# run --known. The violation is real: the compiler below stores 42 in data.
# shellcheck source=harness/cli/testing.sh
source harness/cli/testing.sh
printf 'PTX one-store\n{data=0;}\nP0@cta 0,gpu 0;\nst.relaxed.gpu data, 1;\nexists (data == 0)\n' >"$work/t.litmus"
faulty_cc 's/\(sw_atomic_store_u32(data_[0-9]\), 1,/\1, 42,/'
cd "$work"
run() { sw "$1" run t.litmus --backend cpu --seconds 0.05 --json r.json --junit j.xml "${@:2}"; }

run 1
echo 'violation one-* compiler=other*,faulty?1.* stores go wrong' >known
run 0 --known known
has out 'KNOWN VIOLATION  one-store'
has out 'known: stores go wrong'
json r.json '.tests != [] and all(.tests[]; .verdict == "violation" and .known == "stores go wrong")'
has j.xml 'failures="0"'
sw 0 merge r.json --json merged.json
run 1 --resume
json r.json 'all(.tests[]; .known == null)'
run 0 --resume --known known

for other in 'violation one-* compiler=faulty?2.* why' 'violation sb-* why' 'error one-* why' \
    'violation * device=H100 why' 'violation * shape=none why'; do
    echo "$other" >known
    run 1 --known known
done
printf '\nviolation one-*\n' >known
run 2 --known known
has err 'known:2'
run 2 --known absent
