option(SCOPEWISE_CUDA "Build the cuda back end if the CUDA Toolkit's headers are found" ON)

sw_add_module(device USES emit)

# Only headers are needed here: the vendors' libraries are loaded at run time.
get_target_property(sources sw_device SOURCES)
if(SCOPEWISE_CUDA)
    find_program(SCOPEWISE_NVCC nvcc)
    get_filename_component(nvcc_folder "${SCOPEWISE_NVCC}" DIRECTORY)
    find_path(SCOPEWISE_CUDA_INCLUDE_DIR nvrtc.h PATH_SUFFIXES include
        HINTS ${CUDAToolkit_ROOT} ENV CUDA_HOME ENV CUDA_PATH "${nvcc_folder}/.." PATHS /usr/local/cuda /opt/cuda)
endif()
if(SCOPEWISE_CUDA AND EXISTS "${SCOPEWISE_CUDA_INCLUDE_DIR}/cuda.h")
    message(STATUS "cuda back end: headers in ${SCOPEWISE_CUDA_INCLUDE_DIR}")
    find_library(SCOPEWISE_NVRTC nvrtc HINTS "${SCOPEWISE_CUDA_INCLUDE_DIR}/.." PATH_SUFFIXES lib64 lib)
    get_filename_component(nvrtc_folder "${SCOPEWISE_NVRTC}" DIRECTORY)
    target_include_directories(sw_device SYSTEM PRIVATE "${SCOPEWISE_CUDA_INCLUDE_DIR}")
    target_compile_definitions(sw_device PRIVATE SW_WITH_CUDA SW_CUDA_LIBRARY_DIR="${nvrtc_folder}")
else()
    message(STATUS "cuda back end: left out, since cuda.h and nvrtc.h are not in use")
    list(FILTER sources EXCLUDE REGEX "/cuda_[a-z]*\\.c$")
endif()
set_target_properties(sw_device PROPERTIES SOURCES "${sources}")
