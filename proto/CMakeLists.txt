pkg_check_modules(SODIUM REQUIRED IMPORTED_TARGET GLOBAL libsodium)

ambit_library(proto . messages netcode patches schema)
target_link_libraries(ambit_proto PUBLIC ambit_grid PkgConfig::SODIUM)

# The files of the worker link, which alone use protobuf. Clients and backends never call them.
set(AMBIT_LINK_FILES "/(link_[a-z_]+|[a-z_]+_message|commit_writer|[a-z_]+[.]pb-c)[.]c" CACHE INTERNAL "")
if(NOT AMBIT_WORKER)
    get_target_property(sources ambit_proto SOURCES)
    list(FILTER sources EXCLUDE REGEX "${AMBIT_LINK_FILES}$")
    set_property(TARGET ambit_proto PROPERTY SOURCES ${sources})
    return()
endif()

pkg_check_modules(PROTOBUF_C REQUIRED IMPORTED_TARGET GLOBAL libprotobuf-c)
find_program(PROTOC_C protoc-c REQUIRED)
target_link_libraries(ambit_proto PUBLIC $<BUILD_INTERFACE:PkgConfig::PROTOBUF_C>)

file(GLOB schemas CONFIGURE_DEPENDS *.proto)
foreach(schema ${schemas})
    get_filename_component(name ${schema} NAME_WE)
    set(generated ${CMAKE_CURRENT_BINARY_DIR}/${name}.pb-c.c ${CMAKE_CURRENT_BINARY_DIR}/${name}.pb-c.h)
    add_custom_command(OUTPUT ${generated} DEPENDS ${schemas} VERBATIM
                       COMMAND ${PROTOC_C} --proto_path=${CMAKE_CURRENT_SOURCE_DIR}
                               --c_out=${CMAKE_CURRENT_BINARY_DIR} ${schema})
    target_sources(ambit_proto PRIVATE ${generated})
endforeach()
