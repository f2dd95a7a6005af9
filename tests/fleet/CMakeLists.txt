if(NOT AMBIT_PROGRAMS)
    return()
endif()

ambit_program(fleet-worker worker.c journal.c)
target_link_libraries(fleet-worker PRIVATE ambit_worker)
ambit_program(fleet-players players.c journal.c)
target_link_libraries(fleet-players PRIVATE ambit_client)
set_target_properties(fleet-worker fleet-players PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

ambit_python_tests(fleet)
set_tests_properties(fleet_failures fleet_soak PROPERTIES FIXTURES_REQUIRED web) # the TypeScript client's build
