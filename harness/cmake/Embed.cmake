# Script mode: writes OUTPUT, the table of base/embedded.h, from the paths below ROOT listed in the file LIST.
file(STRINGS "${LIST}" paths)
set(arrays "")
set(rows "")
set(index 0)
foreach(path IN LISTS paths)
    file(READ "${ROOT}/${path}" hex HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
    string(APPEND arrays "static const unsigned char file${index}[] = {${bytes}0};\n")
    string(APPEND rows "    {\"${path}\", (const char *)file${index}, sizeof file${index} - 1},\n")
    math(EXPR index "${index} + 1")
endforeach()
file(WRITE "${OUTPUT}" "#include \"base/embedded.h\"\n${arrays}"
    "const sw_embedded sw_embedded_files[] = {\n${rows}    {0, 0, 0}};\n")
