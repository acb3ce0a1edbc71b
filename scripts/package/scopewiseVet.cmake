# scopewise_add_vet(NAME name SOURCE file.cu|file.ptx [TARGET target] [KERNEL name] [LABELS label...] [ARGS argument...])
#
# Adds the CTest entry `name`, with the label vet. It fails if `scopewise vet` has a finding in SOURCE, or cannot finish,
# and needs no GPU. The launch comes from ARGS, or from the file's `// scopewise:` comment. TARGET lends its include
# folders, definitions and C++ standard. The findings also go to scopewise-results/name.sarif in the build folder.
# scopewiseTests.cmake includes this file.

function(scopewise_add_vet)
    cmake_parse_arguments(PARSE_ARGV 0 ARG "" "NAME;SOURCE;TARGET;KERNEL" "LABELS;ARGS")
    if(NOT ARG_NAME OR NOT ARG_SOURCE OR ARG_UNPARSED_ARGUMENTS OR ARG_KEYWORDS_MISSING_VALUES)
        message(FATAL_ERROR "usage: scopewise_add_vet(NAME name SOURCE file [TARGET target] [KERNEL name] "
                            "[LABELS label...] [ARGS argument...])")
    endif()
    _scopewise_find_command(command)
    get_filename_component(source "${ARG_SOURCE}" ABSOLUTE)
    string(MAKE_C_IDENTIFIER "${ARG_NAME}" stem)
    file(MAKE_DIRECTORY "${CMAKE_BINARY_DIR}/scopewise-results")
    set(words vet "${source}" --sarif "${CMAKE_BINARY_DIR}/scopewise-results/${stem}.sarif")
    if(ARG_KERNEL)
        list(APPEND words --kernel "${ARG_KERNEL}")
    endif()
    list(APPEND words ${ARG_ARGS})
    if(ARG_TARGET AND NOT "--" IN_LIST words)
        list(APPEND words --)
    endif()
    if(ARG_TARGET)
        foreach(pair "-I;INCLUDE_DIRECTORIES" "-D;COMPILE_DEFINITIONS" "-std=c++;CUDA_STANDARD")
            list(POP_FRONT pair flag)
            set(values "$<TARGET_PROPERTY:${ARG_TARGET},${pair}>")
            list(APPEND words "$<$<BOOL:${values}>:${flag}$<JOIN:${values},$<SEMICOLON>${flag}>>")
        endforeach()
    endif()
    add_test(NAME "${ARG_NAME}" COMMAND "${command}" ${words} COMMAND_EXPAND_LISTS
             WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
    set_tests_properties("${ARG_NAME}" PROPERTIES LABELS "vet;${ARG_LABELS}")
endfunction()
