ambit_suites(ambit_proto)

if(AMBIT_PROGRAMS)
    add_subdirectory(udp)
endif()
