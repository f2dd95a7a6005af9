if(AMBIT_PROGRAMS)
    ambit_python_tests(deploy)
endif()
