# shellcheck shell=bash
# Sourced by each *_test.sh, whose argument is the command under test. Gives $scopewise, a scratch folder
# $work, and assertions that end the test at the first failure.
set -euo pipefail
scopewise=$(realpath "$1")
work=$(mktemp -d)
# A child that is signalled before it has started its command runs this trap too.
trap '[ "$BASHPID" != $$ ] || rm -rf "$work"' EXIT

fail() {
    echo "line ${BASH_LINENO[-2]}: $*" >&2
    tail -n 40 "$work/out" "$work/err" >&2 || true
    exit 1
}

skip() {
    echo "skipped: $*"
    exit 77
}

# sw STATUS ARGUMENT...: run the command, keep its streams in $work/out and $work/err, expect STATUS.
sw() {
    local want=$1 got=0
    shift
    "$scopewise" "$@" >"$work/out" 2>"$work/err" || got=$?
    [ "$got" = "$want" ] || fail "scopewise $* exited $got, not $want"
}

# has FILE TEXT, lacks FILE TEXT: FILE is below $work.
has() { grep -qF -- "$2" "$work/$1" || fail "$1 lacks: $2"; }
lacks() { if grep -qF -- "$2" "$work/$1"; then fail "$1 has: $2"; fi; }

# json FILE FILTER: the jq filter is true of FILE, below $work.
json() { jq -e "$2" "$work/$1" >/dev/null || fail "$1 does not satisfy: $2"; }

# golden FILE EXPECTED: FILE, below $work, equals the file EXPECTED. With SCOPEWISE_UPDATE_GOLDEN set, it replaces it.
golden() {
    [ -z "${SCOPEWISE_UPDATE_GOLDEN:-}" ] || cp "$work/$1" "$2"
    diff -u "$2" "$work/$1" >&2 || fail "$1 differs from $2; if that is meant, set SCOPEWISE_UPDATE_GOLDEN=1"
}

# faulty_cc SCRIPT: from now on, host threads are compiled by "faulty 1.0", which first edits the source with sed.
faulty_cc() {
    echo "$1" >"$work/fault.sed"
    cat >"$work/faulty-cc" <<SCRIPT
#!/bin/sh
[ "\$1" = --version ] && echo 'faulty 1.0' && exit
copy=\$(mktemp -d '$work/faulty.XXXXXX')/edited.c
for word; do
    shift
    case \$word in *.c) sed -f '$work/fault.sed' "\$word" >"\$copy" && word=\$copy ;; esac
    set -- "\$@" "\$word"
done
exec cc "\$@"
SCRIPT
    chmod +x "$work/faulty-cc"
    export SCOPEWISE_CC=$work/faulty-cc SCOPEWISE_CACHE=$work/faulty-cache
    rm -rf "$SCOPEWISE_CACHE"
}
