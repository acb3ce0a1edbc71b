# find_package(scopewise): the target scopewise::primitives, and the command's CMake functions if it is installed.

# FindThreads needs C or C++, which a project of CUDA or HIP alone has not enabled.
if(CMAKE_C_COMPILER_LOADED OR CMAKE_CXX_COMPILER_LOADED)
    include(CMakeFindDependencyMacro)
    find_dependency(Threads)
elseif(NOT TARGET Threads::Threads)
    add_library(Threads::Threads INTERFACE IMPORTED)
    set_target_properties(Threads::Threads PROPERTIES INTERFACE_LINK_LIBRARIES pthread)
endif()

include("${CMAKE_CURRENT_LIST_DIR}/scopewiseTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/scopewiseTests.cmake" OPTIONAL)
