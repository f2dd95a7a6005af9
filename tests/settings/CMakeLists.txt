if(TARGET ambit_gateway_settings)
    ambit_suites(ambit_gateway_settings)
endif()
