if(TARGET ambit_gateway_edge)
    ambit_suites(ambit_gateway_edge)
    set_tests_properties(edge_lanes_test PROPERTIES LABELS threads)
endif()
