if(AMBIT_INSTALL AND AMBIT_PROGRAMS)
    ambit_python_tests(package)
endif()
