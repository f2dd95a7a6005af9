if(NOT (TARGET ambit_gateway_core AND TARGET ambit_worker AND TARGET ambit_client))
    return()
endif()

ambit_library(limits_rig rig)
target_link_libraries(ambit_limits_rig PUBLIC ambit_fleet)
ambit_suites(ambit_limits_rig)

# Takes minutes and gigabytes, so it is built but not run with the rest.
add_executable(limits_full_size full_size.c)
set_target_properties(limits_full_size PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(limits_full_size PRIVATE ambit_test_main ambit_limits_rig)
