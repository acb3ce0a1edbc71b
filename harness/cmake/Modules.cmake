# How a folder becomes a library with its tests.

set(SCOPEWISE_SHARED_DIR "${PROJECT_SOURCE_DIR}/../shared" CACHE PATH
    "Folder of third-party test corpora; tests that need it skip when it is absent")

find_package(Threads REQUIRED)
find_path(JANSSON_INCLUDE_DIR jansson.h)
find_library(JANSSON_LIBRARY NAMES jansson libjansson.so.4)
if(NOT JANSSON_INCLUDE_DIR OR NOT JANSSON_LIBRARY)
    message(FATAL_ERROR "jansson was not found. On Debian or Ubuntu: apt-get install libjansson-dev")
endif()

add_library(sw_options INTERFACE)
target_compile_options(sw_options INTERFACE -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes
    -Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wswitch-enum $<$<BOOL:${SCOPEWISE_WERROR}>:-Werror>)
target_compile_definitions(sw_options INTERFACE _GNU_SOURCE)
target_include_directories(sw_options INTERFACE "${PROJECT_SOURCE_DIR}/harness" "${PROJECT_SOURCE_DIR}")
target_include_directories(sw_options SYSTEM INTERFACE "${JANSSON_INCLUDE_DIR}")
target_link_libraries(sw_options INTERFACE "${JANSSON_LIBRARY}" Threads::Threads ${CMAKE_DL_LIBS} m)
if(SCOPEWISE_SANITIZE)
    target_compile_options(sw_options INTERFACE -fsanitize=address,undefined -fno-sanitize-recover=all
        -fno-omit-frame-pointer)
    target_link_options(sw_options INTERFACE -fsanitize=address,undefined)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)

# sw_add_module(NAME [USES module...] [TESTS_USE module...])
#
# Makes the library sw_NAME from the current folder and those below it. Each X_test.c becomes the test NAME.X
# (label unit), and each X_test.sh the test NAME.X.sh (label cli), which gets the command's path as its argument. Both run in
# the source root with SCOPEWISE_SHARED set, and exit 77 to skip. main.c and X_fuzz.c are left to the caller.
function(sw_add_module name)
    cmake_parse_arguments(ARG "" "" "USES;TESTS_USE" ${ARGN})
    list(TRANSFORM ARG_USES PREPEND sw_)
    list(TRANSFORM ARG_TESTS_USE PREPEND sw_)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
    list(FILTER sources EXCLUDE REGEX "(_test|_fuzz|/main|/testdata/[^/]*)\\.c$")
    add_library(sw_${name} STATIC ${sources})
    target_link_libraries(sw_${name} PUBLIC sw_options ${ARG_USES})
    target_compile_options(sw_${name} PRIVATE -Wconversion -Wsign-conversion)

    file(GLOB_RECURSE tests CONFIGURE_DEPENDS *_test.c *_test.sh)
    foreach(file IN LISTS tests)
        get_filename_component(stem "${file}" NAME_WE)
        string(REGEX REPLACE "_test$" "" test "${name}.${stem}")
        if(file MATCHES "\\.c$")
            add_executable(${name}_${stem} "${file}")
            target_link_libraries(${name}_${stem} PRIVATE sw_${name} ${ARG_TESTS_USE})
            add_test(NAME ${test} COMMAND ${name}_${stem})
            set(label unit)
        else()
            string(APPEND test .sh)
            add_test(NAME ${test} COMMAND bash "${file}" $<TARGET_FILE:scopewise>)
            set(label cli)
        endif()
        set_tests_properties(${test} PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77 TIMEOUT 600
            WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" ENVIRONMENT
            "SCOPEWISE_SHARED=${SCOPEWISE_SHARED_DIR};SCOPEWISE_CACHE=${PROJECT_BINARY_DIR}/test-cache")
    endforeach()
endfunction()
