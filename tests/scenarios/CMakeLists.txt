if(TARGET ambit_gateway_core AND TARGET ambit_worker AND TARGET ambit_client)
    ambit_suites(ambit_fleet)
endif()
