# Every test has the label primitives. Those that need a compiler other than the project's find it when they run, and
# skip without it.
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wundef -fno-strict-aliasing
    $<$<BOOL:${SCOPEWISE_WERROR}>:-Werror>)
if(SCOPEWISE_SANITIZE)
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
    add_link_options(-fsanitize=address,undefined)
endif()
link_libraries(sw_primitives)

function(sw_primitives_test name)
    add_test(NAME primitives.${name} COMMAND ${ARGN})
    set_tests_properties(primitives.${name} PROPERTIES LABELS primitives SKIP_RETURN_CODE 77 TIMEOUT 900
        ENVIRONMENT "CC=${CMAKE_C_COMPILER};ASAN_OPTIONS=detect_stack_use_after_return=0")
endfunction()

# In debug mode, which must report nothing in correct code. The race test builds the same files without it.
file(GLOB kernels CONFIGURE_DEPENDS kernels/*.c)
add_executable(primitives_host_runner host_runner.c cases.c ${kernels})
target_compile_definitions(primitives_host_runner PRIVATE SW_DEBUG=1)
target_compile_options(primitives_host_runner PRIVATE -O0)
sw_primitives_test(host primitives_host_runner)

add_executable(primitives_launch_test launch_test.c)
target_compile_options(primitives_launch_test PRIVATE -Wno-missing-field-initializers)
sw_primitives_test(launch primitives_launch_test)

file(GLOB examples CONFIGURE_DEPENDS ../examples/*.c)
foreach(file IN LISTS examples)
    get_filename_component(name "${file}" NAME_WE)
    add_executable(example_${name} "${file}")
    sw_primitives_test(example.${name} example_${name})
endforeach()

set(here "${CMAKE_CURRENT_SOURCE_DIR}")
sw_primitives_test(outside_launch bash "${here}/host_test.sh" outside $<TARGET_FILE:primitives_launch_test>)
sw_primitives_test(races bash "${here}/host_test.sh" races)
sw_primitives_test(instructions bash "${here}/instructions_test.sh")
sw_primitives_test(scopes bash "${here}/scopes_test.sh")
sw_primitives_test(package bash "${here}/package_test.sh")
foreach(compiler c nvcc nvrtc hip amd_code old_ptx)
    sw_primitives_test(compile.${compiler} bash "${here}/compile_test.sh" ${compiler})
endforeach()

foreach(target native sm_75 sm_80)
    sw_primitives_test(gpu.${target} bash "${here}/gpu_test.sh" ${target})
    set_tests_properties(primitives.gpu.${target} PROPERTIES LABELS "primitives;gpu" RESOURCE_GROUPS "gpus:1")
    if(SCOPEWISE_REQUIRE_GPU)
        set_property(TEST primitives.gpu.${target} APPEND PROPERTY ENVIRONMENT SCOPEWISE_REQUIRE_GPU=1)
    endif()
endforeach()
