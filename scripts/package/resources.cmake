# Internal, and read by ctest. Without a resource file ctest ignores resource groups, and `ctest -j` would put
# every test on the first GPU; with an empty one it fails the tests that should skip. So make one if there is a
# GPU. The option --resource-spec-file takes precedence.
execute_process(COMMAND "${scopewise}" devices --ctest-resources OUTPUT_VARIABLE resources ERROR_QUIET)
if(resources MATCHES "\"id\"")
    file(WRITE "${results}/gpus.json" "${resources}")
    set(CTEST_RESOURCE_SPEC_FILE "${results}/gpus.json")
endif()
