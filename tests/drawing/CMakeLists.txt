if(NOT (TARGET ambit_gateway_core AND TARGET ambit_worker AND TARGET ambit_client))
    return()
endif()

ambit_library(film film)
target_link_libraries(ambit_film PUBLIC ambit_fleet)

ambit_suites(ambit_film)

# The measurements behind the plot in docs/large-worlds.md.
ambit_program(drawing_error drawing_error.c)
set_target_properties(drawing_error PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(drawing_error PRIVATE ambit_film)
