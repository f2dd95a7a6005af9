pkg_check_modules(LIBUV REQUIRED IMPORTED_TARGET GLOBAL libuv>=1.39)
pkg_check_modules(LWS REQUIRED IMPORTED_TARGET GLOBAL libwebsockets>=4.1)
pkg_check_modules(OPENSSL REQUIRED IMPORTED_TARGET GLOBAL openssl)
pkg_check_modules(INIH REQUIRED IMPORTED_TARGET GLOBAL inih)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)
find_package(Threads REQUIRED)

# No socket and no clock, so that a simulation can run whole fleets of it.
ambit_library(gateway_core . core core/*)
target_link_libraries(ambit_gateway_core PUBLIC ambit_proto)
if(NOT AMBIT_SANITIZE)
    target_compile_options(ambit_gateway_core PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O3>)
endif()

ambit_library(gateway_settings settings)
target_link_libraries(ambit_gateway_settings PUBLIC ambit_gateway_core PRIVATE PkgConfig::INIH)

file(GLOB map_files CONFIGURE_DEPENDS map/*.html map/*.css map/*.js)
add_custom_command(OUTPUT map_assets.c DEPENDS ${map_files} map/embed.cmake VERBATIM
                   COMMAND ${CMAKE_COMMAND} "-DFILES=${map_files}" -DOUTPUT=map_assets.c
                           -P ${CMAKE_CURRENT_SOURCE_DIR}/map/embed.cmake)

ambit_library(gateway_edge edge http)
target_sources(ambit_gateway_edge PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/map_assets.c)
target_compile_definitions(ambit_gateway_edge PUBLIC AMBIT_VERSION="${PROJECT_VERSION}")
target_link_libraries(ambit_gateway_edge PUBLIC ambit_gateway_settings PkgConfig::LIBUV PkgConfig::JANSSON
                      PRIVATE PkgConfig::LWS PkgConfig::OPENSSL Threads::Threads)

file(GLOB program_sources CONFIGURE_DEPENDS program/*.c)
ambit_program(ambit-gateway ${program_sources})
target_link_libraries(ambit-gateway PRIVATE ambit_gateway_edge)
