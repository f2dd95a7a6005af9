if(AMBIT_PROGRAMS)
    ambit_python_tests(e2e)
    set_property(TEST e2e_gateway_threads e2e_load APPEND PROPERTY LABELS threads)
endif()
