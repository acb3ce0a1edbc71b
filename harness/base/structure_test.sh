#!/usr/bin/env bash
# The shape of the source: a name means one type, and no module needs one that needs it.
# shellcheck source=harness/cli/testing.sh
. harness/cli/testing.sh
mapfile -t sources < <(find harness reports -name '*.[ch]' ! -name '*_test.c' ! -name '*_fuzz.c' ! -name testing.h ! -path '*/testdata/*')

# repeated_types FILE...: the types that two of the files define. A forward declaration defines nothing.
repeated_types() {
    local file
    for file; do
        sed -nE '/^typedef struct \w+ \w+;/d; /^typedef .*\{$/,/^\}/ s/^\} (\w+);.*/\1/p
            s/^typedef .*[ *](\w+);.*/\1/p; s/^struct (\w+) \{.*/\1/p' "$file" | sort -u
    done | sort | uniq -d
}

# modules_in_order FILE...: fails, and names the modules, if their includes have a cycle.
modules_in_order() {
    grep -HoE '^#include "[a-z_]+/' "$@" | sed -E 's|^(.*/)?harness/||; s|/.*"| |; s|/$||' | sort -u | tsort >/dev/null
}

repeated_types "${sources[@]}" >"$work/out"
[ ! -s "$work/out" ] || fail 'these types are defined twice'
modules_in_order "${sources[@]}" || fail 'these modules include one another'

mkdir -p "$work"/harness/{a,b}
printf '#include "b/b.h"\ntypedef struct {\n} sw_twice;\n' >"$work/harness/a/a.h"
printf '#include "a/a.h"\ntypedef int sw_twice;\n' >"$work/harness/b/b.h"
[ "$(repeated_types "$work"/harness/*/*.h)" = sw_twice ] || fail 'a planted repeat was missed'
if modules_in_order "$work"/harness/*/*.h 2>/dev/null; then fail 'a planted cycle was missed'; fi
