foreach(module base ir syntax model advice suite codegen toolchain stress device campaign audit cost cli)
    add_subdirectory(${module})
endforeach()
