pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)
pkg_check_modules(CURL REQUIRED IMPORTED_TARGET GLOBAL libcurl)
pkg_check_modules(ICU REQUIRED IMPORTED_TARGET GLOBAL icu-uc)
find_library(CSV_LIBRARY csv REQUIRED)
find_package(Threads REQUIRED)

# Everything but main.c is a library, so that tests and fuzzers can link it.
file(GLOB sources CONFIGURE_DEPENDS *.c */*.c load/shooter/*.c)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.c)
list(FILTER sources EXCLUDE REGEX "/(generate/[a-z_]+|cli/(arguments|messages|numbers))[.]c$") # in ambit_generator
add_library(ambit_tools STATIC ${sources})
ambit_strict(ambit_tools)
ambit_generate(ambit_tools load/shooter/shooter.yaml)
target_link_libraries(ambit_tools PUBLIC ambit_worker ambit_client PkgConfig::JANSSON PkgConfig::CURL PkgConfig::ICU
                                         ambit_generator ${CSV_LIBRARY} Threads::Threads)

ambit_program(ambit main.c)
target_compile_definitions(ambit PRIVATE AMBIT_VERSION="${PROJECT_VERSION}")
target_link_libraries(ambit PRIVATE ambit_tools)
