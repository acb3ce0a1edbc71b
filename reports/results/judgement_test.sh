#!/usr/bin/env bash
# What fails a command fails its results too, in merge, diff, the page and JUnit.
sb=$PWD/litmus/sb/sb-across-global-gpu-relaxed.litmus
safe=$PWD/litmus/sb/sb-across-global-gpu-scfence.litmus
# shellcheck source=reports/testing.sh
. reports/testing.sh
export CUDA_VISIBLE_DEVICES='' HIP_VISIBLE_DEVICES=''
quick=(--backend cpu --seconds 0.05 --json r.json --junit r.xml)

# red FILE TEXT: the JUnit file fails, and says why.
red() {
    grep -qE '<testsuites .*(failures|errors)="[1-9]' "$1" || fail "$1 is green"
    has "$1" "$2"
}
# reported FILE TEXT: report keeps its own exit status, and each of its files has the judgement.
reported() {
    sw 0 report "$1" --out report --no-plots
    grep -qE '<h1>(FAILED|INCOMPLETE)' report/index.html || fail 'the page is clean'
    has report/index.html "$2"
    has report/report.md "$2"
    red report/junit.xml "$2"
}

sw 0 run "$sb" "${quick[@]}"
json r.json '.complete and (.date | fromdate | . - now | fabs) < 600'
has r.xml "timestamp=\"$(jq -r '.date | rtrimstr("Z")' r.json)\""
has r.xml 'failures="0" errors="0"'
cp r.json good.json
cp r.xml good.xml

echo 'PTX bad' >$'bad\xff.litmus'
sw 2 run bad*.litmus "$sb" "${quick[@]}"
json r.json '.complete == false and (.problems[0] | .kind == "bad-input" and (.name | startswith("bad")) and (.message | startswith("line ")))'
red r.xml .litmus
sw 2 merge r.json --json merged.json
reported merged.json .litmus
sw 3 diff good.json merged.json
sw 2 check bad*.litmus "$sb" --json check.json
reported check.json .litmus
sw 2 check bad*.litmus --json check.json
json check.json '.tests == [] and .complete == false'

sw 1 run "$sb" "$safe" "${quick[@]}" --expect safe
json r.json '.complete and .expect == "safe" and [.problems[].name] == ["sb-across-global-gpu-relaxed"]'
red r.xml 'the model allows the target'
sw 1 merge r.json --json merged.json
reported merged.json 'not shown to be safe'
sw 1 diff good.json r.json
sw 1 check "$sb" --expect safe --json check.json
reported check.json 'not shown to be safe'

sw 3 run "$sb" "${quick[@]}" --min-held 1
red r.xml '0 held, fewer than 1'
sw 3 merge r.json --json merged.json
reported merged.json '0 held, fewer than 1'

# A run that fails before it begins replaces the last run's passing files, unless it was to resume them.
while read -r status arguments; do
    cp good.json r.json && cp good.xml r.xml
    # shellcheck disable=SC2086
    sw "$status" run $arguments --json r.json --junit r.xml
    json r.json '.complete == false and .tests == []'
    red r.xml '<error'
    sw 3 diff good.json r.json
done <<END
3 --require-gpu
77 --backend cuda
2 --filter nothing
2 absent.litmus
2 --seconds 0
END
cp good.json r.json && cp good.xml r.xml
sw 3 run "$sb" --require-gpu --resume --json r.json --junit r.xml
cmp good.json r.json || fail 'a file that was to be resumed is lost'
red r.xml require-gpu
sw 2 replay good.json nobody --json r.json
json r.json '.complete == false'
sw 0 diff good.json good.json --json diff.json
sw 2 diff good.json absent.json --json diff.json
json diff.json .regression

# A shard whose node had no GPU fills no gap, and its retry makes it good.
for i in 0 1; do vary "s$i" "shard($i; 2)"; done
vary none '.devices = [] | .tests = [] | .complete = false | .finished = true | .problems = [{kind: "unavailable", message: "no GPU"}]' s1
sw 2 merge s0.json none.json --json merged.json
sw 3 merge s0.json none.json s1.json --json merged.json
sw 0 merge s0.json none.json s1.json --json merged.json --retries

vary half '.tests |= .[:54]'
reported half.json lack
sw 3 diff half.json base.json
sw 0 report s1.json --out report --no-plots
has report/junit.xml 'failures="0" errors="0"'
vary skipped '.tests[].verdict = "skipped"'
sw 0 report skipped.json --out report --no-plots
red report/junit.xml 'nothing ran'

# The flag of an observed state is not trusted, but the order of its keys is free.
vary hidden 'edit(held; .observed += [{state: {"P1:r0": 1, "P1:r1": 0}, count: 3, allowed: true, target: false}])'
sw 1 merge hidden.json --json merged.json
vary turned '.tests[].observed[].state |= (to_entries | reverse | from_entries)'
sw 0 merge turned.json --json merged.json

vary noted 'edit(held; .hazards = [{kind: "vacuous", lines: [4, 7], message: "dta is never written"}]
    | .assumptions = [{kind: "size", lines: [5], message: "the copy has 16 bytes"}])'
sw 0 report noted.json --out report --no-plots
for file in report.md junit.xml; do
    has "report/$file" 'hazard (vacuous, lines 4, 7): dta is never written'
    has "report/$file" 'assumption (size, line 5): the copy has 16 bytes'
done
sw 0 merge noted.json --json merged.json
has out '1 of these has a hazard'
vary gated '.expect = "safe"' noted
sw 1 merge gated.json --json merged.json
reported gated.json 'dta is never written'

# No noncharacter or control character reaches a page or picture.
odd=$'\xef\xbf\xbf|\xef\xbf\xbe|\xef\xb7\x90|\xf0\x9f\xbf\xbf|\xf4\x8f\xbf\xbe|\xc2\x9b|\xe2\x80\xae'
vary odd ".tests |= .[:1] | (.tests[0] | .name, .family, .source) += \"$odd\""
sw 0 report odd.json --out odd
sed $'1s/$/\xef\xbf\xbf\xef\xbf\xbe/' "$sb" >odd.litmus
sw 0 explain odd.litmus --dot odd/graph.dot
if LC_ALL=C grep -rlE "$odd" --exclude='*.png' odd; then fail 'these files hold a noncharacter'; fi
