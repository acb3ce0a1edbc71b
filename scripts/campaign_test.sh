#!/usr/bin/env bash
# Real runs on the cpu, through everything that reads their results.
# shellcheck source=harness/cli/testing.sh
. harness/cli/testing.sh
root=$PWD
cd "$work" || exit
export SCOPEWISE=$scopewise
short=(--backend cpu --filter 'sb-across-global-gpu-*' --seconds 0.3)

sw 0 run "${short[@]}" --seed 1 --json whole.json --junit junit.xml --no-plots
has junit.xml '<testcase classname="scopewise.sb" name="sb-across-global-gpu-relaxed"'
for shard in 0 1; do JOB_COMPLETION_INDEX=$shard "$root/scripts/cluster/job" shard 2 shards "${short[@]}" --seed 2 >out 2>err; done
sw 2 merge shards/shard-0-*.json --json merged.json
has err 'missing shard 1/2'
"$root/scripts/cluster/job" merge 2 shards >out 2>err
same='[.run.suite, .complete, (.tests[] | [.index, .name, .hash, .allowed, .device])]'
[ "$(jq -c "$same" shards/results.json)" = "$(jq -c "$same" whole.json)" ] || fail 'two shards differ from one run'
has shards/index.html sb-across-global-gpu-relaxed
sw 0 diff whole.json shards/results.json
has out 'No regression'

name="../x\"'\`touch\${IFS}pwned\`\$(touch\${IFS}pwned)*/<script>"
sed "1s|.*|PTX $name|; 2s|.*|\"'\`touch pwned\` \$(touch pwned) ../ */ <script>\"|" \
    "$root/litmus/sb/sb-across-global-gpu-relaxed.litmus" >hostile.litmus
sw 0 run hostile.litmus --backend cpu --seconds 0.1 --out a/b
[ "$(jq -r '.tests[0].name' a/b/results.json)" = "$name" ] || fail 'the name was changed'
[ "$(find . -name pwned)" = '' ] || fail 'a name was run as a command'
if command -v gnuplot >/dev/null; then grep -qF '*/&lt;script>' a/b/plots/*.svg || fail 'the name is not in its plot'; fi

bash "$root/scripts/kill-test" "$scopewise" 3
