sw_add_module(base)

# Files that the command needs at run time are built in, so that it works with the source tree gone.
file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
    "${PROJECT_SOURCE_DIR}/litmus/*.litmus" "${PROJECT_SOURCE_DIR}/primitives/include/*.h"
    "${PROJECT_SOURCE_DIR}/harness/*" "${PROJECT_SOURCE_DIR}/reports/html/assets/*")
list(FILTER embedded INCLUDE REGEX "^(litmus|primitives|reports)/|/(kernel|assets)/")
list(SORT embedded)
list(JOIN embedded "\n" lines)
file(CONFIGURE OUTPUT embedded.txt CONTENT "${lines}\n" @ONLY)
list(TRANSFORM embedded PREPEND "${PROJECT_SOURCE_DIR}/")
set(scripts "${PROJECT_SOURCE_DIR}/harness/cmake")
add_custom_command(OUTPUT embedded_files.c VERBATIM
    COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" -DLIST=embedded.txt -DOUTPUT=embedded_files.c
            -P "${scripts}/Embed.cmake"
    DEPENDS ${embedded} "${CMAKE_CURRENT_BINARY_DIR}/embedded.txt" "${scripts}/Embed.cmake")
add_custom_target(sw_version VERBATIM BYPRODUCTS version.c
    COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" -DVERSION=${PROJECT_VERSION} -DOUTPUT=version.c
            -P "${scripts}/Version.cmake")
target_sources(sw_base PRIVATE embedded_files.c version.c)
add_dependencies(sw_base sw_version)
