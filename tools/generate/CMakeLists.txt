# `ambit generate` as a library, and by itself as the program that ambit_generate runs in this build. The `ambit`
# command holds generated code, so it cannot write it.
file(GLOB sources CONFIGURE_DEPENDS *.c ../cli/arguments.c ../cli/messages.c ../cli/numbers.c)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.c)
add_library(ambit_generator STATIC ${sources})
ambit_strict(ambit_generator)
target_link_libraries(ambit_generator PUBLIC ambit_worker PkgConfig::YAML)

add_executable(ambit-generator main.c)
ambit_strict(ambit-generator)
target_link_libraries(ambit-generator PRIVATE ambit_generator)
set_target_properties(ambit-generator PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
