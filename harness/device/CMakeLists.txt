sw_add_module(device USES toolchain stress TESTS_USE vet)
sw_use_vendors(sw_device)

add_test(NAME gpu.faulty-driver COMMAND bash harness/device/streams/faulty_driver.sh $<TARGET_FILE:scopewise>
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
set_tests_properties(gpu.faulty-driver PROPERTIES LABELS gpu RESOURCE_GROUPS gpus:1 TIMEOUT 600)
if(NOT SCOPEWISE_REQUIRE_GPU)
    set_tests_properties(gpu.faulty-driver PROPERTIES SKIP_RETURN_CODE 77)
endif()
