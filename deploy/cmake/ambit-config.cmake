# find_package(ambit) gives the shared libraries ambit::grid, ambit::token, ambit::worker and ambit::client.
# COMPONENTS static adds ambit::NAME_static, which need the development files of what they are built on.
# It also gives the function ambit_generate.

include(${CMAKE_CURRENT_LIST_DIR}/ambit-shared.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/ambit-generate.cmake)

foreach(component ${ambit_FIND_COMPONENTS})
    if(NOT component STREQUAL static AND NOT TARGET ambit::${component})
        set(ambit_FOUND FALSE)
        set(ambit_NOT_FOUND_MESSAGE
            "Ambit has no component '${component}'; it has grid, token, worker, client and static")
        return()
    endif()
endforeach()

if(static IN_LIST ambit_FIND_COMPONENTS)
    include(CMakeFindDependencyMacro)
    find_dependency(Threads)
    find_dependency(PkgConfig)
    pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
    pkg_check_modules(SODIUM REQUIRED IMPORTED_TARGET libsodium)
    pkg_check_modules(PROTOBUF_C QUIET IMPORTED_TARGET libprotobuf-c) # only a worker needs it
    include(${CMAKE_CURRENT_LIST_DIR}/ambit-static.cmake)
endif()
