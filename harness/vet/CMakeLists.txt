sw_add_module(vet USES base ir syntax model ptx toolchain)

add_executable(vet_on_gpu "${PROJECT_SOURCE_DIR}/harness/vet/testdata/on_gpu.c")
target_link_libraries(vet_on_gpu PRIVATE sw_cli)
add_test(NAME gpu.vet COMMAND bash harness/vet/outputs_test.sh $<TARGET_FILE:scopewise> $<TARGET_FILE:vet_on_gpu>
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
set_tests_properties(gpu.vet PROPERTIES LABELS gpu RESOURCE_GROUPS gpus:1 TIMEOUT 600)
if(NOT SCOPEWISE_REQUIRE_GPU)
    set_tests_properties(gpu.vet PROPERTIES SKIP_RETURN_CODE 77)
endif()
