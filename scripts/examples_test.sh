#!/usr/bin/env bash
# The manual's examples are real: each line `$ COMMAND` of a console block is run, and must print what follows it.
# A block that follows "Save this as `FILE`:" is saved first. SCOPEWISE_UPDATE_GOLDEN=1 rewrites the output.
# shellcheck source=harness/cli/testing.sh
source harness/cli/testing.sh
PATH=$(dirname "$scopewise"):$PATH

# Copies a page, with the output that its commands give now.
rerun() {
    local line block='' file='' fence='```' save=$'Save this as `([^`]+)`:$'
    while IFS= read -r line; do
        if [[ $line == "$fence"* ]]; then
            if [ -z "$block" ]; then block=$line; else block='' file=''; fi
        elif [ "$block" = "${fence}console" ]; then
            [[ $line == '$ '* ]] || continue
            printf '%s\n' "$line"
            bash -o pipefail -c "${line#'$ '}" 2>&1 </dev/null || echo "(exit status $?)"
            continue
        elif [[ $block && $file ]]; then
            printf '%s\n' "$line" >>"$file"
        elif [[ $line =~ $save ]]; then
            file=${BASH_REMATCH[1]}
        fi
        printf '%s\n' "$line"
    done
}

for page in docs/guide/{tutorial,from-cuda,advice}.md docs/reference/{command-line,glossary,hazards,suites}.md; do
    grep -q '^\$ scopewise ' "$page" || fail "$page has no example"
    folder=$(mktemp -d -p "$work")
    ln -s "$PWD/reports" "$folder"
    cp -r litmus "$folder" # a copy, since one example tries to overwrite a test
    (cd "$folder" && rerun) <"$page" >"$work/page"
    golden page "$page"
done
