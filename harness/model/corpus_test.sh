#!/usr/bin/env bash
# Every verdict of the third-party corpora, under ptx.
# shellcheck source=harness/cli/testing.sh
source harness/cli/testing.sh

# corpus FOLDER: each row of its expected.csv names a file or a test, then gives holds, and perhaps terminates.
corpus() {
    local folder=$SCOPEWISE_SHARED/$1 files
    [ -f "$folder/expected.csv" ] || skip "$folder is absent"
    mapfile -t files < <(tail -n +2 "$folder/expected.csv" | cut -d, -f1 | sed -E '/\.litmus$/! s|.*|tests/&.litmus|')
    sw 0 check "${files[@]/#/$folder/}" --json -
    jq -r --rawfile csv "$folder/expected.csv" '
        ($csv | split("\n") | map(select(. != "") | split(","))) as [$head] | .tests as $tests
        | ($csv | split("\n") | map(select(. != "") | split(","))[1:]) as $rows
        | if ($rows | length) != ($tests | length) then "the counts of rows and tests differ" else
            range($rows | length) as $i | ("holds", "terminates") as $field | ($head | index($field)) as $column
            | select($column and $rows[$i][$column] != "")
            | select($tests[$i][$field] != ($rows[$i][$column] == "1") or $tests[$i].incomplete)
            | "\($rows[$i][0]): \($field) is \($tests[$i][$field])" end' "$work/out" >"$work/err"
    : >"$work/out"
    [ ! -s "$work/err" ] || fail "$1 has wrong answers"
    echo "$1: ${#files[@]} tests agree"
}

corpus field
corpus hopper
corpus dartagnan
