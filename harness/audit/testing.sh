# shellcheck shell=bash
# Sourced by the audit's scripts, in place of cli/testing.sh.
# shellcheck source=harness/cli/testing.sh
. harness/cli/testing.sh

# need_compiler ARCH NAME: skip unless the audit of ARCH has its tools, and its default compiler is NAME.
need_compiler() {
    local status=0
    "$scopewise" audit --arch "$1" --filter 'sw_fence_block()' >"$work/out" 2>"$work/err" || status=$?
    [ "$status" != 77 ] || skip "$(cat "$work/err"); scripts/toolchains installs what the audit needs"
    [ "$status" = 0 ] || fail "the audit of one fence for $1 exited $status"
    grep -qF "compiled by $2" "$work/out" || skip "$2 is not installed; scripts/toolchains installs what the audit needs"
}

need_programs() {
    local program
    for program; do
        command -v "$program" >/dev/null || skip "$program is not installed; see scripts/setup ci"
    done
}

# planted NAME COMPILER SOURCE_EDIT [PTX_EDIT [ASSEMBLY_EDIT]]: make $work/NAME, a compiler with a fault. It applies
# the sed scripts to the source, to the PTX that goes to ptxas, and to the AMD assembly that it writes.
planted() {
    printf '%s\n' "$3" >"$work/$1.source"
    printf '%s\n' "${4:-}" >"$work/$1.ptx"
    printf '%s\n' "${5:-}" >"$work/$1.assembly"
    cat >"$work/$1" <<SCRIPT
#!/usr/bin/env bash
set -e
for file; do
    case \$file in
    *.cu | *.hip) sed -i -E -f "\$0.source" "\$file" ;;
    *.ptx) [ ! -e "\$file" ] || sed -i -E -f "\$0.ptx" "\$file" ;;
    esac
done
$2 "\$@"
for file; do
    if [[ \$file == *.s ]]; then sed -i -E -f "\$0.assembly" "\$file"; fi
done
SCRIPT
    chmod +x "$work/$1"
}

# flagged LEVEL TEXT: the last audit, with --json $work/audit.json, found LEVEL too weak, for a reason that has TEXT.
flagged() {
    json audit.json "any(.checks[]; .level == \"$1\" and .verdict == \"too-weak\" and any(.findings[]; .text | contains(\"$2\")))"
}
