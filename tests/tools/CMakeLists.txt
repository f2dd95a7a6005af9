if(TARGET ambit_tools)
    ambit_suites(ambit_tools)
endif()
