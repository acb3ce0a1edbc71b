# The tests that run on a GPU, what is installed, and the packages.
include(GNUInstallDirs)
include(package/scopewiseTests.cmake)

set(family_seconds 3)
file(GLOB families CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/litmus" "${PROJECT_SOURCE_DIR}/litmus/*/*.litmus")
list(TRANSFORM families REPLACE "/.*" "")
list(REMOVE_DUPLICATES families)
list(REMOVE_ITEM families driver) # most of that family is generated, so it comes from a suite
set(driver_seconds 60)
set(conformance_seconds 100)

if(PROJECT_IS_TOP_LEVEL)
    set(known --known "${PROJECT_SOURCE_DIR}/reports/known-faults.txt")
    foreach(family IN LISTS families)
        scopewise_add_tests(NAME gpu.${family} PATHS "${PROJECT_SOURCE_DIR}/litmus/${family}" SECONDS ${family_seconds}
                            ARGS ${known})
    endforeach()
    scopewise_add_tests(NAME gpu.driver SUITE driver SECONDS ${driver_seconds} ARGS ${known})
    scopewise_add_tests(NAME gpu.conformance SUITE conformance SECONDS ${conformance_seconds} ARGS ${known})
    scopewise_add_tests(NAME gpu.self-check SECONDS 2 ARGS --self-check PATHS "${PROJECT_SOURCE_DIR}/harness/codegen/testdata"
        "${PROJECT_SOURCE_DIR}/litmus/field/cluster-mailbox-fixed.litmus"
        "${PROJECT_SOURCE_DIR}/litmus/field/signal-host-fixed.litmus"
        "${PROJECT_SOURCE_DIR}/litmus/field/warp-handoff-fixed.litmus")
    file(CONFIGURE OUTPUT resources.cmake CONTENT [[
set(scopewise "${PROJECT_BINARY_DIR}/scopewise")
set(results "${PROJECT_BINARY_DIR}/scopewise-results")
include("${CMAKE_CURRENT_SOURCE_DIR}/package/resources.cmake")
]])
    set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${CMAKE_CURRENT_BINARY_DIR}/resources.cmake")

    file(GLOB_RECURSE tests CONFIGURE_DEPENDS *_test.sh)
    foreach(file IN LISTS tests)
        string(REGEX REPLACE ".*/(.*)_test\\.sh$" "scripts.\\1.sh" name "${file}")
        add_test(NAME ${name} COMMAND bash "${file}" $<TARGET_FILE:scopewise> WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
        set(label cli)
        if(file MATCHES "/package/[^/]*$")
            set(label package)
        endif()
        set_tests_properties(${name} PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77 TIMEOUT 900
            ENVIRONMENT "SCOPEWISE_CACHE=${PROJECT_BINARY_DIR}/test-cache")
    endforeach()
endif()

add_custom_command(OUTPUT scopewise.1 VERBATIM DEPENDS scopewise package/Manual.cmake package/scopewise.1.in
    COMMAND "${CMAKE_COMMAND}" -DCOMMAND=$<TARGET_FILE:scopewise> -DVERSION=${PROJECT_VERSION} -DOUTPUT=scopewise.1
            "-DTEMPLATE=${CMAKE_CURRENT_SOURCE_DIR}/package/scopewise.1.in"
            -P "${CMAKE_CURRENT_SOURCE_DIR}/package/Manual.cmake")
add_custom_target(sw_command ALL DEPENDS scopewise.1) # all that is installed, without the tests

# The CTest folder finds the rest by relative paths, so that the tarball works wherever it is unpacked.
set(data "${CMAKE_INSTALL_DATADIR}/scopewise")
file(RELATIVE_PATH ctest_to_bin "${CMAKE_INSTALL_FULL_DATADIR}/scopewise/ctest" "${CMAKE_INSTALL_FULL_BINDIR}")
file(RELATIVE_PATH bin_to_data "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_DATADIR}")
list(JOIN families " " families)
configure_file(package/CTestTestfile.cmake.in installed-tests.cmake @ONLY)

install(TARGETS scopewise)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/scopewise.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/installed-tests.cmake" DESTINATION "${data}/ctest" RENAME CTestTestfile.cmake)
install(FILES package/scopewiseTests.cmake package/scopewiseVet.cmake package/resources.cmake
        DESTINATION "${CMAKE_INSTALL_DATADIR}/cmake/scopewise")
install(PROGRAMS package/run-on-gpu DESTINATION "${CMAKE_INSTALL_DATADIR}/cmake/scopewise")
install(FILES ../reports/results.schema.json ../reports/known-faults.txt DESTINATION "${data}")
install(DIRECTORY ../litmus DESTINATION "${data}")
install(DIRECTORY cluster DESTINATION "${data}" USE_SOURCE_PERMISSIONS PATTERN try-slurm EXCLUDE)
install(FILES ../README.md TYPE DOC OPTIONAL)
install(DIRECTORY ../docs TYPE DOC OPTIONAL)
install(FILES ../reports/known-faults.txt DESTINATION "${CMAKE_INSTALL_DOCDIR}/reports") # the docs link to it
install(DIRECTORY ../reports/reference ../reports/faults DESTINATION "${CMAKE_INSTALL_DOCDIR}/reports" OPTIONAL)

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR DEB TGZ)
    set(CPACK_PACKAGE_VENDOR scopewise)
    set(CPACK_PACKAGE_CONTACT "scopewise maintainers" CACHE STRING "The maintainer field of the .deb")
    set(CPACK_PACKAGE_DESCRIPTION "Computes what a memory model allows for a small concurrent test, runs the
test on a GPU under stress, and shows both together. Includes a header-only
library of scoped atomics, fences, locks and barriers.")
    set(CPACK_PACKAGE_FILE_NAME "scopewise-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
    set(CPACK_STRIP_FILES ON)
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SECTION devel)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "gcc | c-compiler, libc6-dev") # kernels for the host are compiled at run time
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gnuplot-nox | gnuplot, fonts-dejavu-core")
    set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, graphviz")
    include(CPack)
endif()
