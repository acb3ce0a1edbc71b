# The header library. This folder also builds and installs alone.
cmake_minimum_required(VERSION 3.21)
project(scopewise_primitives VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Scoped atomics, locks and barriers for C, CUDA and HIP")

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
find_package(Threads REQUIRED)

add_library(sw_primitives INTERFACE)
add_library(scopewise::primitives ALIAS sw_primitives)
set_target_properties(sw_primitives PROPERTIES EXPORT_NAME primitives)
target_include_directories(sw_primitives INTERFACE
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_compile_features(sw_primitives INTERFACE c_std_11)
target_link_libraries(sw_primitives INTERFACE Threads::Threads)

set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/scopewise")
write_basic_package_version_file(scopewiseConfigVersion.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
file(RELATIVE_PATH pkgconfig_to_include "${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/scopewise.pc.in scopewise.pc @ONLY)
install(DIRECTORY include/scopewise TYPE INCLUDE)
install(TARGETS sw_primitives EXPORT scopewiseTargets)
install(EXPORT scopewiseTargets NAMESPACE scopewise:: DESTINATION "${package_dir}")
install(FILES cmake/scopewiseConfig.cmake "${PROJECT_BINARY_DIR}/scopewiseConfigVersion.cmake"
        DESTINATION "${package_dir}")
install(FILES "${PROJECT_BINARY_DIR}/scopewise.pc" DESTINATION "${CMAKE_INSTALL_DATADIR}/pkgconfig")

# Tests belong to a build of this folder or of the scopewise tree, not to a project that fetches either.
if(PROJECT_IS_TOP_LEVEL OR scopewise_IS_TOP_LEVEL)
    enable_testing()
    add_subdirectory(tests)
endif()
