add_test(NAME schema_vectors COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/make_vectors.py --check)
if(NOT AMBIT_PROGRAMS)
    return()
endif()

# A worker for the tests of tools and of the TypeScript client. Its headers serve the suites too.
ambit_program(schema-sample-worker worker.c)
target_link_libraries(schema-sample-worker PRIVATE ambit_worker)
set_target_properties(schema-sample-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
foreach(name sample newer clashing)
    ambit_generate(schema-sample-worker ${name}.yaml)
endforeach()

add_compile_definitions(SCHEMA_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
include_directories(${CMAKE_CURRENT_BINARY_DIR}/schema-sample-worker_generated)
ambit_suites(ambit_fleet PkgConfig::JANSSON)
add_dependencies(schema_codec_test schema-sample-worker)
add_dependencies(schema_play_test schema-sample-worker)
ambit_python_tests(schema)
