#!/usr/bin/env bash
# vet's command line: launches, arguments, waivers, outputs, limits and bad input. Only the last part needs nvcc.
# shellcheck source=harness/cli/testing.sh
. harness/cli/testing.sh
root=$PWD triton=$PWD/harness/vet/testdata/triton
cd "$work"

# kernel NAME BODY: a kernel of a pointer and 16 bytes, whose body starts on line 4.
kernel() {
    printf '%s\n' '// scopewise: --grid 2 --block 1 --arg a=int[4] --arg s={1,2.5,int[2]:7}' '.global .u32 extra;' \
        '.entry k(.param .u64 a, .param .align 8 .b8 s[16]) { .reg .b32 %r; .reg .b64 %a, %b; ld.param.u64 %a, [a];' "$2" '}' >"$1.ptx"
}
words() { od -An -v -td4 "$1" | xargs; }

kernel copy 'ld.param.u32 %r, [s]; red.add.u32 [%a], %r; ld.param.u32 %r, [s+4]; st.volatile.u32 [%a+4], %r;
ld.param.u64 %b, [s+8]; ld.u32 %r, [%b+4]; red.add.u32 [%a+8], %r; ld.u32 %r, [extra]; red.add.u32 [%a+12], %r;'
sw 0 vet copy.ptx --dump buffers --arg extra=5
has out 'k: no race in 200 schedules'
lacks out safe
[ "$(words buffers/a.bin)" = '2 1075838976 14 10' ] || fail "a is $(words buffers/a.bin)"
sw 0 vet copy.ptx --dump buffers --arg 'a=int[4]:range:10:-2' --then --grid 1 --block 1 --arg a=@a --arg 's={1,0,@a+2}'
[ "$(words buffers/a.bin)" = '13 0 24 4' ] || fail "a is $(words buffers/a.bin)"
cp buffers/a.bin start.bin
sw 0 vet copy.ptx --dump buffers --grid 1 --arg 'a=int[4]:file:start.bin' --arg 's={0,0,int[2]:(3,4)}'
[ "$(words buffers/a.bin)" = '13 0 28 4' ] || fail "a is $(words buffers/a.bin)"

# A race, as JSON and SARIF, is the same on any number of cores. A comment waives it.
kernel race 'mov.u32 %r, %ctaid.x; st.u32 [%a], %r;
bra END; st.u32 [%a+4], 1; END:'
sw 1 vet race.ptx --json one.json --sarif race.sarif --jobs 1 --litmus tests
has out 'race.ptx:4: error: race: on a[0], the write at line 4 by thread 0 of block 0 and'
json one.json '.findings[0].lines == [4] and .unreached == [5] and .schedules == 200'
json race.sarif '.runs[0].results[0] | .ruleId == "race" and .locations[0].physicalLocation.region.startLine == 4'
sw 1 vet race.ptx --json - --jobs 3
cmp one.json out || fail 'the answer depends on the number of jobs'
sw 0 explain tests/race-4-4.litmus
sed '4s|$| // scopewise: waive hang|' race.ptx >waived.ptx
sw 1 vet waived.ptx
sed '4s|^|// scopewise: waive race, as either value will do\n|' race.ptx >waived.ptx
sw 0 vet waived.ptx --json -
json out '.findings == [] and .waived[0].lines == [5]'
kernel same 'st.u32 [%a], 1;'
sw 0 vet same.ptx --json -
json out '.findings == [] and .notes[0].lines == [4]'

# What it cannot finish is never a pass.
kernel unknown 'bra END; tex.1d.v4.s32.s32 %r, [%a]; END:'
sw 3 vet unknown.ptx --json -
has err "unknown.ptx:4:1: error: vet does not know the instruction 'tex.1d.v4.s32.s32'"
json out '.incomplete | contains("tex.1d")'
kernel long 'L: red.add.u32 [%a], 1; bra L;'
sw 3 vet long.ptx --max-steps 100000
has err 'limit of 100000 instructions'
lacks out 'no race'
sw 3 vet same.ptx --grid 1000000 --block 1024
sw 3 vet same.ptx --arg 'a=int[4000000]' --max-memory 1

while IFS='|' read -r flags message; do
    read -ra flags <<<"$flags"
    sw 2 vet same.ptx "${flags[@]}"
    has err "$message"
