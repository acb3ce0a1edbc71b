sw_add_module(cli USES advice audit campaign cost reports suite vet)

# Each cmd_NAME.c is a command.
file(GLOB files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" cmd_*.c)
set(declarations "")
set(rows "")
foreach(file IN LISTS files)
    string(REGEX REPLACE "^cmd_(.*)\\.c$" "sw_command_\\1" symbol "${file}")
    string(APPEND declarations "extern const sw_command ${symbol};\n")
    string(APPEND rows "&${symbol}, ")
endforeach()
file(CONFIGURE OUTPUT commands.c CONTENT [[
#include "cli/command.h"
${declarations}const sw_command *const sw_commands[] = { ${rows}NULL };
]])

add_executable(scopewise main.c "${CMAKE_CURRENT_BINARY_DIR}/commands.c")
target_link_libraries(scopewise PRIVATE sw_cli)
target_compile_options(scopewise PRIVATE -Wconversion -Wsign-conversion)
set_target_properties(scopewise PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
