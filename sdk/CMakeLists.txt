# What the SDKs load. Nothing here is built unless it is named as a target.

# The four libraries and all that they use, for a module that must need nothing but the system's C library.
add_library(ambit_bundled INTERFACE)
set(libraries ambit_worker ambit_client ambit_proto ambit_grid)
foreach(library ${libraries})
    add_dependencies(ambit_bundled ${library})
    target_link_libraries(ambit_bundled INTERFACE $<TARGET_FILE:${library}>)
    get_target_property(headers ${library} INTERFACE_INCLUDE_DIRECTORIES)
    list(APPEND all_headers ${headers})
    list(APPEND objects $<TARGET_OBJECTS:${library}>)
endforeach()
target_include_directories(ambit_bundled INTERFACE ${all_headers})
if(WIN32) # where the dependencies are static libraries anyway
    target_link_libraries(ambit_bundled INTERFACE PkgConfig::PROTOBUF_C PkgConfig::SODIUM PkgConfig::XXHASH)
else()
    target_link_libraries(ambit_bundled INTERFACE -l:libprotobuf-c.a -l:libsodium.a -l:libxxhash.a -pthread)
    # Godot and Node unload a module once its workers are closed, but a name lookup's thread may still run.
    target_link_options(ambit_bundled INTERFACE LINKER:--exclude-libs,ALL,--gc-sections,-z,nodelete)
endif()
target_link_libraries(ambit_bundled INTERFACE ${AMBIT_SYSTEM_LIBRARIES})

# Every public function in one shared library, for the languages that call C by name.
add_library(ambit_native SHARED ${objects})
target_link_libraries(ambit_native PRIVATE ambit_bundled)
set_target_properties(ambit_native PROPERTIES LINKER_LANGUAGE C)
if(WIN32)
    ambit_export_by_list(ambit_native "${all_headers}")
endif()

ambit_subdirectories(.)
