#!/usr/bin/env bash
# Uses the packages, and a git URL, as a new user would: from other folders, with no path into the source tree.
# shellcheck source=harness/cli/testing.sh
. harness/cli/testing.sh
for tool in git dpkg-deb dpkg-shlibdeps file pkg-config groff; do command -v $tool >/dev/null || skip "no $tool"; done
source=$PWD
build=$(dirname "$scopewise")
unset SCOPEWISE_REQUIRE_GPU
export CUDA_VISIBLE_DEVICES='' HIP_VISIBLE_DEVICES=-1
cd "$work" || exit

quietly() { "$@" >out 2>err || fail "failed: $*"; }
fails() { if "$@" >out 2>err; then fail "succeeded: $*"; fi; }

quietly cpack --config "$build/CPackConfig.cmake" -B packages
quietly dpkg-deb --field packages/*.deb Depends
has out libjansson4
dpkg-deb --extract packages/*.deb deb
mkdir 'un packed' && tar -xzf packages/*.tar.gz -C 'un packed' --strip-components=1
quietly diff -r deb/usr 'un packed'
fails grep -rIlF "$source" deb
prefix="$work/un packed"
scopewise=$prefix/bin/scopewise

sw 0 run --backend cpu --filter 'sb-across-global-gpu-*' --seconds 0.2
json scopewise-results/results.json '.complete and (.tests | length) > 1'

# The man page has every option of every command.
groff -man -ww -Tascii -P-cbou -rLL=500n "$prefix/share/man/man1/scopewise.1" >manual 2>err
[ ! -s err ] || fail 'groff warns about the man page'
for command in $("$scopewise" --help | sed -n 's/^  \([a-z]*\) .*/\1/p'); do
    sed -n "/^   scopewise $command /,/^   scopewise /p" manual >section
    for option in $("$scopewise" "$command" --help | sed -n '/--help/d; s/^  \(--[a-z-]*\).*/\1/p'); do has section "$option"; done
    has manual "scopewise $command"
done

# The CTest folder, where it lies and as a copy.
quietly ctest --test-dir "$prefix/share/scopewise/ctest" -j 2
has out 'gpu.semaphore (Skipped)'
grep -q 'cpu.smoke.*Passed' out || fail 'the cpu test did not run'
cp -r "$prefix/share/scopewise/ctest" copy
PATH=$prefix/bin:$PATH SCOPEWISE_REQUIRE_GPU=1 fails ctest --test-dir copy -R gpu.mp
has out 'gpu.mp (Failed)'

# A stand-in for the command on a machine with two GPUs, which fails if a GPU is used twice at once.
cp -r "$prefix" mock
cat >mock/bin/scopewise <<'MOCK'
#!/usr/bin/env bash
set -eu
if [ "$1" = devices ]; then
    echo '{"version": {"major": 1, "minor": 0}, "local": [{"gpus": [{"id": "0"}, {"id": "1"}]}]}'
    exit
fi
mkdir "$CTEST_RESOURCE_GROUP_0_GPUS"
sleep 0.1
rmdir "$CTEST_RESOURCE_GROUP_0_GPUS"
echo "$CTEST_RESOURCE_GROUP_0_GPUS" >>used
MOCK
quietly ctest --test-dir mock/share/scopewise/ctest -L gpu -j 8
lacks out Skipped
[ "$(sort -u mock/share/scopewise/ctest/used | xargs)" = 'id:0,slots:1 id:1,slots:1' ] || fail 'both GPUs should be used'

mkdir -p user/good user/bad
cp "$prefix/share/scopewise/litmus/mp/mp-across-global-gpu-relacq.litmus" user/good
cp "$prefix/share/scopewise/litmus/mp/mp-across-global-cta-relacq.litmus" user/bad
cp "$source/scripts/package/testdata"/* user

quietly cmake -S user -B found "-DCMAKE_PREFIX_PATH=$prefix"
quietly cmake --build found
expect_results() {
    fails ctest --test-dir "$1"
    for result in {library,good}'.*Passed' '- '{bad,unsafe,missing,option}' (Failed)' '- '{device,safe,sequential}' (Skipped)'; do
        grep -q -- "$result" out || fail "no $result"
    done
    has out 'out of 9'
}
expect_results found
for word in EXPECT_SAVE EXPECTSAFE EXPECT expect-safe CHECK_OLNY SECOND ARG; do
    fails cmake found -DEXTRA=$word
    has err "does not know $word"
done
quietly cmake found -DEXTRA= -DSCOPEWISE_REQUIRE_GPU=ON
fails ctest --test-dir found -R device

read -ra flags < <(PKG_CONFIG_PATH=$work/deb/usr/share/pkgconfig pkg-config --cflags --libs scopewise)
quietly cc -std=c11 user/main.c "${flags[@]}" -o by-pkg-config
quietly ./by-pkg-config

mkdir repository
cp -r "$source"/{CMakeLists.txt,harness,litmus,primitives,reports,scripts} repository
git -C repository init -q -b main
git -C repository add .
git -C repository -c user.name=test -c user.email=test -c commit.gpgsign=false commit -qm test
quietly cmake -S user -B fetched "-DURL=file://$work/repository" -DLIBRARY_ONLY=ON
quietly cmake --build fetched
quietly ctest --test-dir fetched --no-tests=error
[ -z "$(find fetched -name 'libsw_*')" ] || fail 'a project that wants only the headers built the command'
quietly cmake fetched -DLIBRARY_ONLY=OFF
rm -rf repository
quietly cmake --build fetched
expect_results fetched
