# scopewise_add_tests(NAME name PATHS file-or-folder... [SECONDS s] [LABELS label...] [ARGS argument...]
#                     [CHECK_ONLY] [EXPECT_SAFE])
#
# Adds your own litmus tests to CTest. The entry `name` runs them on a GPU for SECONDS of device time (default 5),
# with the label gpu and one slot of the resource "gpus". Without a GPU it is skipped, unless
# SCOPEWISE_REQUIRE_GPU is on in CMake or in the environment. Results go to scopewise-results/name in the build
# folder. EXPECT_SAFE also fails a test whose target or hang the model allows, and CHECK_ONLY asks only the model,
# so that it needs no GPU. ARGS go to the scopewise command.

function(scopewise_add_tests)
    cmake_parse_arguments(PARSE_ARGV 0 ARG "CHECK_ONLY;EXPECT_SAFE" "NAME;SECONDS" "PATHS;LABELS;ARGS")
    if(NOT ARG_NAME OR NOT ARG_PATHS OR ARG_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "scopewise_add_tests needs NAME and PATHS, and does not know: ${ARG_UNPARSED_ARGUMENTS}")
    endif()
    set(here "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
    if(TARGET scopewise)
        set(command "$<TARGET_FILE:scopewise>")
    else()
        find_program(SCOPEWISE_COMMAND scopewise HINTS "${here}/../../../bin" REQUIRED)
        set(command "${SCOPEWISE_COMMAND}")
    endif()

    set(arguments ${ARG_ARGS})
    foreach(path IN LISTS ARG_PATHS)
        get_filename_component(path "${path}" ABSOLUTE)
        list(APPEND arguments "${path}")
    endforeach()
    if(ARG_EXPECT_SAFE)
        list(APPEND arguments --expect safe)
    endif()
    if(ARG_CHECK_ONLY)
        add_test(NAME "${ARG_NAME}" COMMAND "${command}" check ${arguments})
        set_tests_properties("${ARG_NAME}" PROPERTIES LABELS "${ARG_LABELS}")
        return()
    endif()

    if(NOT ARG_SECONDS)
        set(ARG_SECONDS 5)
    endif()
    string(REGEX REPLACE "\\..*" "" whole_seconds "0${ARG_SECONDS}")
    math(EXPR timeout "600 + 2 * ${whole_seconds}") # compiling, from a cold cache, is not in the budget
    list(APPEND ARG_LABELS gpu)
    add_test(NAME "${ARG_NAME}" COMMAND bash "${here}/run-on-gpu" "${command}" --seconds "${ARG_SECONDS}"
             --out "${CMAKE_BINARY_DIR}/scopewise-results/${ARG_NAME}" ${arguments})
    set_tests_properties("${ARG_NAME}" PROPERTIES LABELS "${ARG_LABELS}" RESOURCE_GROUPS gpus:1
                         SKIP_RETURN_CODE 77 TIMEOUT ${timeout})
    if(SCOPEWISE_REQUIRE_GPU)
        set_tests_properties("${ARG_NAME}" PROPERTIES ENVIRONMENT SCOPEWISE_REQUIRE_GPU=1)
    endif()
endfunction()
