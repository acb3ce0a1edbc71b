# Script mode: writes OUTPUT, the strings of base/version.h, and leaves it untouched if they are current.
execute_process(COMMAND git -C "${ROOT}" --git-dir=.git describe --always --dirty --abbrev=12 --exclude=*
    OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET RESULT_VARIABLE failed)
if(failed)
    set(commit unknown)
endif()
file(CONFIGURE OUTPUT "${OUTPUT}" CONTENT [[
#include "base/version.h"
const char sw_version[] = "${VERSION}";
const char sw_commit[] = "${commit}";
]])
