foreach(module base ir syntax model advice suite codegen toolchain stress device campaign ptx audit cost vet cli)
    add_subdirectory(${module})
endforeach()
