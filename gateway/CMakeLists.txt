pkg_check_modules(LIBUV REQUIRED IMPORTED_TARGET GLOBAL libuv>=1.39)
pkg_check_modules(OPENSSL REQUIRED IMPORTED_TARGET GLOBAL openssl)
pkg_check_modules(INIH REQUIRED IMPORTED_TARGET GLOBAL inih)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)
pkg_check_modules(URIPARSER REQUIRED IMPORTED_TARGET GLOBAL liburiparser)
find_library(HTTP_PARSER_LIBRARY http_parser REQUIRED)
find_library(WSLAY_LIBRARY wslay REQUIRED)
find_package(Threads REQUIRED)

# Empty where the library is missing or unwanted.
add_library(ambit_ipsec_mb INTERFACE)
find_path(IPSEC_MB_HEADERS intel-ipsec-mb.h)
find_library(IPSEC_MB_LIBRARY IPSec_MB)
if(AMBIT_IPSEC_MB AND IPSEC_MB_HEADERS AND IPSEC_MB_LIBRARY AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    file(STRINGS ${IPSEC_MB_HEADERS}/intel-ipsec-mb.h is_recent REGEX "define IMB_CPUFLAGS_AVX512 ")
    if(is_recent)
        target_compile_definitions(ambit_ipsec_mb INTERFACE AMBIT_HAS_IPSEC_MB)
        target_include_directories(ambit_ipsec_mb SYSTEM INTERFACE ${IPSEC_MB_HEADERS})
        target_link_libraries(ambit_ipsec_mb INTERFACE ${IPSEC_MB_LIBRARY})
    endif()
endif()

# No socket and no clock, so that a simulation can run whole fleets of it.
ambit_library(gateway_core core core/*)
target_link_libraries(ambit_gateway_core PUBLIC ambit_proto)
if(NOT AMBIT_SANITIZE)
    target_compile_options(ambit_gateway_core PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O3>)
endif()

ambit_library(gateway_settings settings)
target_link_libraries(ambit_gateway_settings PUBLIC ambit_gateway_core PRIVATE PkgConfig::INIH PkgConfig::JANSSON)

file(GLOB map_files CONFIGURE_DEPENDS map/*.html map/*.css map/*.js)
add_custom_command(OUTPUT map_assets.c DEPENDS ${map_files} map/embed.cmake VERBATIM
                   COMMAND ${CMAKE_COMMAND} "-DFILES=${map_files}" -DOUTPUT=map_assets.c
                           -P ${CMAKE_CURRENT_SOURCE_DIR}/map/embed.cmake)

ambit_library(gateway_transport transport/*)
target_link_libraries(ambit_gateway_transport PUBLIC ambit_gateway_core PkgConfig::LIBUV
                      PRIVATE ${HTTP_PARSER_LIBRARY} ${WSLAY_LIBRARY} PkgConfig::OPENSSL ambit_ipsec_mb)

ambit_library(gateway_http http)
target_sources(ambit_gateway_http PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/map_assets.c)
target_compile_definitions(ambit_gateway_http PUBLIC AMBIT_VERSION="${PROJECT_VERSION}")
target_link_libraries(ambit_gateway_http PUBLIC ambit_gateway_transport ambit_gateway_settings PkgConfig::JANSSON
                      PRIVATE ${HTTP_PARSER_LIBRARY} PkgConfig::URIPARSER)

file(GLOB program_sources CONFIGURE_DEPENDS program/*.c)
ambit_program(ambit-gateway ${program_sources})
target_link_libraries(ambit-gateway PRIVATE ambit_gateway_http Threads::Threads)

# Inlining across the core's files takes 4% off a tick.
include(CheckIPOSupported)
check_ipo_supported(RESULT can_optimise_when_linking LANGUAGES C)
if(can_optimise_when_linking AND NOT AMBIT_SANITIZE AND NOT CMAKE_BUILD_TYPE STREQUAL Debug)
    set(core ambit_gateway_core)
    if(AMBIT_TESTS) # a copy, or else every test would optimise the core again
        set(core ambit_gateway_core_copy)
        add_library(${core} OBJECT $<TARGET_PROPERTY:ambit_gateway_core,SOURCES>)
        foreach(property INCLUDE_DIRECTORIES COMPILE_OPTIONS)
            set_property(TARGET ${core} PROPERTY ${property} $<TARGET_PROPERTY:ambit_gateway_core,${property}>)
        endforeach()
        set_property(TARGET ${core} PROPERTY EXPORT_COMPILE_COMMANDS OFF)
        target_link_libraries(${core} PRIVATE ambit_proto)
        target_link_libraries(ambit-gateway PRIVATE ${core})
    endif()
    set_target_properties(${core} ambit-gateway PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)
endif()
