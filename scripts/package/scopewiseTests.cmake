# scopewise_add_tests(NAME name PATHS file-or-folder...|SUITE name [SECONDS s] [LABELS label...] [ARGS argument...]
#                     [CHECK_ONLY] [EXPECT_SAFE])
#
# Adds your own litmus tests to CTest. The entry `name` runs them on a GPU for SECONDS of device time (default 5),
# with the label gpu and one slot of the resource "gpus". Without a GPU it is skipped, unless
# SCOPEWISE_REQUIRE_GPU is on in CMake or in the environment, or a path or option is bad. Results go to
# scopewise-results/name in the build folder. EXPECT_SAFE also fails a test whose target or hang the model allows, with
# or without a GPU. CHECK_ONLY asks only the model. ARGS go to the scopewise command.

# Sets `out` to the word with each of its characters left out in turn, and whole.
function(_scopewise_shorten word out)
    set(forms "${word}")
    string(LENGTH "${word}" length)
    foreach(next RANGE 1 ${length})
        math(EXPR at "${next} - 1")
        string(SUBSTRING "${word}" 0 ${at} head)
        string(SUBSTRING "${word}" ${next} -1 tail)
        list(APPEND forms "${head}${tail}")
    endforeach()
    set(${out} "${forms}" PARENT_SCOPE)
endfunction()

# CMake takes a misspelt keyword as one more item of the list before it. A label may well be in capitals, so only a word
# within a character of a keyword, or that starts with EXPECT, is refused.
function(_scopewise_refuse_misspelt word)
    string(TOUPPER "${word}" upper)
    string(REPLACE "-" "_" upper "${upper}")
    if(NOT upper MATCHES "^[A-Z][A-Z_]+$" OR NOT (word STREQUAL upper OR upper MATCHES "_"))
        return()
    endif()
    _scopewise_shorten("${upper}" forms)
    foreach(keyword PATHS SECONDS LABELS ARGS CHECK_ONLY EXPECT_SAFE)
        _scopewise_shorten(${keyword} near)
        foreach(form IN LISTS forms)
            if(form IN_LIST near OR (keyword STREQUAL "EXPECT_SAFE" AND word MATCHES "^EXPECT"))
                message(FATAL_ERROR "scopewise_add_tests does not know ${word}. Is it ${keyword}?")
            endif()
        endforeach()
    endforeach()
endfunction()

# A project that fetched the source builds the command apart, so that none of its own flags, targets or tests mix with
# ours, and only if it adds tests.
function(_scopewise_find_command out)
    get_property(source GLOBAL PROPERTY SCOPEWISE_FETCHED_SOURCE)
    if(TARGET scopewise)
        set(command "$<TARGET_FILE:scopewise>")
    elseif(source)
        set(build "${CMAKE_BINARY_DIR}/_deps/scopewise-command")
        set(command "${build}/scopewise")
        if(NOT TARGET scopewise_command)
            include(ExternalProject)
            string(REPLACE " Multi-Config" "" generator "${CMAKE_GENERATOR}")
            cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
            ExternalProject_Add(scopewise_command SOURCE_DIR "${source}" BINARY_DIR "${build}" PREFIX "${build}/steps"
                CMAKE_GENERATOR "${generator}" BUILD_COMMAND "${CMAKE_COMMAND}" --build . --target scopewise --parallel ${cores}
                INSTALL_COMMAND "" BUILD_ALWAYS ON)
        endif()
    else()
        find_program(SCOPEWISE_COMMAND scopewise HINTS "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../../bin" REQUIRED)
        set(command "${SCOPEWISE_COMMAND}")
    endif()
    set(${out} "${command}" PARENT_SCOPE)
endfunction()

function(scopewise_add_tests)
    cmake_parse_arguments(PARSE_ARGV 0 ARG "CHECK_ONLY;EXPECT_SAFE" "NAME;SECONDS;SUITE" "PATHS;LABELS;ARGS")
    if(NOT ARG_NAME OR NOT (ARG_PATHS OR ARG_SUITE) OR ARG_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "scopewise_add_tests needs NAME and PATHS or SUITE, and does not know: ${ARG_UNPARSED_ARGUMENTS}")
    endif()
    foreach(word IN LISTS ARG_PATHS ARG_LABELS ARG_ARGS)
        if(NOT EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${word}")
            _scopewise_refuse_misspelt("${word}")
        endif()
    endforeach()
    set(here "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
    _scopewise_find_command(command)

    set(paths "")
    foreach(path IN LISTS ARG_PATHS)
        get_filename_component(path "${path}" ABSOLUTE)
        list(APPEND paths "${path}")
    endforeach()
    set(arguments ${ARG_ARGS})
    if(ARG_SUITE)
        list(APPEND arguments --suite "${ARG_SUITE}")
    endif()
    if(ARG_EXPECT_SAFE)
        list(APPEND arguments --expect safe)
    endif()
    if(ARG_CHECK_ONLY)
        add_test(NAME "${ARG_NAME}" COMMAND "${command}" check ${paths} ${arguments})
        set_tests_properties("${ARG_NAME}" PROPERTIES LABELS "${ARG_LABELS}")
        return()
    endif()

    if(NOT ARG_SECONDS)
        set(ARG_SECONDS 5)
    endif()
    string(REGEX REPLACE "\\..*" "" whole_seconds "0${ARG_SECONDS}")
    math(EXPR timeout "1800 + 2 * ${whole_seconds}") # compiling, from a cold cache, is not in the budget
    list(APPEND ARG_LABELS gpu)
    add_test(NAME "${ARG_NAME}" COMMAND bash "${here}/run-on-gpu" "${command}" ${paths} -- --seconds "${ARG_SECONDS}"
             --out "${CMAKE_BINARY_DIR}/scopewise-results/${ARG_NAME}" ${arguments})
    set_tests_properties("${ARG_NAME}" PROPERTIES LABELS "${ARG_LABELS}" RESOURCE_GROUPS gpus:1
                         SKIP_RETURN_CODE 77 TIMEOUT ${timeout})
    if(SCOPEWISE_REQUIRE_GPU)
        set_tests_properties("${ARG_NAME}" PROPERTIES ENVIRONMENT SCOPEWISE_REQUIRE_GPU=1)
    endif()
endfunction()

include("${CMAKE_CURRENT_LIST_DIR}/scopewiseVet.cmake")
