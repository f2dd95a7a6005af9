# The public libraries, as ambit::NAME (shared) and ambit::NAME_static, with their install rules.

include(GNUInstallDirs)

file(RELATIVE_PATH prefix_from_pkgconfig /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)

# Has a DLL export the functions that its public headers declare, and no others.
function(ambit_export_by_list target include_folders)
    list(TRANSFORM include_folders REPLACE "^[$]<BUILD_INTERFACE:(.*)>$" "\\1/ambit/*.h")
    file(GLOB headers ${include_folders})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
    set(exports "EXPORTS\n")
    foreach(header ${headers})
        file(READ ${header} text)
        string(REGEX MATCHALL "\nAMBIT_API [^(]+" declarations "${text}")
        list(TRANSFORM declarations REPLACE ".*[ *\n]([a-z0-9_]+)$" "\\1\n")
        string(APPEND exports ${declarations})
    endforeach()
    file(CONFIGURE OUTPUT ${target}.def CONTENT "${exports}")
    target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${target}.def)
    set_target_properties(${target} PROPERTIES PREFIX "")
endfunction()

# ambit_publish(NAME TARGET DESCRIPTION [USES NAME...] [STATIC_FLAGS FLAG...] [WITHOUT REGEX])
#
# The libraries share private code, such as the containers. Each shared one carries a hidden copy of what it
# needs, so that only public names are exported. None of that code has global state. WITHOUT names files
# that the shared library leaves out, so as not to depend on what they use.
function(ambit_publish name static description)
    cmake_parse_arguments(PARSE_ARGV 3 ARG "" WITHOUT "USES;STATIC_FLAGS")
    get_target_property(headers ${static} INTERFACE_INCLUDE_DIRECTORIES)
    get_target_property(dependencies ${static} LINK_LIBRARIES)
    list(TRANSFORM ARG_USES PREPEND ambit:: OUTPUT_VARIABLE public_dependencies)

    set(shared ambit_${name}_shared)
    set(objects $<TARGET_OBJECTS:${static}>)
    if(ARG_WITHOUT)
        set(objects $<FILTER:${objects},EXCLUDE,${ARG_WITHOUT}>)
    endif()
    add_library(${shared} SHARED ${objects})
    target_link_libraries(${shared} PRIVATE ${dependencies} INTERFACE ${public_dependencies})
    target_include_directories(${shared} INTERFACE ${headers})
    set_target_properties(${shared} PROPERTIES OUTPUT_NAME ambit_${name} EXPORT_NAME ${name} LINKER_LANGUAGE C
                          VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
    set_target_properties(${static} PROPERTIES OUTPUT_NAME ambit_${name} EXPORT_NAME ${name}_static)
    if(WIN32)
        ambit_export_by_list(${shared} "${headers}")
    else()
        target_link_options(${shared} PRIVATE LINKER:--exclude-libs,ALL,--no-undefined,--as-needed,--gc-sections)
    endif()
    if(MSVC) # where the DLL's import library has the plain name
        set_target_properties(${static} PROPERTIES OUTPUT_NAME ambit_${name}_static)
    endif()
    add_library(ambit::${name} ALIAS ${shared})
    add_library(ambit::${name}_static ALIAS ${static})

    if(NOT AMBIT_INSTALL)
        return()
    endif()
    install(TARGETS ${shared} EXPORT ambit-shared INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    install(TARGETS ${static} EXPORT ambit-static INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    list(TRANSFORM headers REPLACE "^[$]<BUILD_INTERFACE:(.*)>$" "\\1/")
    install(DIRECTORY ${headers} TYPE INCLUDE)

    list(TRANSFORM ARG_USES PREPEND ambit- OUTPUT_VARIABLE requires)
    list(JOIN requires ", " requires)
    list(JOIN ARG_STATIC_FLAGS " " static_flags)
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/ambit.pc.in pkgconfig/ambit-${name}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/pkgconfig/ambit-${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

ambit_publish(grid ambit_grid "Region grids, render origins and physics frames" STATIC_FLAGS -lxxhash
              -l${AMBIT_SYSTEM_LIBRARIES})
ambit_publish(token ambit_proto "Keys, connect tokens and schemas" USES grid STATIC_FLAGS -lsodium
              WITHOUT "${AMBIT_LINK_FILES}[.]o(bj)?$")
ambit_publish(client ambit_client "Connects a game to a gateway" USES token grid)
if(AMBIT_WORKER)
    if(NOT WIN32)
        set(threads -pthread)
    endif()
    ambit_publish(worker ambit_worker "Publishes a simulation to gateways" USES token grid
                  STATIC_FLAGS -lprotobuf-c ${threads})
    if(NOT WIN32) # a name lookup's thread may outlive its worker, so the code must stay loaded
        target_link_options(ambit_worker_shared PRIVATE LINKER:-z,nodelete)
    endif()
endif()
