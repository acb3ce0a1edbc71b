#!/usr/bin/env bash
# No output replaces an input, a test or a source file.
# shellcheck source=harness/cli/testing.sh
source harness/cli/testing.sh
mkdir -p "$work/files/tests"
cp litmus/sb/sb-across-global-gpu-relaxed.litmus "$work/files/tests/a.litmus"
cd "$work/files" || exit
quick=(--backend cpu --seconds 0.05)
sw 0 run tests "${quick[@]}" --json old.json
cp old.json new.json
cp tests/a.litmus b.LITMUS
cp tests/a.litmus no-ending
echo 'PTX half-written' >broken.litmus
echo 'int x;' >kernel.cu
echo '# none' >known.txt
ln -s tests/a.litmus to-test.json
ln -s kernel.cu to-source.json
ln -s new.json to-new.json
ln new.json hard.json
mkdir linked mine
ln -s ../tests/a.litmus linked/results.json
cp old.json mine/junit.xml
cp tests/a.litmus mine/test.litmus
state() { find . -printf '%p %i %s %l\n' | sort; }
before=$(state)

while IFS='|' read -r line reason; do
    read -ra words <<<"$line"
    sw 2 "${words[@]}"
    has err "would overwrite this file, which is $reason"
    [ "$(state)" = "$before" ] || fail "$line changed a file"
done <<'ROWS'
check --expect safe --json b.LITMUS tests/a.litmus|a test
check tests --json tests/a.litmus|a test
check tests --json broken.litmus|a test
check tests --json no-ending|a test
check tests --json to-test.json|a test
check tests --json=kernel.cu|a source file
check tests --json to-source.json|a source file
run tests/a.litmus --json tests/../tests/a.litmus|an input
run tests --junit b.LITMUS|a test
run tests --json same --junit ./same|another output
explain tests/a.litmus --dot tests/a.litmus|an input
advise tests/a.litmus --json to-test.json|an input
list --json b.LITMUS|a test
audit --arch sm_90 --json b.LITMUS|a test
bench --json b.LITMUS|a test
cost --json kernel.cu|a source file
devices --json kernel.cu|a source file
devices --ctest-resources b.LITMUS|a test
diff old.json new.json --json new.json|an input
diff old.json new.json --json to-new.json|an input
diff old.json to-new.json --json hard.json|an input
diff old.json new.json --known known.txt --json known.txt|an input
replay old.json sb-across-global-gpu-relaxed --json old.json|an input
merge old.json --json b.LITMUS|a test
run tests --out linked|a test
run tests --out mine --junit mine/results.json|another output
report mine/junit.xml --out mine|an input
replay old.json sb-across-global-gpu-relaxed --seconds 0.01 --out mine|no part of an earlier reproducer
ROWS

# These replace nothing that is lost.
sw 0 merge --retries old.json new.json --json new.json
sw 0 run tests "${quick[@]}" --json old.json --resume
sw 0 run tests "${quick[@]}" --json /dev/null --junit /dev/null
sw 0 run tests "${quick[@]}" --out mine --json mine/results.json --no-plots
sw 0 replay old.json sb-across-global-gpu-relaxed --seconds 0.01 --out twice
sw 0 replay old.json sb-across-global-gpu-relaxed --seconds 0.01 --out twice
sw 2 merge old.json old.json --json new.json
has err 'new.json was not replaced'
sw 0 check tests --json tests/answer.json
json files/tests/answer.json '.date | test("^20.*Z$")'
sw 0 check tests --json old.json
cmp <(jq 'del(.date)' old.json) <(jq 'del(.date)' tests/answer.json) || fail 'an earlier results file was not replaced'
