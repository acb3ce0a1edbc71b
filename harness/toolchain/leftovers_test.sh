#!/usr/bin/env bash
# What compiling leaves on the disk: temporary folders, and the kernel cache.
# shellcheck source=harness/cli/testing.sh
. harness/cli/testing.sh
export SCOPEWISE_CACHE=$work/cache
run=(run --backend cpu --seconds 0.01 --json "$work/results.json")
mp=litmus/mp/mp-across-global-gpu-relaxed.litmus
sb=litmus/sb/sb-across-global-gpu-relaxed.litmus

eventually() {
    for _ in {1..300}; do
        if "$@"; then return; fi
        sleep 0.1
    done
    fail "never true: $*"
}
is_empty() { [ -z "$(ls -A "$1")" ]; }
entries() { find "$work/cache/kernels" -regex '.*/[0-9a-f]*' -printf '%f\n' | sort; }

# A compiler that makes a temporary file of its own, and lasts as long as whatever started it.
cat >"$work/slow-cc" <<SCRIPT
#!/bin/sh
[ "\$1" != --version ] || exec echo slow
mktemp >"$work/started"
while kill -0 \$PPID 2>/dev/null; do sleep 0.1; done
SCRIPT
chmod +x "$work/slow-cc"
mkdir "$work/tmp"
for whom in '' -; do # the command alone, and its whole process group
    rm -f "$work/started"
    TMPDIR=$work/tmp SCOPEWISE_CC=$work/slow-cc setsid "$scopewise" "${run[@]}" "$mp" >"$work/out" 2>"$work/err" &
    eventually test -s "$work/started"
    kill -KILL -- "$whom$!"
    wait $! 2>/dev/null || true
    eventually is_empty "$work/tmp"
done
TMPDIR=$work/tmp sw 0 "${run[@]}" "$mp"
is_empty "$work/tmp" || fail 'a run that ended left a folder'

# Two kernels fit, of three: the one that was used longest ago goes. So does a write that was cut short long ago.
first=$(entries)
sw 0 "${run[@]}" "$sb"
second=$(entries | grep -vx "$first")
touch -d '3 days ago' "$work/cache/kernels/"{"$first","$first.1-1.tmp",notes}
touch -d '2 days ago' "$work/cache/kernels/$second"
touch "$work/cache/kernels/$first.2-2.tmp"
sw 0 "${run[@]}" "$mp"
SCOPEWISE_CACHE_MB=$(stat -c %s "$work/cache/kernels/$first" | awk '{ print 2.9 * $1 / 1e6 }') \
    sw 0 "${run[@]}" litmus/mp/mp-across-global-sys-relaxed.litmus
ls "$work/cache/kernels" >"$work/kept"
[ "$(entries | wc -l)" = 2 ] || fail "the cache holds $(entries)"
entries | grep -qx "$first" || fail 'a kernel that was just used is gone'
lacks kept "$second"
lacks kept 1-1.tmp
has kept 2-2.tmp
has kept notes

# The same cc on another kind of processor, as `uname -m` tells it.
if [ "$(setarch linux32 uname -m 2>/dev/null || uname -m)" = "$(uname -m)" ]; then skip 'setarch has no effect here'; fi
before=$(entries)
setarch linux32 "$scopewise" "${run[@]}" "$mp" >"$work/out" 2>"$work/err"
[ "$(entries)" != "$before" ] || fail 'host code of another architecture was taken from the cache'
