#!/usr/bin/env bash
# The folder, copied away alone, serves a project through find_package, FetchContent and pkg-config.
# shellcheck source=primitives/tests/testing.sh
source "$(dirname "$0")/testing.sh"
cd "$work"
cp -r "$root" copy
mkdir user
cp "$root"/examples/{example.h,deep_lane.c} user
cat >user/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.21)
project(user C)
if(FROM)
    include(FetchContent)
    FetchContent_Declare(scopewise SOURCE_DIR "${FROM}")
    FetchContent_MakeAvailable(scopewise)
else()
    find_package(scopewise 0.1 REQUIRED)
endif()
add_executable(user deep_lane.c)
target_link_libraries(user PRIVATE scopewise::primitives)
END

# uses FOLDER OPTION
uses() {
    cmake -S user -B "$1" "$2" >/dev/null
    cmake --build "$1" >/dev/null
    "$1/user"
}
uses fetched -DFROM="$work/copy"
[ ! -e fetched/_deps/scopewise-build/tests ] || fail "a user's project builds our tests"

cmake -S copy -B alone >/dev/null
cmake --install alone --prefix first >/dev/null
rm -r copy alone
mv first "moved away"
uses found -DCMAKE_PREFIX_PATH="$work/moved away"
if command -v pkg-config >/dev/null; then
    mv "moved away" moved
    read -ra flags < <(PKG_CONFIG_PATH=moved/share/pkgconfig pkg-config --cflags --libs scopewise)
    "${CC:-cc}" -std=c11 user/deep_lane.c "${flags[@]}" -o configured
    ./configured
fi
