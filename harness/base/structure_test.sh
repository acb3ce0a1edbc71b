#!/usr/bin/env bash
# The shape of the source: a name means one type, and no module needs one that needs it.
# shellcheck source=harness/cli/testing.sh
. harness/cli/testing.sh
mapfile -t sources < <(find harness reports -name '*.[ch]' ! -name '*_test.c' ! -name '*_fuzz.c' ! -name testing.h ! -path '*/testdata/*')

# repeated_types FILE...: a type is defined by a closing brace, or by a typedef of one line that is not a mere promise.
repeated_types() {
    sed -nE '/^typedef struct \w+ \w+;/d; s/^(\} |typedef .*[ *])(\w+);.*/\2/p; s/^struct (\w+) \{.*/\1/p' "$@" | sort | uniq -d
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
