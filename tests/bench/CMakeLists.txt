# The programs of tests/bench/run.sh. They are built with the tests so that they cannot rot.
add_executable(ambit-bench-broker broker.c broker_load.c)
target_include_directories(ambit-bench-broker PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(ambit-bench-broker PRIVATE ambit_tools)

add_executable(ambit-bench-prediction prediction.c)
target_include_directories(ambit-bench-prediction PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(ambit-bench-prediction PRIVATE ambit_tools)

if(NOT AMBIT_SANITIZE)
    add_library(ambit-count-allocations MODULE count_allocations.c)
    add_library(ambit-hide-ipsec-mb MODULE hide_ipsec_mb.c)
endif()

ambit_program(ambit-bench-libraries libraries.c)
target_link_libraries(ambit-bench-libraries PRIVATE ambit_tools ambit_worker m)
