cmake_minimum_required(VERSION 3.21)
project(scopewise VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Conformance and litmus tests for GPU memory models")

option(SCOPEWISE_WERROR "Treat warnings as errors" OFF)
option(SCOPEWISE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(SCOPEWISE_REQUIRE_GPU "Make tests labelled gpu fail, not skip, without a GPU" OFF)
option(SCOPEWISE_BUILD_TOOL "Build the scopewise command, not only the header library" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL)
    if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
        set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
    endif()
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
    enable_testing()
endif()

add_subdirectory(primitives)
if(SCOPEWISE_BUILD_TOOL)
    include(harness/cmake/Modules.cmake)
    add_subdirectory(harness)
    add_subdirectory(reports)
    add_subdirectory(scripts)
endif()
