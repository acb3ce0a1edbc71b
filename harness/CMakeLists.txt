foreach(module base ir syntax model advice suite codegen device campaign audit cost cli)
    add_subdirectory(${module})
endforeach()
