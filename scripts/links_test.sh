#!/usr/bin/env bash
# Every relative link and anchor of the manual exists, and so does every file that a page or a comment cites.
# shellcheck source=harness/cli/testing.sh
source harness/cli/testing.sh

prose() { awk '/^ *```/ { code = !code } !code' "$1"; }

# As GitHub makes them from the headings.
anchors() { prose "$1" | sed -n 's/^#\+ //p' | sed 's/[^[:alnum:] _-]//g; s/ /-/g; s/.*/\L&/'; }

broken_links() {
    local page link file
    for page; do
        while read -r link; do
            file=$(dirname "$page")/${link%%#*}
            [[ $link != '#'* ]] || file=$page
            if [ ! -e "$file" ] || { [[ $link == *'#'* ]] && ! grep -qxF -- "${link#*#}" < <(anchors "$file"); }; then
                echo "$page: $link"
            fi
        done < <(prose "$page" | grep -oP '\]\(\K(?![a-z]+:)[^) ]+(?=\))')
    done
}

# A path is cited from the root, from the file's own folder, or from a folder of harness/ or reports/ as in an
# #include. One with a capital letter or a wildcard stands for many.
broken_citations() {
    local folders file path
    folders=$(find harness reports -mindepth 1 -maxdepth 1 -type d -printf '%f|')
    grep -IHoP "(?<![\w/.<\$-])((docs|harness|reports|primitives|scripts)/[a-z0-9_./-]*[a-z0-9/]|(${folders%|})/[a-z0-9_/]+\.(c|h|def|sh|md))(?![\w/*{\$-]|\.[\w[*{])" "$@" |
        sort -u | while IFS=: read -r file path; do
        [ -e "$path" ] || [ -e "harness/$path" ] || [ -e "reports/$path" ] || [ -e "$(dirname "$file")/$path" ] ||
            echo "$file: $path"
    done
}

# The checks can fail.
printf '%s\n' '# One, *two*' '[a](#one-two) [b](#three) [c](gone.md) [d](page.md#one-two)' \
    'See docs'/gone.md, base/diag.h, 'base'/gone.h and scripts/run. >"$work/page.md"
{ broken_links "$work/page.md" && broken_citations "$work/page.md"; } | sed 's/.*: //' | xargs >"$work/found"
has found '#three gone.md base'/'gone.h docs'/gone.md
[ "$(wc -w <"$work/found")" = 4 ] || fail "too much was found: $(cat "$work/found")"

mapfile -t pages < <(find README.md docs -name '*.md')
mapfile -t sources < <(find .ci harness litmus primitives reports scripts -type f -not -path '*/testdata/*' \
    -not -path 'reports/reference/*')
{ broken_links "${pages[@]}" && broken_citations "${pages[@]}" "${sources[@]}"; } >"$work/out"
[ ! -s "$work/out" ] || fail 'these do not exist:'

for page in "${pages[@]:1}"; do
    grep -qE "[(/]$(basename "$page")[)#]" "${pages[@]}" || fail "no page links to $page"
done
