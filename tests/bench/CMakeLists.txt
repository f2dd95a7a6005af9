# The programs of tests/bench/run.sh. They are built with the tests so that they cannot rot.
add_executable(ambit-bench-broker broker.c broker_load.c)
target_include_directories(ambit-bench-broker PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(ambit-bench-broker PRIVATE ambit_tools)

ambit_program(ambit-bench-baseline baseline.c)
target_compile_options(ambit-bench-baseline PRIVATE -O2)
target_link_libraries(ambit-bench-baseline PRIVATE ambit_proto m)
add_test(NAME bench_baseline_delivers_every_byte COMMAND ambit-bench-baseline 100 2500 2)

if(NOT AMBIT_SANITIZE)
    add_library(ambit-count-allocations MODULE count_allocations.c)
    add_library(ambit-hide-ipsec-mb MODULE hide_ipsec_mb.c)
endif()

ambit_program(ambit-bench-libraries libraries.c)
target_link_libraries(ambit-bench-libraries PRIVATE ambit_tools ambit_worker m)

ambit_program(ambit-bench-town town.c)
target_link_libraries(ambit-bench-town PRIVATE ambit_tools ambit_worker m)

ambit_program(ambit-bench-sdk-baseline sdk_baseline.c)
target_link_libraries(ambit-bench-sdk-baseline PRIVATE ambit_worker ambit_client)
