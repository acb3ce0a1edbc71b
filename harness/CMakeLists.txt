foreach(module base lang model advice suite emit device campaign audit cost cli)
    add_subdirectory(${module})
endforeach()