done <<'END'
--grid 0|--grid takes X, X,Y or X,Y,Z
--block 1,2,3,4|--block takes
--block 2048|at most 1024 threads
--cluster 3|a multiple of the cluster
--kernel other|no kernel is named 'other'
--arg more=1|1: a struct of 16 bytes
--arg a|--arg takes NAME=
--arg a=integer[4]|expected a number, or a buffer
--arg a=int[4]:(1,2,3,4,5)|longer than the buffer
--arg a=int[5]:file:start.bin|does not have the 20 bytes
--arg a=char[1]:300|does not fit in 8 bits
--arg s={1,2,3,4,5}|20 bytes, where the kernel has 16
--arg s={@nothing}|the name of an earlier buffer
--json same.ptx|would overwrite
race.ptx|vet takes one file
END
sed 1d same.ptx >bare.ptx
sw 2 vet bare.ptx --grid 1 --block 1 --arg 'a=int[1]'
has err "there is no argument for 's'"
for flags in '--json stolen.json' '-- -ccbin other' "-- -D\$HOME"; do
    sed "1s|\$| $flags|" same.ptx >comment.ptx
    sw 2 vet comment.ptx
    has err 'comment.ptx:1:1: error'
    has err 'command line'
done

sw 0 vet "$triton/softmax.ptx" --schedules 4
sw 1 vet "$triton/lock.ptx" --schedules 4 --json -
json out '.findings[0] | .locations[0].file == "kernels.py" and (.fix | test("^line 22: use .atom.release.gpu.global.exch.b32. here$"))'
sw 1 vet "$triton/tma.ptx" --schedules 4 --json -
json out '[.findings[].fix | test("^line 43: add .fence.proxy.async. before this$")] == [true]'

# A user's build: names from the source, and flags from compile_commands.json and from a CMake target.
mkdir -p project/include
echo '#define STRIDE (WIDTH / 2)' >project/include/stride.h
printf '%s\n' '#include "stride.h"' 'namespace app { template <class T> __global__ void fill(T *__restrict__ out, /* (, */ T first) {' \
    'out[threadIdx.x * STRIDE] = first + threadIdx.x; }' 'template __global__ void fill<float>(float *, float); }' >project/fill.cu
jq -n --arg d "$PWD/project" '[{directory: $d, file: "fill.cu", command: "nvcc -I include -DWIDTH=1 -O3 -c fill.cu"}]' >project/compile_commands.json
launch=(--grid 1 --block 2 --arg first=2 --arg 'out=float[2]')
"$scopewise" vet project/fill.cu --compile-commands project --grid 1 --block 2 >out 2>err || true
if grep -q 'no nvcc was found' err; then skip 'no nvcc was found'; fi
has err "there is no argument for 'out'"
has err '  T *__restrict__ out'
sw 2 vet project/fill.cu "${launch[@]}"
has err 'stride.h'

# The first example of the guide, and the README's.
for page in docs/guide/vet.md README.md; do
    sed -n '/^\/\/ scopewise: --grid 4/,/^}/p' "$root/$page" >sum.cu
    sw 1 vet sum.cu
    grep '^sum\.cu:' "$root/$page" | diff - <(grep '^sum\.cu:' out) || fail "$page shows another finding"
done

cat >project/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.21)
project(user NONE)
enable_testing()
add_executable(scopewise IMPORTED)
set_target_properties(scopewise PROPERTIES IMPORTED_LOCATION "$scopewise")
include("$root/scripts/package/scopewiseTests.cmake")
foreach(width 1 2)
    add_custom_target(width\${width})
    set_target_properties(width\${width} PROPERTIES INCLUDE_DIRECTORIES "$PWD/project/include" COMPILE_DEFINITIONS "WIDTH=\${width};OTHER")
    scopewise_add_vet(NAME width\${width} SOURCE fill.cu TARGET width\${width} KERNEL "app::fill<float>" ARGS ${launch[*]})
endforeach()
set_tests_properties(width1 PROPERTIES PASS_REGULAR_EXPRESSION "fill.cu:3: error: race")
END
cmake -S project -B project/build >out 2>err || fail 'the project was not configured'
ctest --test-dir project/build -L vet --no-tests=error --output-on-failure >out 2>err || fail 'the tests of scopewise_add_vet failed'
json project/build/scopewise-results/width2.sarif '.runs[0].results == []'
